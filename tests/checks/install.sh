#!/usr/bin/env bash
# Installs hedgerow outside the checkout, from its crate and from a git URL, and runs its main job,
# `std.meaning` and the server.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$scratch"' EXIT
# Debug builds that share the checkout's dependencies, to take a minute and not ten.
export CARGO_TARGET_DIR="$repository/target"

cargo package --quiet --locked --no-verify --allow-dirty --manifest-path "$repository/Cargo.toml"
cd "$scratch"
tar -xzf "$CARGO_TARGET_DIR"/package/hedgerow-*.crate
cargo install --quiet --locked --debug --root from-crate --path hedgerow-*/
rm -r hedgerow-*/

# A repository of its own, because Cargo can't fetch from a shallow checkout.
git init --quiet source
git -C "$repository" archive HEAD | tar -x -C source
git -C source add --all --force
git -C source -c user.name=check -c user.email=check@example.invalid commit --quiet -m Snapshot
cargo install --quiet --locked --debug --root from-git --git "file://$scratch/source" hedgerow

cp "$repository"/examples/{chat.jsonl,clinic.policy} .
for root in from-crate from-git; do
  "$root/bin/hedgerow" run --format summary chat.jsonl | grep '"hedge":1'
  "$root/bin/hedgerow" test clinic.policy
  "$root/bin/hedgerow" run -p std.meaning --format summary chat.jsonl | grep '"errors":0'

  "$root/bin/hedgerow" serve -p clinic.policy --listen 127.0.0.1:0 2>"$root.log" &
  server=$!
  for _ in {1..100}; do url=$(grep -om1 'http://127.0.0.1:[0-9]*' "$root.log") && break || sleep 0.2; done
  curl -sS --noproxy '*' "$url/v1/check" -d '[{"role": "assistant", "content": "Take 800 mg."}]' |
    grep -o '"action":"refuse"'
  kill "$server"
done
