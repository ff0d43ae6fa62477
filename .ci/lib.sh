# Helpers for the steps. Everything that they install goes under target/ci.

# conda_tool PACKAGE...: installs conda-forge packages together, and puts their programs on PATH.
conda_tool() {
  local prefix="$PWD/target/ci/conda/${1%%=*}"
  if [ ! -d "$prefix/conda-meta" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "This step needs micromamba to install $1: https://mamba.readthedocs.io" >&2
      return 1
    fi
    micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@"
  fi
  export PATH="$prefix/bin:$PATH"
}

# apt_tool COMMAND PACKAGE: installs a Debian package, unless the command is there.
apt_tool() {
  command -v "$1" >/dev/null && return
  local sudo=()
  [ "$(id -u)" -eq 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" >/dev/null
}

# litellm_tool: installs LiteLLM's proxy apart, since it pins the clients, and sets $LITELLM.
litellm_tool() {
  export LITELLM=$PWD/target/ci/litellm/bin/litellm
  [ -x "$LITELLM" ] && return
  python3 -m venv target/ci/litellm
  target/ci/litellm/bin/pip install --quiet --no-compile 'litellm[proxy]==1.108.*'
}

# needs_data: ends the step as skipped, unless the public data is there.
needs_data() {
  [ -d "$SHARED/data" ] && return
  echo "skipped: there is no \$SHARED/data"
  exit 77
}
