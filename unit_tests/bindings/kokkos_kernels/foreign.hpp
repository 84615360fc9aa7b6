// The one type in which Kokkos Kernels' own algorithms are compiled for the tests, since each takes long.
#pragma once

#include "solve/systems.hpp"

#include <lacuna/kokkos_kernels.hpp>

#include <KokkosKernels_Handle.hpp>

namespace lacuna::test {

struct KokkosKernelsOracle : SolveTest<Csr<double, DefaultSpace, int, detail::WidestOffset<double, int>>> {
  using Exec = Kokkos::DefaultExecutionSpace;
  /// Trilinos's, if the build allows.
  using Size = std::conditional_t<sizeof(Offset) == sizeof(std::size_t), std::size_t, int>;
  using Foreign = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, Space>, void, Size>;
  using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<Size, int, double, Exec, Space, Space>;
};

}  // namespace lacuna::test
