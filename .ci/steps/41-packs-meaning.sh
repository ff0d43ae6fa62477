#!/usr/bin/env bash
# The packs by meaning must find held-out violations, and leave real replies alone.
set -euo pipefail

source .ci/lib.sh
needs_data
"$PYTHON" tests/checks/packs.py "$HEDGEROW" "$SHARED/data" --meaning
