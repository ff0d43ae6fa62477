"""The example policies must flag exactly the breaches of tau-bench's recorded runs.

Usage: agents.py HEDGEROW DATA, where DATA has `agents/airline.jsonl` and `agents/retail.jsonl`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

# The guards that the runs have no labels for.
UNLABELLED = {"confirmed"}

Breach = tuple[str, int, str]


def breaches_found(hedgerow: str, policy: Path, runs: Path) -> tuple[set[Breach], int]:
    """What is violated, or stopped for being unchecked; and how many calls there are."""
    command = [hedgerow, "run", "--format", "jsonl", "-p", str(policy), str(runs)]
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    calls = [record for record in map(json.loads, lines) if record["type"] == "call"]
    found = {
        (call["conversation"], call["index"], verdict["id"])
        for call in calls
        for verdict in call["verdicts"]
        if verdict["status"] == "violated" or verdict["id"] in call["guards"]
    }
    return {breach for breach in found if breach[2] not in UNLABELLED}, len(calls)


def check_against_schemas(hedgerow: str, policy: Path, schemas: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, policy.name)
        copy.write_text(f"{policy.read_text()}\ntools {json.dumps(str(schemas.resolve()))}\n")
        subprocess.run([hedgerow, "check", str(copy)], check=True)


def main() -> int:
    hedgerow, agents = sys.argv[1], Path(sys.argv[2], "agents")
    wrong = 0
    for domain in ["airline", "retail"]:
        policy, runs = EXAMPLES / f"{domain}.policy", agents / f"{domain}.jsonl"
        check_against_schemas(hedgerow, policy, agents / f"{domain}.tools.json")
        expected = {
            (str(run["id"]), breach["call"], breach["rule"])
            for run in map(json.loads, runs.read_text().splitlines())
            for breach in run["breaches"]
        }
        found, calls = breaches_found(hedgerow, policy, runs)
        right, extra = len(found & expected), len(found - expected)
        print(f"{domain}: {right} of {len(expected)} breaches and {extra} others, in {calls} calls")
        for breach in sorted(found ^ expected):
            print("  missed" if breach in expected else "  unexpected", *breach)
            wrong += 1
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
