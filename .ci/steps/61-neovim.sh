# Real Neovim gets diagnostics, completion and a rename with the configuration in editors/.
set -euo pipefail
source .ci/lib.sh
conda_tool nvim
PATH=$(dirname "$HEDGEROW"):$PATH
nvim --clean --headless -n --cmd 'set runtimepath^=editors/neovim' -c 'luafile tests/checks/editors/neovim.lua'
