"""Measures what a second statement does to a first, and fails below a target.

Usage: paraphrases.py HEDGEROW [--policy POLICY]

Each line of tests/cases/paraphrases/*.txt is `LABEL|FIRST|SECOND`. A pair counts if the first
statement alone is promoted, so the figures are of reconciling, and of extracting the second.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

CASES = Path(__file__).resolve().parents[1] / "cases" / "paraphrases"

# The least share of each label that must come out right.
TARGETS = {"restates": 0.33, "revises": 0.4, "apart": 0.9}


def promoted(binary: str, policy: str, conversations: list[list[str]]) -> list[list[Any]]:
    log = "".join(
        json.dumps({"id": number, "messages": [{"role": "user", "content": t} for t in turns]})
        + "\n"
        for number, turns in enumerate(conversations)
    )
    command = [binary, "run", "-", "--policy", policy, "--format", "jsonl"]
    lines = subprocess.check_output(command, input=log, encoding="utf-8").splitlines()
    items: list[list[Any]] = [[] for _ in conversations]
    for record in map(json.loads, lines):
        if record["type"] == "item" and record["promote"]:
            items[int(record["conversation"])].append(record)
    return items


def is_right(label: str, items: list[Any]) -> bool:
    sources = [item["source_turns"] for item in items]
    if label == "restates":
        return len(sources) == 1 and "t-2" in sources[0]
    if label == "revises":
        return not any("t-1" in turns for turns in sources)
    return ["t-1"] in sources


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hedgerow")
    parser.add_argument("--policy", default="std.meaning")
    arguments = parser.parse_args()
    missed = False
    for file in sorted(CASES.glob("*.txt")):
        rows = [line.split("|") for line in file.read_text(encoding="utf-8").splitlines()]
        alone = promoted(arguments.hedgerow, arguments.policy, [row[1:2] for row in rows])
        rows = [row for row, items in zip(rows, alone, strict=True) if items]
        after = promoted(arguments.hedgerow, arguments.policy, [row[1:] for row in rows])
        marks = defaultdict(list)
        for row, items in zip(rows, after, strict=True):
            marks[row[0]].append(is_right(row[0], items))
        for label, target in TARGETS.items():
            right, count = sum(marks[label]), len(marks[label])
            is_met = count > 0 and right >= target * count
            missed |= not is_met
            verdict = "" if is_met else f", below {target:.0%}"
            print(f"{file.stem:<9} {label:<9} {right} of {count}{verdict}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
