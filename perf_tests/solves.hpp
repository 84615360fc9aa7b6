// The benchmarks cg/MATRIX/IMPLEMENTATION, which run a fixed number of iterations of CG with Jacobi, and
// amg/MATRIX/IMPLEMENTATION, which solve by CG with multigrid, as amg_eight does for eight right-hand sides. With a
// configuration, solve/MATRIX/IMPLEMENTATION takes their place. All are in double precision, from x = 0, with b = 1.
#pragma once

#include "implementation.hpp"
#include "options.hpp"
#include "workload.hpp"

#include <lacuna/csr.hpp>

#include <memory>

namespace lacuna::perf {

inline constexpr int cg_iterations = 100;
inline constexpr double amg_tolerance = 1e-8;

template <class Space>
struct SolveProblem {
  Csr<double, Space> A;
  Vector<double, Space> b;
  Vector<double, Space> x;
  std::shared_ptr<std::int64_t> iterations;                               ///< Where a solve leaves its count.
  std::shared_ptr<double> claimed_residual = std::make_shared<double>();  ///< Of a configured solve.
};

/// Defined in peers/, if the build found it.
std::vector<Implementation<SolveProblem<DefaultSpace>>> cusparse_cg();

template <class Space>
void register_solves(const std::vector<Workload>& for_cg, const std::vector<Workload>& for_amg, const Options& options,
                     int& failures);

template <class Space>
void register_configured(const std::vector<Workload>& workloads, const Options& options, int& failures);

}  // namespace lacuna::perf
