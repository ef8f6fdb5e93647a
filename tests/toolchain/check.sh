# What other compilers, libraries and processors are told. Usage: check.sh COMPILER EIGEN_FOLDER
set -euo pipefail

export CXX=$1
eigen=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  cat log
  echo "FAILED: $*"
  exit 1
}

# refused TEXT COMMAND... must fail with that text, however its lines are broken.
refused() {
  if "${@:2}" >log 2>&1; then fail "accepted: ${*:2}"; fi
  [[ $(tr -s ' \n' ' ' <log) == *"$1"* ]] || fail "no word of $1"
}

preprocess=("$CXX" -std=c++20 "-I$root/include" -isystem "$eigen" -E -o /dev/null -x c++)
for flag in -ffast-math -Ofast -ffinite-math-only; do
  refused "wrong numbers under -ffast-math, -Ofast or -ffinite-math-only" \
    "${preprocess[@]}" "$flag" "$root/include/sympost/core/error.hpp"
done

# mock NAME VERSION makes a package that CMake finds, with nothing in it.
mock() {
  mkdir -p "$work/mocks/share/cmake/$1"
  echo "set($1_VERSION $2)" >"$work/mocks/share/cmake/$1/$1Config.cmake"
}
mock xsimd 7.6.0
mkdir -p mocks/include/xsimd
printf '#define XSIMD_VERSION_%s\n' 'MAJOR 7' 'MINOR 6' >mocks/include/xsimd/xsimd.hpp
refused "needs xsimd 8.1" "${preprocess[@]}" -Imocks/include "$root/include/sympost/formula/xsimd.hpp"

configure=(cmake -S "$root" -B plain -DSYMPOST_BUILD_TESTS=OFF -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  -DSYMPOST_USE_OPENMP=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)
refused "needs xsimd 8.1 or later, but found 7.6.0" \
  "${configure[@]}" "-Dxsimd_DIR=$work/mocks/share/cmake/xsimd"

# What is built to be installed is for any processor.
"${configure[@]}" -Uxsimd_DIR >log 2>&1 || fail "the default configuration"
if grep -e -march=native plain/compile_commands.json >log; then fail "native by default"; fi
if [[ $(uname -m) == x86_64 ]] && getconf GNU_LIBC_VERSION &>/dev/null; then
  grep -e -march=x86-64-v3 plain/compile_commands.json >log || fail "no twins for AVX2"
  if grep -ve '-avx2\.dir/' log; then fail "AVX2 in what every processor runs"; fi
  for unit in model searching; do
    grep -q "units/$unit.cpp" log || fail "$unit is not compiled for AVX2"
  done
fi

# No processor has both of these.
if [[ $(uname -m) == x86_64 ]]; then
  "$CXX" -DSYMPOST_PROGRAM '-DSYMPOST_EXTENSIONS=NEED("fma4")NEED("avx512f")' \
    "$root/cmake/processor_check.cpp" -x c++ - -o native <<<'int main() {}'
  refused "which this one lacks" ./native
fi

# ./run, with stand-ins for the tools, on a system whose libraries dpkg does not know. CMake misses
# one while the file `lacking` exists.
mkdir bin
tool() { printf '#!/bin/sh\n%s\n' "$2" >"bin/$1" && chmod +x "bin/$1"; }
tool dpkg-query 'exit 1'
tool sudo 'exec "$@"'
tool apt-get 'echo "$*" >>asked; rm -f lacking'
tool cmake 'if [ -f lacking ]; then echo "    fmt (on Debian: libfmt-dev)" >&2; exit 1; fi
ln -sf /bin/echo built/sympost'
run() { PATH=$work/bin:$PATH SYMPOST_BUILD_DIR=$work/built "$root/run" >log 2>&1 || fail "./run"; }
run
[[ ! -f asked ]] || fail "./run installs what CMake has found"
touch lacking
run
[[ $(tail -n 1 asked) == *"--no-install-recommends libfmt-dev" ]] ||
  fail "./run does not install just what is missing"
