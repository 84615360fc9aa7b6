# shellcheck shell=bash disable=SC2154
# Unpacks a binary Kokkos from Debian's newer suites under .deps/, for a Debian whose own is too old.
# A private apt state does the downloading: the system's sources and packages stay as they are. Sourced by kokkos.sh.

# A Kokkos and the Kokkos inside Trilinos have files of the same names.
debian_dir=$deps/debian
[[ $preset != kokkos-kernels ]] || debian_dir=$deps/trilinos
debian_toolchain=$debian_dir/toolchain.cmake

private_apt() {
  apt-get -qq -o "Dir::State::Lists=$debian_dir/apt/lists" -o "Dir::State::Status=$debian_dir/apt/status" \
    -o "Dir::Cache=$debian_dir/apt" -o "Dir::Etc::SourceList=$debian_dir/apt/sources.list" \
    -o Dir::Etc::SourceParts=- -o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts=/dev/null \
    -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true "$@"
}

# The address of the Debian archive that this machine uses.
debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | grep -m 1 . ||
    apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/\?$'
}

# Unpacks packages and all that they depend on, libc included. Arguments: the packages, separated by spaces, and then
# the suites, best first.
unpack_with_dependencies() {
  local packages mirror suite archive
  read -ra packages <<<"$1"
  shift
  mirror=$(debian_mirror) || [[ -n $mirror ]] || return 1
  rm -rf "$debian_dir"
  mkdir -p "$debian_dir"/apt/{lists,archives}/partial "$debian_dir/root"
  : >"$debian_dir/apt/status"
  for suite in "$@"; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$debian_dir/apt/sources.list"

  private_apt update || return 1
  private_apt install -y --download-only --no-install-recommends -t "$1" "${packages[@]}" || return 1
  for archive in "$debian_dir"/apt/archives/*.deb; do
    dpkg-deb --extract "$archive" "$debian_dir/root" || return 1
  done
  rm -rf "$debian_dir/apt"
}

# Makes the unpacked CMake package usable where it lies. Argument: the library folder.
relocate_kokkos() {
  local config=$1/cmake/Kokkos archive
  sed -i "s|\"/usr/include|\"\${_IMPORT_PREFIX}/include|" "$config/KokkosTargets.cmake"
  # The package names archives that it does not ship. They hold no code, so empty ones do.
  sed -n 's|.*/\(libkokkos[a-z]*\.a\)".*|\1|p' "$config"/KokkosTargets-*.cmake | while read -r archive; do
    [[ -e $1/$archive ]] || printf '!<arch>\n' >"$1/$archive"
  done
}

# Points Kokkos Kernels, if it was unpacked, at the BLAS and LAPACK that came with it. Argument: the library folder.
relocate_kokkos_kernels() {
  local name
  [[ -d $1/cmake/KokkosKernels ]] || return 0
  for name in blas lapack; do
    sed -i "s|\"/usr/lib/.*/lib$name.so\"|\"$1/$name/lib$name.so.3\"|" \
      "$1/cmake/trilinos_external_packages/${name^^}/${name^^}Config.cmake" || return 1
  done
}

# Makes programs start on the unpacked C and C++ runtime, which the system's linker never has to see.
use_private_runtime() {
  local runtime=$debian_dir/runtime loader flags
  loader=$(find "$runtime" -name 'ld-linux*.so*' -type f -print -quit)
  flags="-Wl,--allow-shlib-undefined,--disable-new-dtags \\\"-Wl,-rpath,$runtime\\\""
  {
    echo "set(CMAKE_SHARED_LINKER_FLAGS_INIT \"$flags\")"
    echo "set(CMAKE_EXE_LINKER_FLAGS_INIT \"$flags \\\"-Wl,--dynamic-linker,$loader\\\"\")"
  } >>"$debian_toolchain"
}

# Takes the same arguments as unpack_with_dependencies.
try_debian_package() {
  local config libraries
  say "unpacking $1 from Debian $2 into .deps/"
  unpack_with_dependencies "$@" || return 1
  config=$(find "$debian_dir/root" -name KokkosConfig.cmake -print -quit)
  [[ -n $config ]] || return 1
  libraries=${config%/cmake/Kokkos/*}
  relocate_kokkos "$libraries"
  relocate_kokkos_kernels "$libraries" || return 1

  mkdir "$debian_dir/runtime"
  find "$libraries" -maxdepth 1 -name '*.so*' ! -name '*kokkos*' -exec mv -t "$debian_dir/runtime" {} +

  echo "set(Kokkos_DIR \"$libraries/cmake/Kokkos\" CACHE PATH \"Kokkos unpacked from Debian\")" >"$debian_toolchain"
  if ! kokkos_works "-DCMAKE_TOOLCHAIN_FILE=$debian_toolchain"; then
    use_private_runtime
    kokkos_works "-DCMAKE_TOOLCHAIN_FILE=$debian_toolchain" || return 1
  fi
  echo "$root" >"$debian_dir/ready"
}

is_unpacked() { [[ -f $debian_dir/ready && $(<"$debian_dir/ready") == "$root" ]]; }
is_debian() { command -v apt-get >/dev/null && [[ -f /usr/share/keyrings/debian-archive-keyring.gpg ]]; }

# Kokkos with Kokkos Kernels, on one thread only.
from_debian_trilinos() {
  is_unpacked && return
  is_debian && try_debian_package "libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev" experimental sid
}

from_newer_debian() {
  is_unpacked && return
  is_debian || return 1
  try_debian_package libkokkos-dev sid && return
  say "that did not work; falling back on the Kokkos inside Trilinos, which runs on one thread only"
  try_debian_package libtrilinos-kokkos-dev experimental sid
}
