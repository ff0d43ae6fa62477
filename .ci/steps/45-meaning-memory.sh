#!/usr/bin/env bash
# std.meaning must run on a fresh machine, then offline, and must keep its quality on held-out text.
set -euo pipefail

source .ci/lib.sh
XDG_CACHE_HOME=$(mktemp -d)
export XDG_CACHE_HOME
trap 'rm -rf "$XDG_CACHE_HOME"' EXIT
unset HEDGEROW_MODEL_DIR
sample() { "$HEDGEROW" run -p std.meaning examples/chat.jsonl; }

if refusal=$(HF_HUB_OFFLINE=1 sample 2>&1); then
  echo "std.meaning ran without its model" >&2
  exit 1
fi
grep -q 'set HEDGEROW_MODEL_DIR' <<<"$refusal"

online=$(sample)
echo "$online"
grep -q 'promoted  decision from t-3: .*Postgres for orders' <<<"$online"
export HF_HUB_OFFLINE=1
diff <(echo "$online") <(sample)
"$HEDGEROW" test packs/meaning
"$PYTHON" tests/checks/paraphrases.py "$HEDGEROW"

needs_data
"$PYTHON" tests/checks/meaning_memory.py "$HEDGEROW" "$SHARED/data" --most 600
