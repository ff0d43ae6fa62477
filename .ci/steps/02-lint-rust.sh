cargo fmt --check
for features in "" compiler engine editor cli; do
  cargo clippy --locked --all-targets --no-default-features --features "$features" -- -D warnings
done
RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps

# The interpreter alone gains no dependency, now or later.
diff <(cargo tree --locked --no-default-features --edges normal,build --depth 1 --prefix none | cut -d' ' -f1 | sort) \
  <(printf '%s\n' foldhash hedgerow memchr pulldown-cmark regex-automata regex-syntax serde serde_json \
    serde_json_canonicalizer sha2 strsim thiserror unicode-normalization wide | sort)

cargo fmt --check --manifest-path python/Cargo.toml
cargo clippy --locked --manifest-path python/Cargo.toml -- -D warnings
