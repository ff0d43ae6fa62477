#!/usr/bin/env bash
# Runs the speed benchmark, first installing the engines that it is compared with under target/.
# Usage: benches/run.sh CHATS [SECTION…]
set -euo pipefail

chats=$(realpath "${1:?usage: benches/run.sh CHATS [SECTION…], where CHATS is a folder of JSONL conversations}")
cd "$(dirname "$0")/.."
tools=$PWD/target/bench-tools

if ! "$tools/venv/bin/python" -c 'import hyperscan, onnxruntime, orjson, presidio_analyzer, tokenizers, yara_x' 2>/dev/null; then
  python3 -m venv "$tools/venv"
  "$tools/venv/bin/pip" install --quiet hyperscan onnxruntime orjson presidio-analyzer 'tokenizers>=1' yara-x
fi
export PATH=$tools/venv/bin:$PATH:$tools/opa/bin
if ! command -v opa >/dev/null && command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$tools/opa" --channel conda-forge opa >&2 ||
    echo "could not install OPA, which will not be measured" >&2
fi

exec cargo bench --quiet --bench speed -- "$chats" "${@:2}"
