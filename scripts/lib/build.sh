# shellcheck shell=bash
# Configuring and building a preset, shared by the scripts beside this folder. docs/install.md lists the variables.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
deps=$root/.deps
preset=${LACUNA_PRESET:-openmp}
build_dir=$root/build/$preset
# nproc obeys the OpenMP variables, which are meant for the program.
jobs=${LACUNA_JOBS:-$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)}

say() { echo "lacuna: $*" >&2; }
fail() {
  say "$@"
  exit 2
}

# Waits for the lock on a file descriptor, where the system and the file system have locks.
take_turn() { flock "$1" 2>/dev/null || true; }

# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/kokkos.sh
source "$root/scripts/lib/kokkos.sh"
# shellcheck source=scripts/lib/python.sh
source "$root/scripts/lib/python.sh"

# Configures $build_dir, afresh if the Kokkos, the compiler, MPI, PETSc or the arguments differ from last time.
configure() {
  local stamp=$build_dir/configured-with extra wanted
  read -ra extra <<<"${LACUNA_CMAKE_ARGS:-}"
  ! has_python || extra=(-DLACUNA_ENABLE_PYTHON=ON "-DPython_EXECUTABLE=$python" "${extra[@]}")
  wanted="$root ${Kokkos_ROOT:-} ${Kokkos_DIR:-} ${KokkosKernels_ROOT:-} ${extra[*]} $*"
  wanted+=" ${PETSC_DIR:-} ${PETSC_ARCH:-} $(pkg-config --modversion PETSc 2>/dev/null || true)"
  wanted+=" ${CMAKE_PREFIX_PATH:-} ${CXX:-} $(command -v mpicxx || true) $(cat "$root"/CMake*Presets.json | cksum)"
  if [[ -f $stamp && -f $build_dir/build.ninja && $(head -n 1 "$stamp") == "$wanted" ]] &&
    [[ -e $(tail -n 1 "$stamp") ]]; then
    return
  fi

  grep -qs "\"$preset\"" "$root/CMakePresets.json" "$root/CMakeUserPresets.json" ||
    fail "LACUNA_PRESET is '$preset', which CMakePresets.json does not define."
  # All presets share the system's packages and .deps/.
  mkdir -p "$deps"
  {
    take_turn 8
    install_build_packages
    choose_kokkos
  } 8>"$deps/.lock"
  rm -f "$stamp"
  cmake -S "$root" --preset "$preset" --fresh "${kokkos_arguments[@]}" "${extra[@]}" "$@" ||
    fail "CMake could not configure the preset '$preset'; its reason is above."
  {
    echo "$wanted"
    sed -n 's/^Kokkos_DIR:[A-Z]*=//p' "$build_dir/CMakeCache.txt"
  } >"$stamp"
}

# Builds the target named, or everything. Scripts that run at once, as in a pipeline, take turns.
build() {
  local target=${1:-all}
  mkdir -p "$root/build"
  (
    take_turn 9
    configure -B "$build_dir"
    [[ $(cmake --build "$build_dir" --target "$target" -- -n) != *"no work to do"* ]] || exit 0
    cmake --build "$build_dir" --target "$target" --parallel "$jobs" ||
      fail "the build failed; the compiler's reason is above."
  ) 9>"$root/build/.lock-$preset"
}
