// Instantiation for each memory space that the benchmarks can run in.
#pragma once

#include <lacuna/types.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define LACUNA_PERF_FOR_EACH_SPACE(APPLY) APPLY(Kokkos::HostSpace) APPLY(lacuna::DefaultSpace)
#else
#define LACUNA_PERF_FOR_EACH_SPACE(APPLY) APPLY(Kokkos::HostSpace)
#endif
