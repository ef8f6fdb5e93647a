# Sourced by each script, which is run as: SCRIPT PROGRAM CHECKOUT. It works in a folder of its own.
set -euo pipefail

program=$(readlink -f "$1")
root=$(readlink -f "$2")
planets=$root/examples/data/planets.csv
sorption=$root/examples/data/sorption.csv
langmuir=$root/examples/grammars/langmuir.grammar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PYTHONPATH=$root/tests/cli PYTHONDONTWRITEBYTECODE=1

python=/usr/bin/python3 # where Debian's NumPy is
$python -c 'import numpy' 2>/dev/null || python=python3

fail() {
  echo "FAILED at ${BASH_SOURCE[-1]##*/}:${BASH_LINENO[-2]}: $*" >&2
  tail -n 60 err out >&2 || true
  exit 1
}

skip() {
  echo "Skipped: $*"
  exit 77
}

# sympost ARGUMENT... must succeed. Its output is left in the files out and err.
sympost() { "$program" "$@" >out 2>err || fail "status $? from: sympost $*"; }

# has FILE TEXT...
has() {
  local text
  for text in "${@:2}"; do grep -qF -- "$text" "$1" || fail "$1 lacks: $text"; done
}

lacks() { ! grep -qiE -- "$2" "$1" || fail "$1 has: $2"; }

# refused TEXT ARGUMENT... must exit with status 2 and that text, and print no result.
refused() {
  local status=0
  "$program" "${@:2}" >out 2>err </dev/null || status=$?
  ((status == 2)) || fail "status $status, not 2, from: sympost ${*:2}"
  [[ ! -s out ]] || fail "output from a refusal"
  has err "$1"
}

# check CODE runs Python with the names of results.py.
check() { $python -c "from results import *
$1" || fail "a check in Python"; }

# wait_for COMMAND... polls for up to a minute.
wait_for() {
  local try
  for ((try = 0; try < 1200; ++try)); do
    if "$@"; then return; fi
    sleep 0.05
  done
  fail "gave up waiting for: $*"
}

# Whether a process has set its handler for SIGTERM, which is bit 14 of the mask.
catches_signals() {
  [[ /proc/$1/exe -ef $program ]] && (($(sed -n 's/^SigCgt:\s*/0x/p' "/proc/$1/status") >> 14 & 1))
}
