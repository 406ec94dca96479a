# shellcheck shell=bash
# Shared by the tests that are scripts. Each is given the build folder, and works in a scratch folder.
set -euo pipefail
project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILT=$(realpath "$1")
export BUILT project

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

skip() {
  echo "Skipped: $*"
  exit 77
}

needs() {
  for program in "$@"; do command -v "$program" >/dev/null || skip "there is no $program"; done
}

# quietly COMMAND...: shows its output only if it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || fail "$* $(tail -n 60 "$scratch/log")"; }

# prints TEXT COMMAND...
prints() {
  quietly "${@:2}"
  also "$1"
}

# also TEXT: the last command of `quietly` or `prints` printed that too.
also() { grep -qF -- "$1" "$scratch/log" || fail "no \"$1\" in: $(cat "$scratch/log")"; }
