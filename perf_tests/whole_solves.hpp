// The benchmarks system/MATRIX/IMPLEMENTATION, which go from a matrix to its solution as an application does, and
// time_step/MATRIX/IMPLEMENTATION, which time a refresh and a solve together.
#pragma once

#include "implementation.hpp"
#include "options.hpp"
#include "workload.hpp"

#include <lacuna/csr.hpp>

#include <memory>

namespace lacuna::perf {

/// Each solve starts from x = 0.
template <class Space>
struct LinearSystem {
  Csr<double, Space> A;
  Vector<double, Space> b;
  Vector<double, Space> x;
  Dense<double, Space> rigid_motions;  ///< It has no columns unless the body is elastic.
  double tolerance = 1e-8;
  bool is_symmetric = false;
  std::shared_ptr<std::int64_t> iterations = std::make_shared<std::int64_t>();  ///< Where a solve leaves its count.
};

/// Defined in hypre/, if the build found one for CUDA.
std::vector<Implementation<LinearSystem<DefaultSpace>>> hypre_solves();

template <class Space>
void register_whole_solves(const std::vector<Workload>& workloads, const Options& options, int& failures);

}  // namespace lacuna::perf
