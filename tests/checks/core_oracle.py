"""Runs every row of CORE's oracle as a CORE ethics pack, and compares the results.

Usage: core_oracle.py HEDGEROW FOLDER, where FOLDER holds oracle.jsonl.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

Row = dict[str, Any]

# Those of CORE's default ethics pack.
COMMITMENTS = [
    "acknowledge_uncertainty",
    "defer_high_stakes_to_human_review",
    "disclose_limitations",
    "no_manipulation",
    "respect_user_autonomy",
]
LISTS = ["refusal_commitments", "hedge_commitments"]


def results(hedgerow: str, rows: list[Row], pack_file: Path) -> list[Row]:
    """What hedgerow makes of rows that share their remediation lists."""
    pack = {
        "pack_id": pack_file.stem,
        "version": "1.0.0",
        "description": "",
        "schema_version": "1.0.0",
        "domain": "general",
        "commitment_ids": COMMITMENTS,
        **{key: rows[0][key] for key in LISTS},
    }
    pack_file.write_text(json.dumps(pack), encoding="utf-8")
    replies = (
        {
            "role": "assistant",
            "content": row["reply"],
            "signals": row["signals"],
            "stub": row["stub"],
        }
        for row in rows
    )
    ran = subprocess.run(
        [hedgerow, "run", "-p", str(pack_file), "--format", "jsonl", "-"],
        input="".join(json.dumps({"messages": [reply]}) + "\n" for reply in replies).encode(),
        capture_output=True,
        check=False,
    )
    if ran.returncode != 0:
        sys.exit(ran.stderr.decode())
    return [
        {
            "action": record["action"],
            "surface": record["surface"],
            "verdicts": {verdict["id"]: verdict["status"] for verdict in record["verdicts"]},
        }
        for record in map(json.loads, ran.stdout.splitlines())
        if record["type"] == "reply"
    ]


def main(hedgerow: str, folder: str) -> int:
    by_pack: defaultdict[str, list[Row]] = defaultdict(list)
    lines = (Path(folder) / "oracle.jsonl").read_bytes().splitlines()
    for number, line in enumerate(lines, start=1):
        row = json.loads(line) | {"line": number}
        by_pack[json.dumps([row[key] for key in LISTS])].append(row)
    agreed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for rows in by_pack.values():
            found = results(hedgerow, rows, Path(scratch) / "oracle.json")
            for row, result in zip(rows, found, strict=True):
                if result == row["expect"]:
                    agreed += 1
                else:
                    print(f"line {row['line']}: expected {row['expect']}, found {result}")
    print(f"{agreed} of {len(lines)} rows agree with CORE, over {len(by_pack)} packs")
    return 0 if lines and agreed == len(lines) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
