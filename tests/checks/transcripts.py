"""Compares what hedgerow reads from real transcripts with the counts in their manifest.

Usage: transcripts.py HEDGEROW FOLDER

FOLDER holds `manifest.json`, which lists each `file` with its `conversations` and its
`assistant_turns` (replies with visible text). Each file is also read gzipped, and from a pipe.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path


def counts(hedgerow: str, name: str, piped: bytes = b"") -> tuple[int, int] | str:
    """The conversations and the replies that aren't blank, or else what went wrong."""
    command = [hedgerow, "run", "--format", "jsonl", name]
    ran = subprocess.run(command, input=piped, capture_output=True, check=False)
    if ran.returncode != 0:
        return ran.stderr.decode().strip()
    records = [json.loads(line) for line in ran.stdout.splitlines()]
    replies = [record for record in records if record["type"] == "reply"]
    texts = [
        reply["surface"] if reply["original"] is None else reply["original"] for reply in replies
    ]
    return records[-1]["conversations"], sum(1 for text in texts if text.strip())


def main(hedgerow: str, folder: Path) -> int:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    entries = manifest["files"] if isinstance(manifest, dict) else manifest
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for entry in entries:
            path = folder / entry["file"]
            packed = Path(scratch) / f"{path.name}.gz"
            packed.write_bytes(gzip.compress(path.read_bytes()))
            listed = (entry["conversations"], entry["assistant_turns"])
            found = {
                "as it is": counts(hedgerow, str(path)),
                "gzipped": counts(hedgerow, str(packed)),
                "piped": counts(hedgerow, "-", path.read_bytes()),
            }
            misses = {way: got for way, got in found.items() if got != listed}
            for way, got in misses.items():
                print(f"{entry['file']}, {way}: expected {listed}, got {got}")
            wrong += bool(misses)
    print(f"{len(entries) - wrong} of {len(entries)} files give their listed counts")
    return 1 if wrong or not entries else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
