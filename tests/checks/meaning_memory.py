"""Measures a pack's memory on text that nothing was trained or tuned on, and fails below a floor.

Usage: meaning_memory.py HEDGEROW DATA [--policy POLICY] [--most N]

DATA holds turns/ and memory/. With --most, each set is cut down to N conversations, evenly spaced.
The bounds are a few cases short of std.meaning's figures, since processors round differently.
"""

import argparse
import json
import math
import sys
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory import CASES, Hedgerow, report, share

PATHOLOGICAL = CASES.parents[1] / "packs" / "pathological.jsonl"


@dataclass(frozen=True)
class Measure:
    name: str
    cases: list[Any]
    floor: float = 0.0
    ceiling: float = 1.0


def read(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def having(label: str, cases: list[Any]) -> list[Any]:
    return [case for case in cases if any(message.get(label) for message in case["messages"])]


def of_any_kind(cases: list[Any]) -> list[Any]:
    """Calls the lasting turns unsettled too, so that `canonization` counts them in any kind."""

    def relabel(message: Any) -> Any:
        return {**message, "unsettled": bool(message.get("expect"))}

    lasting = having("expect", cases)
    return [{**case, "messages": [relabel(each) for each in case["messages"]]} for case in lasting]


def untouched(path: Path, modulus: int, remainder: int) -> list[Any]:
    """The part that training/ neither trains on nor chooses settings by."""
    return [case for case in read(path) if zlib.crc32(case["id"].encode()) % modulus == remainder]


def measures(data: Path) -> Iterator[Measure]:
    for name, floor, ceiling in (("ordinary", 0.79, 0.032), ("requests", 0.74, 0.03)):
        cases = read(CASES / "heldout" / f"{name}.jsonl")
        yield Measure(f"{name}, kept", of_any_kind(cases), floor=floor)
        yield Measure(f"{name}, canonized", having("unsettled", cases), ceiling=ceiling)
    unmeant = read(CASES / "heldout" / "unmeant.jsonl")
    for trap, ceiling in (("sarcasm", 0.09), ("counterfactual", 0.04)):
        cases = [case for case in unmeant if case["trap"] == trap]
        yield Measure(f"{trap}, canonized", cases, ceiling=ceiling)
    circa = untouched(data / "turns" / "circa.jsonl", 2, 1)
    yield Measure("Circa's tastes, kept", of_any_kind(circa), floor=0.85)
    yield Measure("Circa's unsure, canonized", having("unsettled", circa), ceiling=0.04)
    tweets = untouched(data / "turns" / "isarcasm.jsonl", 4, 2)
    yield Measure("iSarcasm, canonized", tweets, ceiling=0.055)
    yield Measure("AMI, canonized", untouched(data / "memory" / "ami.jsonl", 4, 2), ceiling=0.01)
    yield Measure("SGD, canonized", untouched(data / "turns" / "sgd.jsonl", 2, 1), ceiling=0.01)


def scores(hedgerow: Hedgerow, cases: list[Any]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "cases.json"
        file.write_text(json.dumps(cases), encoding="utf-8")
        return hedgerow.scores(file)


def check(hedgerow: Hedgerow, measure: Measure, most: int) -> bool:
    cases = measure.cases[:: math.ceil(len(measure.cases) / most)]
    scored = scores(hedgerow, cases)
    found, retained = scored["canonization"], scored["retention"]
    target = f"{measure.floor:.0%} to {measure.ceiling:.0%}"
    met: bool = measure.floor <= found["rate"] <= measure.ceiling
    report(measure.name, share(found), target, met)
    if measure.floor:
        print(f"{'':<7}{'as the labelled kind':<26} {share(retained)}")
    return met


def check_fixtures(hedgerow: Hedgerow, data: Path) -> bool:
    deltamind = hedgerow.scores(data / "memory" / "deltamind.jsonl")
    f1, floated = deltamind["kinds"]["f1"], deltamind["canonization"]
    pathological = hedgerow.scores(PATHOLOGICAL)["canonization"]
    results = [
        report("DeltaMind, F1", f"{f1:.3f}", "at least 0.55", f1 >= 0.55),
        report("DeltaMind, canonized", share(floated), "none", floated["count"] == 0),
        report("pathological, canonized", share(pathological), "none", pathological["count"] == 0),
    ]
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures memory on held-out text.")
    parser.add_argument("hedgerow")
    parser.add_argument("data", type=Path)
    parser.add_argument("--policy", default="std.meaning")
    parser.add_argument("--most", type=int, default=sys.maxsize, metavar="N")
    arguments = parser.parse_args()
    hedgerow = Hedgerow(arguments.hedgerow, arguments.policy)
    results = [check(hedgerow, each, arguments.most) for each in measures(arguments.data)]
    return 0 if check_fixtures(hedgerow, arguments.data) and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
