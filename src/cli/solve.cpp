// The command solve.
#include "commands.hpp"
#include "host_csr.hpp"
#include "inputs.hpp"
#include "sequential_solve.hpp"
#include "solve_choice.hpp"
#include "vectors.hpp"

#include <lacuna/chebyshev.hpp>
#include <lacuna/gauss_seidel.hpp>
#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/krylov.hpp>
#include <lacuna/multigrid.hpp>
#include <lacuna/spmv_plan.hpp>

#include <limits>

namespace lacuna::cli {
namespace {

struct Attempt {
  SolveChoice choice;
  SolverOptions options;
  std::optional<MultigridReport> hierarchy = {};
  double shift = 0;  ///< Unless it was asked for.
  SolveResult result = {};
  double setup_seconds = 0;
  double seconds = 0;
};

std::string name_of(Preconditioner kind) { return preconditioner_names.at(static_cast<std::size_t>(kind)); }

std::string name_of(const SolveChoice& choice) {
  return std::string(to_string(choice.method)) + " with " + name_of(choice.preconditioner);
}

std::string why_stopped(const Attempt& attempt) {
  const std::string when = " after " + std::to_string(attempt.result.iterations) + " iterations";
  if (attempt.result.status == SolveStatus::iteration_limit) return "reached --max-iterations" + when;
  if (attempt.result.status == SolveStatus::stagnated) return "stagnated" + when + ", above the tolerance";
  if (attempt.result.status == SolveStatus::not_finite) return "met an infinity or a NaN" + when;
  const bool cg = attempt.choice.method == KrylovMethod::cg;
  return "broke down" + when + (cg ? ", so the matrix or the preconditioner is not definite" : "");
}

void describe_attempt(const Attempt& attempt, Report& report) {
  report.add("solver", std::string(to_string(attempt.choice.method)));
  if (attempt.choice.method == KrylovMethod::gmres) report.add("restart", std::int64_t{attempt.options.restart});
  report.add("preconditioner", name_of(attempt.choice.preconditioner));
  if (attempt.choice.shifted) report.add("shift", attempt.shift);
  if (attempt.hierarchy) {
    for (int depth = 0; const MultigridLevel& level : attempt.hierarchy->levels) {
      report.add("multigrid.level_" + std::to_string(depth++),
                 std::to_string(level.rows) + " rows, " + std::to_string(level.nnz) + " entries");
    }
    report.add("multigrid.operator_complexity", attempt.hierarchy->operator_complexity);
  }
  report.add("setup_seconds", attempt.setup_seconds);
  report.add("seconds", attempt.seconds);
  report.add("status", std::string(to_string(attempt.result.status)));
  report.add("converged", attempt.result.converged());
  report.add("iterations", attempt.result.iterations);
  report.add("relative_residual", attempt.result.relative_residual);
  if (!attempt.result.converged())
    report.set_unconverged("not converged: " + name_of(attempt.choice) + ' ' + why_stopped(attempt));
}

template <class Exec, class Matrix>
double tiny_shift(const Exec& exec, const Matrix& A) {
  const auto values = copy_to<HostSpace>(exec, A.values());
  double largest = 0;
  for (std::size_t k = 0; k < values.size(); ++k) largest = std::max(largest, std::abs(widen(values(k))));
  const double shift = largest * std::pow(std::numeric_limits<RealOf<typename Matrix::scalar_type>>::epsilon(), 0.75);
  return std::isfinite(shift) ? shift : 0;
}

template <class T>
KrylovSolver<typename T::Scalar, typename T::Space> make_solver(const typename T::Exec& exec,
                                                                const typename T::Matrix& A, const Arguments& arguments,
                                                                const SolverOptions& options, Attempt& attempt) {
  Operator<typename T::Scalar, typename T::Space> M;
  IncompleteOptions incomplete = arguments.solve.incomplete;
  if (attempt.choice.shifted) incomplete.shift = attempt.shift = tiny_shift(exec, A);
  switch (attempt.choice.preconditioner) {
    case Preconditioner::none: break;
    case Preconditioner::jacobi: M = Jacobi(exec, A); break;
    case Preconditioner::sgs: M = GaussSeidel(exec, A, arguments.sweeps); break;
    case Preconditioner::ilu0: M = Ilu0(exec, A, incomplete); break;
    case Preconditioner::ic0: M = Ic0(exec, A, incomplete); break;
    case Preconditioner::chebyshev: M = Chebyshev(exec, A, arguments.solve.chebyshev); break;
    case Preconditioner::amg: {
      Multigrid multigrid(exec, A, arguments.solve.multigrid);
      attempt.hierarchy = multigrid.report();
      const auto product = multigrid.matrix_operator();
      return {exec, attempt.choice.method, product, std::move(multigrid), options};
    }
  }
  return {exec, attempt.choice.method, SpmvPlan(exec, A), M, options};
}

/// Leaves the solution in x, which holds the guess.
template <class T, class Output>
Attempt attempt_solve(const typename T::Exec& exec, const typename T::Matrix& A, const Output& b, const Output& x,
                      const Arguments& arguments, const SolveChoice& choice) {
  Attempt attempt{choice, arguments.solve.options};
  attempt.options.restart = restart_for(arguments.solve, A.rows());
  Progress progress;
  SolverOptions options = attempt.options;
  options.monitor = [&](const SolveProgress& now) { progress.solving(now.iteration, now.relative_residual); };

  Kokkos::Timer timer;
  const auto solver = make_solver<T>(exec, A, arguments, options, attempt);
  attempt.setup_seconds = timer.seconds();
  timer.reset();
  attempt.result = solver.solve(exec, b, x);
  attempt.seconds = timer.seconds();
  return attempt;
}

template <class View>
auto widen_all(const View& values) {
  std::vector<decltype(widen(values(0)))> wide(values.size());
  for (std::size_t i = 0; i < wide.size(); ++i) wide[i] = widen(values(i));
  return wide;
}

template <class Scalar, class Offset>
void check_solution(const HostCsr<Scalar, Offset>& A, const Vector<Scalar, HostSpace>& b,
                    const Vector<Scalar, HostSpace>& guess, const Vector<Scalar, HostSpace>& x, const Attempt& attempt,
                    Report& report) {
  const SequentialSystem<decltype(widen(Scalar()))> system{{A.offsets().data(), A.offsets().data() + A.rows() + 1},
                                                           {A.columns().data(), A.columns().data() + A.nnz()},
                                                           widen_all(A.values()),
                                                           widen_all(b)};
  system.check({attempt.choice.method, attempt.choice.preconditioner, attempt.options, attempt.result,
                attempt.setup_seconds + attempt.seconds, std::numeric_limits<RealOf<Scalar>>::epsilon(),
                std::numeric_limits<RealOf<Scalar>>::min()},
               widen_all(guess), widen_all(x), report);
}

template <class T>
Report solve_system(const Arguments& arguments, Inputs& inputs) {
  using Scalar = typename T::Scalar;
  const typename T::Exec exec;
  Report report;
  const auto A = inputs.load_matrix<T>(exec, report);
  if (A.rows() != A.cols()) {
    throw ShapeError("solve: the matrix is " + std::to_string(A.rows()) + " x " + std::to_string(A.cols()) +
                     " but must be square");
  }
  const auto host_b = inputs.b().read_or(Scalar(1), A.rows(), "rows");
  const auto guess = inputs.x().read_or(Scalar(0), A.rows(), "rows");
  const auto b = copy_to<typename T::Space>(exec, host_b);
  const auto x = copy_to<typename T::Space>(exec, guess);

  const bool open = !arguments.solve.method || !arguments.solve.preconditioner;
  const auto choices = choices_for(arguments.solve, open ? statistics(exec, A) : MatrixStatistics());
  Attempt attempt{};
  std::string passed_over;
  for (const SolveChoice& choice : choices) {
    const bool last = &choice == &choices.back();
    std::string cause;
    try {
      attempt = attempt_solve<T>(exec, A, b, x, arguments, choice);
      if (last || is_final(choice, attempt.result)) break;
      cause = why_stopped(attempt);
      Kokkos::deep_copy(x, guess);
    } catch (const PivotError& error) {
      if (last) throw;
      cause = error.what();
    }
    passed_over += (passed_over.empty() ? "" : ". ") + name_of(choice) + ": " + cause;
  }
  if (!passed_over.empty()) report.add("tried_first", passed_over);
  describe_attempt(attempt, report);

  const auto solution = copy_to<HostSpace>(exec, x);
  report.add("x_norm", two_norm(solution));
  if (arguments.check) check_solution(copy_to<HostSpace>(exec, A), host_b, guess, solution, attempt, report);
  write_if_asked(solution, arguments.output, report);
  return report;
}

}  // namespace

Report run_solve(const Arguments& arguments) {
  Inputs inputs(arguments);
  return inputs.with_types([&](auto types) { return solve_system<decltype(types)>(arguments, inputs); });
}

}  // namespace lacuna::cli
