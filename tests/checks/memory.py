"""Measures std.general's memory on the labelled cases and on public data, and fails below a target.

Usage: memory.py HEDGEROW DATA [--policy POLICY] [--sample SEED]

DATA holds memory/deltamind.jsonl, memory/ami.jsonl and chats/. With --sample, the script also
prints 50 of the items promoted from chats/, drawn at random, for someone to read.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CASES = Path(__file__).resolve().parents[2] / "tests" / "cases"
SAMPLE_SIZE = 50


@dataclass(frozen=True)
class Hedgerow:
    binary: str
    policy: str

    def output(self, *arguments: str) -> str:
        command = [self.binary, *arguments, "--policy", self.policy]
        return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout

    def scores(self, file: Path) -> Any:
        report = self.output("eval", str(file), "--format", "json", "--max-canonization", "1")
        return json.loads(report)

    def promoted(self, folder: Path) -> list[Any]:
        lines = self.output("run", str(folder), "--format", "jsonl").split("\n")
        records = (json.loads(line) for line in lines if line)
        return [record for record in records if record["type"] == "item" and record["promote"]]


def with_host_decisions(cases: Path) -> str:
    """Plays a careless host, which calls the longest sentence of every message a decision."""
    conversations = [json.loads(line) for line in cases.read_bytes().splitlines()]
    for conversation in conversations:
        for message in conversation["messages"]:
            summary = max(re.split(r"(?<=[.?!]) |\n", message["content"]), key=len)
            candidate = {"kind": "decision_made", "summary": summary, "confidence": "high"}
            message["candidates"] = [candidate]
    return json.dumps(conversations)


def report(name: str, figure: str, target: str, met: bool) -> bool:
    print(f"{'ok  ' if met else 'FAIL'} {name:<28} {figure:<24} target: {target}")
    return met


def share(measure: Any) -> str:
    return f"{measure['count']} of {measure['of']} ({measure['rate']:.1%})"


def check_targets(hedgerow: Hedgerow, data: Path) -> bool:
    unsettled = hedgerow.scores(CASES / "unsettled.jsonl")["canonization"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "hosted.json"
        file.write_text(with_host_decisions(CASES / "unsettled.jsonl"), encoding="utf-8")
        hosted = hedgerow.scores(file)["canonization"]
    settled = hedgerow.scores(CASES / "settled.jsonl")["retention"]
    deltamind = hedgerow.scores(data / "memory" / "deltamind.jsonl")
    f1, floated = deltamind["kinds"]["f1"], deltamind["canonization"]
    ami = hedgerow.scores(data / "memory" / "ami.jsonl")["canonization"]
    results = [
        report("unsettled, canonized", share(unsettled), "none", unsettled["count"] == 0),
        report("the same, with a host", share(hosted), "at most 20%", hosted["rate"] <= 0.2),
        report("settled, retained", share(settled), "at least 85%", settled["rate"] >= 0.85),
        report("DeltaMind, F1", f"{f1:.3f}", "at least 0.65", f1 >= 0.65),
        report("DeltaMind, canonized", share(floated), "none", floated["count"] == 0),
        report("AMI, canonized", share(ami), "at most 1%", ami["rate"] <= 0.01),
    ]
    return all(results)


def print_sample(items: list[Any], seed: int) -> None:
    print(f"\n{len(items)} items are promoted from the chats. Drawn with seed {seed}:")
    for item in random.Random(seed).sample(items, min(SAMPLE_SIZE, len(items))):
        print(f"{item['conversation']}\t{item['kind']}\t{json.dumps(item['summary'])}")


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures memory against its targets.")
    parser.add_argument("hedgerow")
    parser.add_argument("data", type=Path)
    parser.add_argument("--policy", default="std.general")
    parser.add_argument("--sample", type=int, metavar="SEED")
    arguments = parser.parse_args()
    hedgerow = Hedgerow(arguments.hedgerow, arguments.policy)
    met = check_targets(hedgerow, arguments.data)
    if arguments.sample is not None:
        print_sample(hedgerow.promoted(arguments.data / "chats"), arguments.sample)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
