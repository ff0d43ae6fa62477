#!/usr/bin/env bash
# The built-in packs must leave real replies alone, and find the hedges of scientific prose.
set -euo pipefail

source .ci/lib.sh
needs_data
"$PYTHON" tests/checks/packs.py "$HEDGEROW" "$SHARED/data" --whole
