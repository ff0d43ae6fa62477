# The npm package, packed and installed; its middleware; and the playground in a real browser.
set -euo pipefail
source .ci/lib.sh
apt_tool chromium chromium
conda_tool rust=1.96 rust-std-wasm32-unknown-unknown=1.96

cd js
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
# As `npm run build`, except that optimising the compiler would take minutes more.
node scripts/wasm.js interpreter
node scripts/wasm.js --debug compiler
node scripts/assets.js
npx tsc -p src

cargo fmt --check --manifest-path wasm/Cargo.toml
"$HEDGEROW" fmt --check playground/examples
npm run --silent lint
npm test --silent
