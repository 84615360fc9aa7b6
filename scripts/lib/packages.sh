# shellcheck shell=bash
# Installs tools and libraries from the system's own apt suites. Sourced by build.sh.

# Installs those of the packages that are absent. If that cannot be done, it names them and
# carries on, since a cluster often provides them through modules; CMake reports what is really missing.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [[ -t 2 ]] && sudo -v; }; }; then
      say "not installed, and installing needs root: ${missing[*]}"
      return 0
    fi
    as_root=(sudo)
  fi

  say "installing ${missing[*]}"
  local install=(apt-get install -y -qq --no-install-recommends --no-upgrade --no-remove "${missing[@]}") changes
  "${as_root[@]}" apt-get update -qq || say "apt-get update reported errors; trying the lists at hand"
  if ! changes=$("${install[@]}" --simulate); then
    say "apt cannot install ${missing[*]}"
  elif grep -q '^Inst libc6[ :]' <<<"$changes"; then
    say "not installing, since apt would replace the system's libc along the way: ${missing[*]}"
  elif ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" >/dev/null; then
    say "apt failed to install ${missing[*]}"
  fi
}

install_build_packages() {
  local wanted=(zlib1g-dev libhwloc-dev libcli11-dev nlohmann-json3-dev libsuperlu-dev libgtest-dev libbenchmark-dev) tool
  command -v "${CXX:-c++}" >/dev/null || wanted+=(g++)
  command -v cmake >/dev/null || wanted+=(cmake)
  command -v ninja >/dev/null || wanted+=(ninja-build)
  command -v python3 >/dev/null || wanted+=(python3)
  install_packages "${wanted[@]}"
  for tool in cmake ninja; do
    command -v "$tool" >/dev/null || fail "$tool is not on the PATH; install it or load its module."
  done
}
