// The benchmarks spgemm/MATRIX/IMPLEMENTATION, which time C = A * B with its analysis, its allocation and its release,
// and spgemm_repeat/MATRIX/IMPLEMENTATION, which time the values alone.
#pragma once

#include "implementation.hpp"
#include "options.hpp"
#include "workload.hpp"

#include <lacuna/csr.hpp>

#include <memory>

namespace lacuna::perf {

/// B is A, or the transpose of an A that is not square.
template <class Scalar, class Space>
struct ProductProblem {
  Csr<Scalar, Space> A;
  Csr<Scalar, Space> B;
  /// Where an implementation leaves its latest result.
  std::shared_ptr<Csr<Scalar, Space>> C = std::make_shared<Csr<Scalar, Space>>();
};

/// Memory that is taken through Kokkos is measured, so `Prepared::extra_bytes` is to give only the rest.
template <class Scalar, class Space>
using ProductImplementations = std::vector<Implementation<ProductProblem<Scalar, Space>>>;

/// Lacuna's own, and the peers, each defined in peers/ if the build found it.
template <class Scalar, class Space>
ProductImplementations<Scalar, Space> lacuna_products();
template <class Scalar>
ProductImplementations<Scalar, DefaultSpace> cusparse_products();
template <class Scalar, class Space>
ProductImplementations<Scalar, Space> kokkos_kernels_products();
ProductImplementations<double, Kokkos::HostSpace> mkl_products();

template <class Scalar, class Space>
void register_products(const std::vector<Workload>& workloads, const Options& options, int& failures);

}  // namespace lacuna::perf
