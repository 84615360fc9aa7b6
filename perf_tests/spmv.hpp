// The SpMV benchmarks, named spmv/MATRIX/IMPLEMENTATION.
#pragma once

#include "workload.hpp"

#include <lacuna/csr.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace lacuna::perf {

template <class Space>
struct SpmvProblem {
  Csr<double, Space> A;
  Vector<double, Space> x;
  Vector<double, Space> y;
};

struct PreparedSpmv {
  /// Enqueues y = A x on the default instance. Empty if the implementation does not suit the matrix.
  std::function<void()> apply;
  std::int64_t extra_bytes = 0;  ///< Held beside the matrix, as far as the implementation tells.
};

template <class Space>
struct SpmvImplementation {
  std::string name;
  std::function<PreparedSpmv(const SpmvProblem<Space>&)> prepare;
};

/// The peers, each defined in peers/ if the build found it.
std::vector<SpmvImplementation<DefaultSpace>> cusparse_spmv();
template <class Space>
std::vector<SpmvImplementation<Space>> kokkos_kernels_spmv();

/// Registers every implementation on every workload. One that fails or gives a wrong result increments `failures`.
template <class Space>
void register_spmv(const std::vector<Workload>& workloads, int& failures);

}  // namespace lacuna::perf
