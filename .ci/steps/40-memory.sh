#!/usr/bin/env bash
# Memory must meet its targets on public data.
set -euo pipefail

source .ci/lib.sh
needs_data
"$PYTHON" tests/checks/memory.py "$HEDGEROW" "$SHARED/data"
