# shellcheck shell=bash disable=SC2154
# Chooses the Kokkos to build against. Sourced by build.sh.

# shellcheck source=scripts/lib/debian_kokkos.sh
source "$root/scripts/lib/debian_kokkos.sh"

# Succeeds if CMake, given these arguments, can build and start a program on Kokkos 4.7 or later.
kokkos_works() {
  local probe=$deps/probe
  rm -rf "$probe"
  mkdir -p "$deps"
  {
    cmake -S "$root/scripts/lib/kokkos_probe" -B "$probe" -G Ninja "$@" && cmake --build "$probe" && "$probe/probe"
  } >"$deps/probe.log" 2>&1
}

from_distribution() {
  local version
  version=$(apt-cache policy libkokkos-dev 2>/dev/null | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p') || return 1
  [[ -n $version ]] && dpkg --compare-versions "$version" ge 4.7 && install_packages libkokkos-dev && kokkos_works
}

from_conda_forge() {
  local client
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  say "trying conda-forge's Kokkos"
  "$client" create -y -q -p "$deps/conda" --override-channels -c conda-forge 'kokkos>=4.7' &&
    kokkos_works "-DKokkos_ROOT=$deps/conda"
}

# Sets the array kokkos_arguments, for CMake.
# shellcheck disable=SC2034
choose_kokkos() {
  kokkos_arguments=()
  if [[ -n ${Kokkos_ROOT:-}${Kokkos_DIR:-} ]]; then
    local prefix=${Kokkos_ROOT:-$Kokkos_DIR} config
    config=$(find -L "$prefix" -maxdepth 5 -name KokkosConfig.cmake -print -quit 2>/dev/null) || true
    [[ -n $config ]] || fail "there is no KokkosConfig.cmake under '$prefix'; Kokkos_ROOT must name an installed Kokkos."
    kokkos_arguments=("-DKokkos_DIR=$(realpath "$(dirname "$config")")")
  elif [[ $preset == kokkos-kernels ]]; then
    from_debian_trilinos || fail "the preset '$preset' needs a Kokkos with Kokkos Kernels beside it: set Kokkos_ROOT."
    kokkos_arguments=("-DCMAKE_TOOLCHAIN_FILE=$debian_toolchain")
  elif kokkos_works; then
    say "using the Kokkos that CMake finds"
  elif [[ $preset == cuda* ]]; then
    fail "the preset '$preset' needs your own Kokkos with CUDA and OpenMP: set Kokkos_ROOT. To get one:
  spack install kokkos@4.7.01: +cuda +wrapper +openmp cuda_arch=90 cxxstd=20"
  elif [[ $preset == hip || $preset == sycl ]]; then
    fail "the preset '$preset' needs your own Kokkos with that backend: set Kokkos_ROOT, and CXX to its compiler."
  elif from_distribution; then
    say "using the distribution's Kokkos"
  elif from_newer_debian; then
    kokkos_arguments=("-DCMAKE_TOOLCHAIN_FILE=$debian_toolchain")
  elif from_conda_forge; then
    kokkos_arguments=("-DKokkos_ROOT=$deps/conda")
  else
    fail "found no Kokkos 4.7 or later. Install one and point Kokkos_ROOT at it:
  spack install kokkos@4.7: +openmp cxxstd=20 && export Kokkos_ROOT=\$(spack location -i kokkos)"
  fi
}
