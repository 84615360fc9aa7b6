#include "whole_solves.hpp"

#include "bench.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/read.hpp>
#include <lacuna/solver.hpp>
#include <lacuna/statistics.hpp>

#include <cmath>
#include <filesystem>

namespace lacuna::perf {
namespace {

using HostVector = Vector<double, Kokkos::HostSpace>;

/// The file that engineering.py writes beside NAME.mtx, or nothing.
std::string companion(const Workload& workload, const char* ending) {
  const auto path = std::filesystem::path(workload.source).replace_extension(ending);
  return !generator_of(workload.source) && std::filesystem::exists(path) ? path.string() : "";
}

/// Leaves b - A x in r, summed in extended precision, and returns its norm over that of b.
double find_residual(const Csr<double, Kokkos::HostSpace>& A, const HostVector& b, const HostVector& x,
                     const HostVector& r) {
  double of_r = 0;
  double of_b = 0;
  const auto add_row = [&](int i, double& r_squares, double& b_squares) {
    long double left = b(i);
    for (int k = A.offsets()(i); k < A.offsets()(i + 1); ++k)
      left -= static_cast<long double>(A.values()(k)) * x(A.columns()(k));
    r(i) = static_cast<double>(left);
    r_squares += r(i) * r(i);
    b_squares += b(i) * b(i);
  };
  using Rows = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<int>>;
  Kokkos::parallel_reduce("reference", Rows(0, A.rows()), add_row, of_r, of_b);
  return std::sqrt(of_r / of_b);
}

template <class Space>
class SystemCase {
 public:
  static constexpr bool warms_up = true;
  LinearSystem<Space> problem;

  SystemCase(const Workload& workload, const Options&) {
    const auto A = problem.A = load<double, Space>(workload);
    const auto found = statistics(exec_, A);
    if (A.rows() != A.cols() || found.zeros_on_diagonal > 0) throw Skipped("multigrid needs a full diagonal");
    problem.is_symmetric = found.symmetric;
    problem.b = Vector<double, Space>("b", A.rows());
    problem.x = Vector<double, Space>("x", A.rows());
    Kokkos::deep_copy(exec_, problem.b, 1);
    if (const std::string file = companion(workload, ".rhs.mtx"); !file.empty()) {
      const auto given = FileReader(file).read_dense<double>(exec_);
      if (given.extent(0) != problem.b.size() || given.extent(1) != 1)
        throw std::runtime_error(file + " is not one vector with the rows of the matrix");
      Kokkos::deep_copy(exec_, problem.b, Kokkos::subview(given, Kokkos::ALL, 0));
    }
    if (const std::string file = companion(workload, ".modes.mtx"); !file.empty())
      problem.rigid_motions = FileReader(file).read_dense<double>(exec_);
    if (const std::string file = companion(workload, ".tolerance.mtx"); !file.empty()) {
      const auto given = FileReader(file).read_dense<double>(Kokkos::DefaultHostExecutionSpace());
      if (given.size() != 1) throw std::runtime_error(file + " is not one number");
      problem.tolerance = given(0, 0);
    }
    host_matrix_ = copy_to<Kokkos::HostSpace>(exec_, A);
    host_b_ = copy_to<Kokkos::HostSpace>(exec_, problem.b);
    residual_ = HostVector("r", A.rows());
    refine();
  }

  void check(const std::string&, const Prepared& prepared) const {
    (prepared.apply_for_check ? prepared.apply_for_check : prepared.apply)();
    const HostVector x = copy_to<Kokkos::HostSpace>(exec_, problem.x);
    if (const double residual = find_residual(host_matrix_, host_b_, x, residual_);
        !(residual <= 1.1 * problem.tolerance))
      throw std::runtime_error("the residual is " + std::to_string(residual / problem.tolerance) +
                               " times the tolerance");
    double worst = 0;
    double largest = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      worst = std::max(worst, std::abs(x(i) - solution_(i)));
      largest = std::max(largest, std::abs(solution_(i)));
    }
    error_ = worst / largest;
  }

  benchmark::UserCounters counters(const std::string&) const {
    return {{"nnz", problem.A.nnz()},
            {"matrix_bytes", static_cast<double>(problem.A.bytes())},
            {"solver_iterations", static_cast<double>(*problem.iterations)},
            {"tolerance", problem.tolerance},
            {"error_in_x", error_}};
  }

 private:
  /// Iterative refinement, whose limit is set by the residual on the host and not by the solver.
  void refine() {
    solution_ = HostVector("solution", problem.A.rows());
    Solver<double, Space> solver(exec_, problem.A, Config().set("relative_tolerance", 1e-6), {problem.rigid_motions});
    for (int round = 0; round < 3; ++round) {
      find_residual(host_matrix_, host_b_, solution_, residual_);
      Kokkos::deep_copy(exec_, problem.x, 0);
      if (!solver.solve(exec_, copy_to<Space>(exec_, residual_), problem.x).converged() && round == 0)
        throw Skipped("the automatic choice does not solve this system");
      const HostVector change = copy_to<Kokkos::HostSpace>(exec_, problem.x);
      for (std::size_t i = 0; i < change.size(); ++i) solution_(i) += change(i);
    }
  }

  ExecutionSpaceOf<Space> exec_;
  Csr<double, Kokkos::HostSpace> host_matrix_;
  HostVector host_b_;
  HostVector residual_;
  HostVector solution_;
  mutable double error_ = 0;
};

template <class Space>
Prepared prepare_solver(const LinearSystem<Space>& system, Config config, bool refreshes) {
  const ExecutionSpaceOf<Space> exec;
  const auto solver =
      std::make_shared<Solver<double, Space>>(exec, system.A, config.set("relative_tolerance", system.tolerance),
                                              SolverInputs<double, Space>{system.rigid_motions});
  const auto refresh = [=] { solver->update_values(exec, system.A); };
  const auto solve = [=] {
    if (refreshes) refresh();
    Kokkos::deep_copy(exec, system.x, 0);
    const SolveResult result = solver->solve(exec, system.b, system.x);
    if (!result.converged()) throw std::runtime_error("the solve " + to_string(result));
    *system.iterations = result.iterations;
  };
  const auto& multigrid = solver->report().multigrid;
  return {solve, 0, refresh,
          solver->config().type() + (multigrid && multigrid->single_precision ? ", single" : ", double")};
}

}  // namespace

template <class Space>
void register_whole_solves(const std::vector<Workload>& workloads, const Options& options, int& failures) {
  const auto with = [](const Config& config, bool refreshes) {
    return [=](const LinearSystem<Space>& system) { return prepare_solver(system, config, refreshes); };
  };
  const Config in_double = Config().set("preconditioner", "multigrid").set("preconditioner.single_precision", false);
  std::vector<Implementation<LinearSystem<Space>>> all = {{"lacuna", with({}, false), "system"},
                                                          {"lacuna-double", with(in_double, false), "system"},
                                                          {"lacuna", with({}, true), "time_step"}};
#ifdef LACUNA_PEER_HYPRE
  if constexpr (std::is_same_v<Space, DefaultSpace>) {
    for (auto& peer : hypre_solves()) all.push_back(std::move(peer));
  }
#endif
  register_benchmarks<SystemCase<Space>>(workloads, all, options, failures);
}

#define INSTANTIATE(Space) \
  template void register_whole_solves<Space>(const std::vector<Workload>&, const Options&, int&);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
