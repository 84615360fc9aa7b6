#include "solves.hpp"

#include "bench.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/krylov.hpp>
#include <lacuna/multigrid.hpp>
#include <lacuna/read.hpp>
#include <lacuna/solver.hpp>
#include <lacuna/spmv_plan.hpp>
#include <lacuna/statistics.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace lacuna::perf {
namespace {

/// The reference, in plain loops on the host.
class PlainSystem {
 public:
  explicit PlainSystem(const Csr<double, Kokkos::HostSpace>& A) : A_(A) {}

  double relative_residual(const double* x) const {
    return std::sqrt(sum([&](int i) { return std::pow(1 - row_times(i, x), 2); }) / A_.rows());
  }

  /// That of textbook CG with Jacobi.
  double residual_after(int iterations) const {
    std::vector<double> x(A_.rows()), r(A_.rows(), 1), p(A_.rows()), q(A_.rows()), diagonal(A_.rows());
    double rho = sum([&](int i) {
      for (int k = A_.offsets()(i); k < A_.offsets()(i + 1); ++k)
        diagonal[i] += A_.columns()(k) == i ? A_.values()(k) : 0;
      return p[i] = 1 / diagonal[i];
    });
    for (int iteration = 0; iteration < iterations; ++iteration) {
      const double curvature = sum([&](int i) { return p[i] * (q[i] = row_times(i, p.data())); });
      if (!(curvature > 0) || !std::isfinite(curvature)) throw Skipped("CG ends early on this matrix");
      const double next = sum([&](int i) {
        x[i] += rho / curvature * p[i];
        r[i] -= rho / curvature * q[i];
        return r[i] * r[i] / diagonal[i];
      });
      sum([&](int i) { return p[i] = r[i] / diagonal[i] + next / rho * p[i]; });
      rho = next;
    }
    return relative_residual(x.data());
  }

 private:
  double row_times(int i, const double* x) const {
    double total = 0;
    for (int k = A_.offsets()(i); k < A_.offsets()(i + 1); ++k) total += A_.values()(k) * x[A_.columns()(k)];
    return total;
  }

  template <class Term>
  double sum(const Term& term) const {  // NOLINT(modernize-use-nodiscard): some terms only have effects.
    double total = 0;
    const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<int>> rows(0, A_.rows());
    Kokkos::parallel_reduce(
        "reference", rows, [&](int i, double& part) { part += term(i); }, total);
    return total;
  }

  Csr<double, Kokkos::HostSpace> A_;
};

template <class Space>
class SolveCase {
 public:
  SolveProblem<Space> problem;

  SolveCase(const Workload& workload, const Options& options) {
    const auto A = load<double, Space>(workload);
    const auto found = statistics(exec_, A);
    if (!options.config && (!found.symmetric || found.zeros_on_diagonal > 0)) {
      throw Skipped("CG needs a symmetric matrix with a full diagonal");
    }
    problem = {A, Vector<double, Space>("b", A.rows()), Vector<double, Space>("x", A.rows()),
               std::make_shared<std::int64_t>()};
    Kokkos::deep_copy(exec_, problem.b, 1);
    plain_.emplace(copy_to<Kokkos::HostSpace>(exec_, A));
  }

  void check(const std::string& kernel, const Prepared& prepared) const {
    // Rounding moves the residual of an ill-conditioned matrix a long way.
    if (kernel == "cg" && !cg_bound_) cg_bound_ = 10 * plain_->residual_after(cg_iterations) + 1e-13;
    prepared.apply();
    if (kernel == "cg" && *problem.iterations != cg_iterations) throw Skipped("CG ends early on this matrix");
    const double residual = plain_->relative_residual(copy_to<Kokkos::HostSpace>(exec_, problem.x).data());
    // A configured solve has its own tolerance, which it must say that it has met.
    const double bound = kernel == "cg"              ? *cg_bound_
                         : kernel.starts_with("amg") ? 1.01 * amg_tolerance
                                                     : 2 * *problem.claimed_residual + 1e-13;
    if (!(residual <= bound)) {
      throw std::runtime_error("the relative residual is " + std::to_string(residual));
    }
  }

  benchmark::UserCounters counters(const std::string&) const {
    return {{"nnz", problem.A.nnz()},
            {"matrix_bytes", static_cast<double>(problem.A.bytes())},
            {"solver_iterations", static_cast<double>(*problem.iterations)}};
  }

