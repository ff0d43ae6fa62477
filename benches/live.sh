#!/usr/bin/env bash
# Runs the benchmark of the proxy and the hook, first installing LiteLLM under target/.
# Usage: benches/live.sh [proxy|streams|hook]…
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/lib.sh

litellm_tool
exec cargo bench --quiet --bench live -- "$@"
