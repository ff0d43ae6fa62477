# The HTML report, in a real browser; and its script, linted and type-checked.
set -euo pipefail
source .ci/lib.sh
apt_tool chromium chromium

# Node finds packages beside the script, so the check runs from a copy.
work=target/ci/report
mkdir -p "$work"
cp tests/checks/report/*.* src/cli/run/html/page.js "$work"
repository=$PWD
cd "$work"
npm ci --silent --no-audit --no-fund
npx eslint .
npx tsc
HEDGEROW_REPOSITORY=$repository node --test page.test.js
