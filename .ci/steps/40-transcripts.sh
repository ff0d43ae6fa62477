# Real transcripts of every format give the counts in their manifest.
set -euo pipefail
source .ci/lib.sh
needs_data
"$PYTHON" tests/checks/transcripts.py "$HEDGEROW" "$SHARED/data/transcripts"
