# Usage: check.sh COMPILER FLAG...
set -euo pipefail

if errors=$(LC_ALL=C "$@" -w -fsyntax-only "$(dirname "$0")/wrong_types.cpp" 2>&1); then
  echo "types that miss their concepts were accepted"
  exit 1
fi
fail() {
  printf '%s\n\n%s\n' "$errors" "$1"
  exit 1
}
for missing in 'engine.run(island)' 'move.propose(' 'likelihood.information(' \
  'model.predict(' 'kernel.add_gradient(' 'potential(x, gradient)'; do
  grep -qF "$missing" <<<"$errors" || fail "no error names $missing"
done
(($(wc -l <<<"$errors") <= 6 * 25)) || fail "the six errors take over 25 lines each"
