#!/usr/bin/env bash
# Runs every check that the inputs ask for, even after one fails, and exits with the worst status.
set -uo pipefail

hedgerow=${INPUT_BINARY:-hedgerow}
worst=0

for input in "deny-warnings=$INPUT_DENY_WARNINGS" "fmt=$INPUT_FMT" "test=$INPUT_TEST"; do
  case "${input#*=}" in
    true | false) ;;
    *)
      echo "::error::the input ${input%%=*} must be true or false"
      exit 2
      ;;
  esac
done

paths=()
while read -r path; do
  path=${path%$'\r'}
  if [ -n "$path" ]; then paths+=("$path"); fi
done <<<"${INPUT_PATHS-}"
if [ ${#paths[@]} -eq 0 ]; then
  echo "::error::the input paths names nothing to check"
  exit 2
fi

run() {
  "$hedgerow" "$@" -- "${paths[@]}"
  local status=$?
  if [ $status -gt $worst ]; then worst=$status; fi
}

if [ "$INPUT_DENY_WARNINGS" = true ]; then
  run check --format github --deny-warnings
else
  run check --format github
fi

# The rest quote policies as they are, and no line of a policy may be taken for a workflow command.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
if [ -n "$INPUT_SARIF" ]; then
  mkdir -p -- "$(dirname -- "$INPUT_SARIF")" || worst=2
  run check --format sarif >"$INPUT_SARIF" || worst=2
fi
if [ "$INPUT_FMT" = true ]; then run fmt --check; fi
if [ "$INPUT_TEST" = true ]; then run test; fi
if [ -n "$INPUT_PACKS" ]; then run build --check "--output=$INPUT_PACKS"; fi
echo "::$token::"

exit $worst
