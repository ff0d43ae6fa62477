#!/usr/bin/env bash
# CORE's ethics packs give CORE's own results.
set -euo pipefail

source .ci/lib.sh
needs_data
"$PYTHON" tests/checks/core_oracle.py "$HEDGEROW" "$SHARED/data/core"