 private:
  ExecutionSpaceOf<Space> exec_;
  std::optional<PlainSystem> plain_;
  mutable std::optional<double> cg_bound_;
};

template <class Space>
Prepared prepare_cg(const SolveProblem<Space>& problem, const Operator<double, Space>& A,
                    const Operator<double, Space>& M, const SolverOptions& options) {
  const ExecutionSpaceOf<Space> exec;
  const auto cg = std::make_shared<Cg<double, Space>>(exec, A, M, options);
  const auto solve = [=] {
    Kokkos::deep_copy(exec, problem.x, 0);
    *problem.iterations = cg->solve(exec, problem.b, problem.x).iterations;
  };
  return {solve, 0, [=] { cg->update_values(exec, problem.A); }};
}

/// Eight right-hand sides in one solve, of which the first is the problem's and the others have pseudo-random elements.
template <class Space>
Prepared prepare_eight(const SolveProblem<Space>& problem, bool together) {
  constexpr int count = 8;
  const ExecutionSpaceOf<Space> exec;
  const Dense<double, Kokkos::HostSpace> given("b", problem.b.size(), count);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run solves the same systems.
  std::generate_n(given.data(), given.size(), [&] { return std::uniform_real_distribution(0.0, 2.0)(random); });
  const auto b = Kokkos::create_mirror_view_and_copy(Space(), given);
  const Dense<double, Space> x("x", problem.b.size(), count);
  const auto column = [](const auto& of, int k) { return Kokkos::subview(of, Kokkos::ALL, k); };
  Kokkos::deep_copy(column(b, 0), problem.b);
  const auto solver =
      std::make_shared<Solver<double, Space>>(exec, problem.A, Config().set("relative_tolerance", amg_tolerance));
  const auto solve = [=] {
    Kokkos::deep_copy(exec, x, 0);
    std::vector<SolveResult> results = together ? solver->solve(exec, b, x) : std::vector<SolveResult>();
    for (int k = 0; !together && k < count; ++k) results.push_back(solver->solve(exec, column(b, k), column(x, k)));
    if (!std::ranges::all_of(results, &SolveResult::converged)) throw std::runtime_error("a column has not converged");
    *problem.iterations = std::ranges::max(results, {}, &SolveResult::iterations).iterations;
    Kokkos::deep_copy(exec, problem.x, column(x, 0));
  };
  return {solve, 0, [=] { solver->update_values(exec, problem.A); }};
}

}  // namespace

template <class Space>
void register_solves(const std::vector<Workload>& for_cg, const std::vector<Workload>& for_amg, const Options& options,
                     int& failures) {
  using Problem = SolveProblem<Space>;
  using Implementations = std::vector<Implementation<Problem>>;
  const auto jacobi = [](bool fixed) {
    return [fixed](const Problem& problem) {
      return prepare_cg<Space>(problem, SpmvPlan<double, Space>({}, problem.A, {.fixed_values = fixed}),
                               Jacobi<double, Space>({}, problem.A),
                               {.relative_tolerance = 0, .max_iterations = cg_iterations});
    };
  };
  Implementations cg = {{"lacuna", jacobi(false), "cg"}, {"lacuna-fixed", jacobi(true), "cg"}};
#ifdef LACUNA_PEER_CUSPARSE
  if constexpr (std::is_same_v<Space, DefaultSpace>) {
    for (auto& peer : cusparse_cg()) cg.push_back(std::move(peer));
  }
#endif
  register_benchmarks<SolveCase<Space>>(for_cg, cg, options, failures);

  const auto multigrid = [](bool fixed) {
    return [fixed](const Problem& problem) {
      Multigrid<double, Space> M({}, problem.A, {.fixed_values = fixed});
      return prepare_cg<Space>(problem, M.matrix_operator(), M, {.relative_tolerance = amg_tolerance});
    };
  };
  const auto eight = [](bool together) {
    return [together](const Problem& problem) { return prepare_eight(problem, together); };
  };
  const Implementations amg = {{"lacuna", multigrid(false), "amg"},
                               {"lacuna-fixed", multigrid(true), "amg"},
                               {"lacuna", eight(true), "amg_eight"},
                               {"lacuna-one_by_one", eight(false), "amg_eight"}};
  register_benchmarks<SolveCase<Space>>(for_amg, amg, options, failures);
}

template <class Space>
void register_configured(const std::vector<Workload>& workloads, const Options& options, int& failures) {
  const ExecutionSpaceOf<Space> exec;
  const auto near_null =
      options.near_null.empty() ? Dense<double, Space>() : FileReader(options.near_null).read_dense<double>(exec);
  const auto configured = [=, config = options.config.value()](bool fixed) {
    return [=](const SolveProblem<Space>& problem) -> Prepared {
      const auto solver = std::make_shared<Solver<double, Space>>(exec, problem.A, config,
                                                                  SolverInputs<double, Space>{near_null, fixed});
      const auto solve = [=] {
        Kokkos::deep_copy(exec, problem.x, 0);
        const SolveResult result = solver->solve(exec, problem.b, problem.x);
        if (!result.converged()) throw std::runtime_error("the solve " + to_string(result));
        *problem.iterations = result.iterations;
        *problem.claimed_residual = result.relative_residual;
      };
      return {solve, 0, [=] { solver->update_values(exec, problem.A); },
              solver->config().type() + " with " + solver->report().preconditioner};
    };
  };
  const std::vector<Implementation<SolveProblem<Space>>> both = {{"lacuna", configured(false), "solve"},
                                                                 {"lacuna-fixed", configured(true), "solve"}};
  register_benchmarks<SolveCase<Space>>(workloads, both, options, failures);
}

#define INSTANTIATE(Scalar, Space)                                                                                 \
  template void register_configured<Space>(const std::vector<Workload>&, const Options&, int&);                    \
  template void register_solves<Space>(const std::vector<Workload>&, const std::vector<Workload>&, const Options&, \
                                       int&);
#define LACUNA_PERF_DOUBLE(APPLY, Space) APPLY(double, Space)
LACUNA_IN_EACH_SPACE(LACUNA_PERF_DOUBLE, INSTANTIATE)

}  // namespace lacuna::perf
