#!/usr/bin/env bash
# Runs `hedgerow eval` against a real llama-server: tests/checks/llama_server.sh MODEL.gguf [EVAL ARGS…]
# It needs llama-server, curl and hedgerow (or $HEDGEROW). tests/checks/small_model.py makes a model.
set -euo pipefail
model=${1:?usage: tests/checks/llama_server.sh MODEL.gguf [EVAL ARGS…]}
shift
name=$(basename "$model" .gguf) port=${PORT:-18080} log=$(mktemp)

llama-server --model "$model" --alias "$name" --host 127.0.0.1 --port "$port" \
  --ctx-size 4096 --parallel 1 >"$log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null; rm -f "$log"' EXIT
until curl --silent --fail --noproxy '*' "http://127.0.0.1:$port/health" >/dev/null; do
  kill -0 "$server" 2>/dev/null || { cat "$log" >&2; exit 2; }
  sleep 1
done

"${HEDGEROW:-hedgerow}" eval --llm "http://127.0.0.1:$port" --model "$name" --jobs 1 \
  --no-llm-cache --llm-timeout 600 "$@"
