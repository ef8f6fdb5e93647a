# Sourced by ./run and .ci/run.

say() { printf '%s\n' "$*" >&2; }

# Installs those of the named Debian packages that are missing. Other systems are left alone:
# there, CMake names the libraries that it cannot find.
install_packages() {
  command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || return 0
  local installed package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  installed=$(dpkg-query -W -f ' ${db:Status-Status}:${Package} ' "$@" 2>/dev/null || true)
  for package; do
    [[ $installed == *" installed:$package "* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    say "Some packages are missing. As root, run: apt-get install ${missing[*]}"
    return 1
  fi
  say "Installing Debian packages: ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update >&2 </dev/null || true # one unreachable source need not stop the rest
  "${apt[@]}" -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}" \
    >&2 </dev/null && return
  say "That failed. As root, run: apt-get install ${missing[*]}"
  return 1
}

library_packages=(g++ cmake ninja-build libeigen3-dev libxsimd-dev
  libboost-math-dev nlohmann-json3-dev)
program_packages=(libcli11-dev libfmt-dev libxtensor-dev)
test_packages=(catch2 librapidcheck-dev python3-numpy git)
