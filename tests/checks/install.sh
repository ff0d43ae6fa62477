#!/usr/bin/env bash
# Installs hedgerow outside the checkout, from its crate and from a git URL, and runs its main job.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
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
done
