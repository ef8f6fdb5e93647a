# Tests the Python package over the commands that the build has made, in a virtual environment.
# Usage: check.sh PYTHON PROGRAM COMMANDS FOLDER [CMAKE_OPTION...]
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
work=$4
python=$work/venv/bin/python

if ! "$1" -c 'import ensurepip, os, sys, sysconfig
assert sys.version_info >= (3, 10) and os.path.exists(sysconfig.get_path("include") + "/Python.h")'; then
  echo "Skipped: this needs Python 3.10 or later (on Debian: python3-dev python3-venv)"
  exit 77
fi

if ! cmp -s "$here/requirements.txt" "$work/venv/requirements.txt"; then
  "$1" -m venv --clear "$work/venv"
  "$python" -m pip install --quiet --no-compile -r "$here/requirements.txt"
  cp "$here/requirements.txt" "$work/venv"
fi

cmake -S "$here" -B "$work/build" "-DPython_EXECUTABLE=$python" "-DCOMMANDS=$3" "${@:5}" >/dev/null
cmake --build "$work/build" --parallel 1

package=$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')/sympost
rm -rf "$package"
cp -R "$here/../../examples/python/sympost" "$package"
cp "$work"/build/extension/_core.* "$package"

cd "$work"
SYMPOST_PROGRAM=$2 "$python" -m pytest --quiet -p no:cacheprovider "$here"
