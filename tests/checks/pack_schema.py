"""Checks packs as another program would: against the JSON Schema, and by their digest.

Usage: pack_schema.py SCHEMA PACK...
"""

import hashlib
import json
import sys
from pathlib import Path

import rfc8785
from jsonschema import Draft202012Validator


def faults(validator: Draft202012Validator, path: Path) -> list[str]:
    pack = json.loads(path.read_bytes())
    found = [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(pack)]
    stated = pack["hedgerow"].pop("digest")
    if hashlib.sha256(rfc8785.dumps(pack)).hexdigest() != stated:
        found.append("the digest is not that of the canonical form")
    if validator.is_valid(pack):
        found.append("the schema accepts it without its digest")
    pack["hedgerow"]["digest"] = stated
    pack["hedgerow"]["program"] = {"lets": [{"name": "x", "value": {"not": {"exec": "x"}}}]}
    if validator.is_valid(pack):
        found.append("the schema accepts it with an unknown kind of expression")
    return found


def main(schema_file: str, *packs: str) -> int:
    schema = json.loads(Path(schema_file).read_bytes())
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    found = [f"{pack}: {fault}" for pack in packs for fault in faults(validator, Path(pack))]
    print("\n".join(found) or f"{len(packs)} packs fit the schema and their digests")
    return 1 if found or not packs else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
