#!/usr/bin/env bash
# Built packs fit the published schema, and another implementation finds the same digests.
set -euo pipefail

"$PYTHON" -m pip install --quiet jsonschema rfc8785
"$HEDGEROW" build packs -o target/ci/packs
"$PYTHON" tests/checks/pack_schema.py schema/pack.schema.json target/ci/packs/*.json tests/packs/format-*/*.json
