#!/usr/bin/env bash
# The example guards must flag exactly the breaches of tau-bench's recorded runs.
set -euo pipefail

source .ci/lib.sh
needs_data
"$PYTHON" tests/checks/agents.py "$HEDGEROW" "$SHARED/data"
