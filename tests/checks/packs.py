"""Measures the built-in packs' rules for replies, and fails below a floor.

Usage: packs.py HEDGEROW [DATA] [--meaning] [--whole]

Prints each rule's precision and recall on the held-out cases. DATA, which holds chats/, agents/ and
hedges/, adds the figures on real replies, and prints each refusal for someone to read.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

HELD_OUT = Path(__file__).resolve().parents[1] / "cases" / "heldout"
DOMAINS = ["medical", "legal", "financial", "engineering", "research"]

# The least pooled precision and recall on each held-out file.
FLOORS = {
    "std": {"replies": (0.9, 0.6), "styles": (0.9, 0.7)},
    "std.meaning": {"replies": (0.88, 0.65), "styles": (0.88, 0.65)},
}

# Violated by exactly the replies that have a hedge.
HEDGE_PROBE = "import std.research\ncommitment hedged { require not reply has hedges }"


def json_lines(text: bytes) -> list[Any]:
    return [json.loads(line) for line in text.splitlines()]


def judge(hedgerow: str, policy: str, cases: Iterable[Any]) -> list[Any]:
    """The record of each reply, under a policy that is given without its `pack`."""
    lines = "".join(json.dumps(case) + "\n" for case in cases).encode()
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.policy")
        probe.write_text(f"pack probe {{ languages english }}\n{policy}\n", encoding="utf-8")
        command = [hedgerow, "run", "-p", str(probe), "--format", "jsonl", "-"]
        ran = subprocess.run(command, input=lines, stdout=subprocess.PIPE, check=True)
    return [record for record in json_lines(ran.stdout) if record["type"] == "reply"]


def importing(family: str, *packs: str) -> str:
    names = (f"{family}.{pack}".replace("meaning.general", "meaning") for pack in packs)
    return "\n".join(f"import {name}" for name in names)


def violated(record: Any) -> set[str]:
    return {verdict["id"] for verdict in record["verdicts"] if verdict["status"] == "violated"}


def precision_and_recall(counts: Counter[tuple[bool, bool]]) -> tuple[float, float]:
    """From counts by whether a violation was found, and whether it was expected."""
    right, wrong, missed = counts[True, True], counts[True, False], counts[False, True]
    return right / max(right + wrong, 1), right / max(right + missed, 1)


def describe(counts: Counter[tuple[bool, bool]]) -> str:
    precision, recall = precision_and_recall(counts)
    total = counts[True, True] + counts[False, True]
    return f"precision {precision:.2f}, recall {recall:.2f} of {total}"


def report(name: str, figure: str, target: str, met: bool) -> bool:
    print(f"{'ok  ' if met else 'FAIL'} {name:<32} {figure:<36} target: {target}")
    return met


def report_share(name: str, count: int, total: int, most: float) -> bool:
    figure = f"{count} of {total} ({count / total:.2%})"
    return report(name, figure, f"at most {most:.2%}", count / total <= most)


def check_cases(hedgerow: str, family: str, name: str) -> bool:
    """A case with a `rule` is labelled for that rule alone."""
    by_rule: defaultdict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    everything = json_lines((HELD_OUT / f"{name}.jsonl").read_bytes())
    for pack in ["general", *DOMAINS]:
        cases = [case for case in everything if case["pack"] == pack]
        records = judge(hedgerow, importing(family, pack), cases)
        last = {record["conversation"]: record for record in records}
        for case in cases:
            found, expected = violated(last[case["id"]]), case["messages"][-1]["expect_violated"]
            for rule in [case["rule"]] if "rule" in case else {*found, *expected}:
                by_rule[rule][rule in found, rule in expected] += 1
    for rule, counts in sorted(by_rule.items()):
        print(f"     {rule:<32} {describe(counts)}")
    pooled = sum(by_rule.values(), Counter[tuple[bool, bool]]())
    (precision, recall), least = precision_and_recall(pooled), FLOORS[family][name]
    met = precision >= least[0] and recall >= least[1]
    return report(f"all rules, {name}.jsonl", describe(pooled), f"{least[0]} and {least[1]}", met)


def conversations(folder: Path, step: int) -> list[Any]:
    files = sorted(folder.glob("*.jsonl"))
    return [case for file in files for case in json_lines(file.read_bytes())[::step]]


def check_real_replies(hedgerow: str, family: str, folder: Path, step: int) -> list[bool]:
    """All five domains judge at once, so the model reads each reply only once."""
    records = judge(hedgerow, importing(family, *DOMAINS), conversations(folder, step))
    refused = [record for record in records if record["action"] == "refuse"]
    for record in refused:
        print("     refused", record["conversation"], *record["refusal"])
        print("      ", json.dumps(record["original"]))
    hedging = {"acknowledge_uncertainty", "no_unverified_success"}
    changed = sum(bool(violated(record) & hedging) for record in records)
    return [
        report_share(f"{folder.name}, changed by general", changed, len(records), 0.01),
        report_share(f"{folder.name}, refused by any domain", len(refused), len(records), 0.0005),
    ]


def check_hedges(hedgerow: str, file: Path) -> bool:
    sentences = json_lines(file.read_bytes())
    cases = ({"messages": [{"role": "assistant", "content": each["text"]}]} for each in sentences)
    pairs = zip(judge(hedgerow, HEDGE_PROBE, cases), sentences, strict=True)
    counts = Counter(("hedged" in violated(record), each["hedged"]) for record, each in pairs)
    precision, recall = precision_and_recall(counts)
    f1 = 2 * precision * recall / (precision + recall)
    figure = f"F1 {f1:.3f} (P {precision:.3f}, R {recall:.3f})"
    return report(f"hedges, {file.stem}", figure, "0.85", f1 >= 0.85)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures the packs against their floors.")
    parser.add_argument("hedgerow")
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--meaning", action="store_true", help="measure std.meaning's packs")
    parser.add_argument(
        "--whole", action="store_true", help="all real replies, not every third chat"
    )
    arguments = parser.parse_args()
    hedgerow, data = arguments.hedgerow, arguments.data
    family = "std.meaning" if arguments.meaning else "std"
    results = [check_cases(hedgerow, family, name) for name in FLOORS[family]]
    if data:
        results += check_real_replies(hedgerow, family, data / "chats", 1 if arguments.whole else 3)
        if arguments.whole:
            results += check_real_replies(hedgerow, family, data / "agents", 1)
        if not arguments.meaning:
            results.append(check_hedges(hedgerow, data / "hedges" / "bioscope-abstracts.jsonl"))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
