// The SpMV benchmarks, named spmv/MATRIX/IMPLEMENTATION.
#pragma once

#include "implementation.hpp"
#include "options.hpp"
#include "workload.hpp"

#include <lacuna/csr.hpp>

#include <vector>

namespace lacuna::perf {

template <class Scalar, class Space>
struct SpmvProblem {
  Csr<Scalar, Space> A;
  Vector<Scalar, Space> x;  ///< All the vectors, with no gaps.
  Vector<Scalar, Space> y;
  int vectors = 1;
  bool by_rows = false;

  /// Calls `use(x, y)` with Views of rank 2.
  template <class Use>
  auto with_matrices(const Use& use) const {
    using Rows = Kokkos::View<Scalar**, Kokkos::LayoutRight, Space>;
    using Columns = Dense<Scalar, Space>;
    if (by_rows) return use(Rows(x.data(), A.cols(), vectors), Rows(y.data(), A.rows(), vectors));
    return use(Columns(x.data(), A.cols(), vectors), Columns(y.data(), A.rows(), vectors));
  }
};

template <class Scalar, class Space>
using SpmvImplementation = Implementation<SpmvProblem<Scalar, Space>>;

/// Lacuna's own, and the peers, each defined in peers/ if the build found it.
template <class Scalar, class Space>
std::vector<SpmvImplementation<Scalar, Space>> lacuna_spmv(bool several);
template <class Scalar>
std::vector<SpmvImplementation<Scalar, DefaultSpace>> cusparse_spmv(bool several);
template <class Scalar>
std::vector<SpmvImplementation<Scalar, DefaultSpace>> cusparse_spmv_op();
template <class Scalar, class Space>
std::vector<SpmvImplementation<Scalar, Space>> kokkos_kernels_spmv(bool several);
std::vector<SpmvImplementation<double, Kokkos::HostSpace>> mkl_spmv();

template <class Scalar, class Space>
void register_spmv(const std::vector<Workload>& workloads, const Options& options, int& failures);

}  // namespace lacuna::perf
