#!/usr/bin/env bash
# `hedgerow serve` with the official clients, a real llama-server and a real LiteLLM, on loopback.
set -euo pipefail
source .ci/lib.sh

"$PYTHON" -m pip install --quiet 'openai==3.76.*' 'anthropic==2.25.*' pytest mypy gguf huggingface_hub
"$PYTHON" -m mypy tests/checks/live

conda_tool 'llama.cpp=*=cpu*'
export GGUF=$PWD/target/ci/smollm2-135m.gguf
if [ ! -f "$GGUF" ]; then
  "$PYTHON" tests/checks/small_model.py "$GGUF.part"
  mv "$GGUF.part" "$GGUF"
fi

litellm_tool
"$PYTHON" -m pytest --quiet -p no:cacheprovider tests/checks/live
