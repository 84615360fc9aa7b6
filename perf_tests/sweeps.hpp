// The benchmarks trsv/MATRIX/IMPLEMENTATION, which solve with the lower triangle, and symgs/MATRIX/IMPLEMENTATION,
// which make one symmetric Gauss-Seidel sweep from a guess that is not zero.
#pragma once

#include "implementation.hpp"
#include "options.hpp"
#include "workload.hpp"

#include <lacuna/copy.hpp>

#include <algorithm>
#include <numeric>

namespace lacuna::perf {

/// The parts of A come ready, so a peer's set-up is not charged for them.
template <class Scalar, class Space>
struct SweepProblem {
  Csr<Scalar, Space> A;
  Csr<Scalar, Space> lower;
  Csr<Scalar, Space> upper;
  Csr<Scalar, Space> strictly_upper;
  Vector<Scalar, Space> diagonal;
  bool pattern_symmetric = false;
  Vector<Scalar, Space> b;
  Vector<Scalar, Space> x;
};

/// All but the vectors. Each row of A must have its diagonal entry.
template <class Space, class Scalar>
SweepProblem<Scalar, Space> split_at_diagonal(const Csr<Scalar, Kokkos::HostSpace>& A);

/// The order in which a multicolour plan takes the rows.
template <class Plan>
std::vector<int> rows_by_color(const Plan& plan) {
  const auto on_device = plan.colors();
  const auto colors = copy_to<Kokkos::HostSpace>(typename decltype(on_device)::execution_space(), on_device);
  std::vector<int> order(colors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [color = colors.data()](int row) { return color[row]; });
  return order;
}

template <class Scalar, class Space>
using SweepImplementations = std::vector<Implementation<SweepProblem<Scalar, Space>>>;

/// Lacuna's own, and the peers, each defined in peers/ if the build found it.
template <class Scalar, class Space>
SweepImplementations<Scalar, Space> lacuna_sweeps();
template <class Scalar>
SweepImplementations<Scalar, DefaultSpace> cusparse_sweeps();
template <class Scalar, class Space>
SweepImplementations<Scalar, Space> kokkos_kernels_sweeps();
SweepImplementations<double, Kokkos::HostSpace> mkl_sweeps();

template <class Scalar, class Space>
void register_sweeps(const std::vector<Workload>& workloads, const Options& options, int& failures);

}  // namespace lacuna::perf
