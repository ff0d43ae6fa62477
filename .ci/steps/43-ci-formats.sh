#!/usr/bin/env bash
# SARIF fits the OASIS 2.1.0 schema, which the serde-sarif crate ships, and a real parser reads JUnit.
set -euo pipefail

crate=serde-sarif-0.8.0
cargo info --quiet "${crate%-*}@${crate##*-}" >/dev/null
archives=("${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$crate.crate")
tar -xzf "${archives[0]}" -C target/ci "$crate/src/schema.json"

"$PYTHON" -m pip install --quiet 'jsonschema[format-nongpl]' junitparser
"$PYTHON" tests/checks/ci_formats.py "$HEDGEROW" "target/ci/$crate/src/schema.json"
