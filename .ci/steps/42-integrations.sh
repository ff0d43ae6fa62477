#!/usr/bin/env bash
# The GitHub Action, the example workflow and the pre-commit hooks.
set -euo pipefail
source .ci/lib.sh

conda_tool actionlint
conda_tool shellcheck
"$PYTHON" -m pip install --quiet check-jsonschema pre-commit pyyaml

"$PYTHON" -m check_jsonschema --builtin-schema vendor.github-actions action.yml
shellcheck action/*.sh
actionlint examples/ci/policies.yml .github/workflows/*.yml

# actionlint checks a workflow's inputs only against an action in the same repository.
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
git init --quiet "$project"
mkdir -p "$project/.github/workflows"
cp action.yml "$project"
sed 's|OWNER/hedgerow@main|./|' examples/ci/policies.yml >"$project/.github/workflows/policies.yml"
(cd "$project" && actionlint)

"$PYTHON" tests/checks/integrations.py "$HEDGEROW"
