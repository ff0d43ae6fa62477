#!/usr/bin/env bash
# `key` names this version of the source for the cache; `install` builds it unless it was cached.
set -euo pipefail

# Also keeps a `rust-toolchain.toml` in the user's repository from choosing the compiler.
cd "$GITHUB_ACTION_PATH"
root="$RUNNER_TEMP/hedgerow"

case "$1" in
  key)
    key=$(find Cargo.toml Cargo.lock build.rs docs/diagnostics.md grammar lsp packs src -type f -exec cksum {} + |
      LC_ALL=C sort | git hash-object --stdin)
    echo "key=$key" >>"$GITHUB_OUTPUT"
    ;;
  install)
    if ! "$root/bin/hedgerow" --version 2>/dev/null; then
      cargo install --locked --force --path . --root "$root"
    fi
    echo "$root/bin" >>"$GITHUB_PATH"
    ;;
esac
