// The ways in which Lacuna's solves and sweeps are timed: the default plan, with and without the promise of fixed
// values, each variant pinned, and multicolour order.
#include "sweeps.hpp"

#include <lacuna/gauss_seidel.hpp>
#include <lacuna/triangular_solve.hpp>

#include <memory>

namespace lacuna::perf {
namespace {

template <class Plan, class Matrix, class Apply>
Prepared describe(const std::shared_ptr<Plan>& plan, const Matrix& A, const Apply& apply) {
  return {apply, plan->report().extra_bytes, [plan, A] { plan->update_values({}, A); },
          std::string(to_string(plan->report().variant))};
}

template <class Scalar, class Space>
Prepared prepare_solve(const SweepProblem<Scalar, Space>& problem, const TriangularOptions& options) {
  const ExecutionSpaceOf<Space> exec;
  const auto plan = std::make_shared<TriangularSolve<Scalar, Space>>(exec, problem.lower, options);
  return describe(plan, problem.lower, [=] { plan->apply(exec, problem.b, problem.x); });
}

template <class Scalar, class Space>
Prepared prepare_sweep(const SweepProblem<Scalar, Space>& problem, const GaussSeidelOptions& options) {
  const ExecutionSpaceOf<Space> exec;
  const auto plan = std::make_shared<GaussSeidel<Scalar, Space>>(exec, problem.A, options);
  Prepared prepared = describe(plan, problem.A, [=] { plan->sweep(exec, problem.b, problem.x); });
  if (options.order == Order::natural) return prepared;

  prepared.label = std::to_string(plan->report().colors) + " colours";
  prepared.row_order = [=] { return rows_by_color(*plan); };
  return prepared;
}

/// Eight copies of b in one call, of which the last is checked.
template <class Layout, class Scalar, class Space>
Prepared prepare_eight(const SweepProblem<Scalar, Space>& problem, const TriangularOptions& options) {
  constexpr int count = 8;
  const ExecutionSpaceOf<Space> exec;
  const auto plan = std::make_shared<TriangularSolve<Scalar, Space>>(exec, problem.lower, options);
  const Kokkos::View<Scalar**, Layout, Space> b("b", problem.b.size(), count);
  const Kokkos::View<Scalar**, Layout, Space> x("x", problem.b.size(), count);
  for (int k = 0; k < count; ++k) Kokkos::deep_copy(exec, Kokkos::subview(b, Kokkos::ALL, k), problem.b);
  Prepared prepared = describe(plan, problem.lower, [=] { plan->apply(exec, b, x); });
  prepared.apply_for_check = [=, solve = prepared.apply] {
    solve();
    Kokkos::deep_copy(exec, problem.x, Kokkos::subview(x, Kokkos::ALL, count - 1));
  };
  return prepared;
}

}  // namespace

template <class Scalar, class Space>
SweepImplementations<Scalar, Space> lacuna_sweeps() {
  using Problem = SweepProblem<Scalar, Space>;
  const auto sweep = [](const GaussSeidelOptions& options) {
    return [options](const Problem& problem) { return prepare_sweep(problem, options); };
  };
  const auto solve = [](const TriangularOptions& options) {
    return [options](const Problem& problem) { return prepare_solve(problem, options); };
  };
  SweepImplementations<Scalar, Space> all;
  // A GPU thread that walks rows alone would take minutes.
  const SweepVariant on_csr = std::is_same_v<Space, Kokkos::HostSpace> ? SweepVariant::row_blocks : SweepVariant::tiled;
  for (const SweepVariant variant :
       {SweepVariant::automatic, SweepVariant::polled, SweepVariant::pipelined, on_csr, SweepVariant::by_level}) {
    const std::string name =
        variant == SweepVariant::automatic ? "lacuna" : "lacuna-" + std::string(to_string(variant));
    all.push_back({name, solve({.variant = variant}), "trsv"});
    all.push_back({name, sweep({.variant = variant}), "symgs"});
  }
  all.push_back({"lacuna-fixed", solve({.fixed_values = true}), "trsv"});
  all.push_back({"lacuna-fixed", sweep({.fixed_values = true}), "symgs"});
  for (const auto& [name, variant] :
       {std::pair("lacuna", SweepVariant::automatic), {"lacuna-polled", SweepVariant::polled}}) {
    const TriangularOptions options{.variant = variant};
    all.push_back({name, [=](const Problem& on) { return prepare_eight<Kokkos::LayoutLeft>(on, options); },
                   "trsv_eight_columns"});
    all.push_back(
        {name, [=](const Problem& on) { return prepare_eight<Kokkos::LayoutRight>(on, options); }, "trsv_eight_rows"});
  }
  all.push_back({"lacuna-multicolor", sweep({.order = Order::multicolor}), "symgs"});
  all.push_back({"lacuna-multicolor-fixed", sweep({.order = Order::multicolor, .fixed_values = true}), "symgs"});
  return all;
}

#define INSTANTIATE(Scalar, Space) template SweepImplementations<Scalar, Space> lacuna_sweeps();
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
