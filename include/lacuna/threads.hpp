// Starting Kokkos with no more host threads than OpenMP grants.
#pragma once

#include <Kokkos_Core.hpp>

namespace lacuna::experimental {

/// Call it before `Kokkos::initialize(settings)`. It lowers the number of threads that `settings` or
/// `KOKKOS_NUM_THREADS` asks for to `OMP_THREAD_LIMIT`, and turns `OMP_DYNAMIC` off for the calling thread. Kokkos
/// cannot run with fewer threads than it asked for, so Lacuna's calls on the host would throw.
void fit_threads(Kokkos::InitializationSettings& settings);

}  // namespace lacuna::experimental
