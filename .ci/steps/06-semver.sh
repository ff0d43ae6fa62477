# A program written against the last release still compiles.
release=9f915df
if ! git cat-file -e "$release" 2>/dev/null; then
  echo "skipped: this checkout's history does not reach $release"
  exit 77
fi
# Unoptimised, it builds in a third of the time, and the crate is small enough for it.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/hedgerow-ci
export PATH=$PATH:$tools/bin
command -v cargo-semver-checks >/dev/null ||
  CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet --locked --debug --root "$tools" cargo-semver-checks@0.51.0
cargo semver-checks --baseline-rev "$release" --release-type minor --default-features
