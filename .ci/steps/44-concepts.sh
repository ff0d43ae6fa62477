#!/usr/bin/env bash
# All that needs the model, which `cargo test` leaves out. The first command downloads it.
set -euo pipefail

"$HEDGEROW" test examples packs
export HF_HUB_OFFLINE=1
"$PYTHON" tests/checks/concepts.py "$HEDGEROW"
cargo test --locked --test meaning
HEDGEROW_TEST_MODEL=1 cargo test --locked --test docs
