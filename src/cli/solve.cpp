// The command solve.
#include "commands.hpp"
#include "host_csr.hpp"
#include "sequential_solve.hpp"
#include "solve_choice.hpp"
#include "systems.hpp"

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
      const std::string prefix = "multigrid.levels." + std::to_string(depth++);
      report.add(prefix + ".rows", level.rows);
      report.add(prefix + ".nnz", level.nnz);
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

/// Of this process's own block. Multigrid's own plan of that block goes to `product`.
template <class Exec, class Matrix, class Map>
Map make_preconditioner(const Exec& exec, const Matrix& A, const Arguments& arguments, Attempt& attempt, Map& product) {
  IncompleteOptions incomplete = arguments.solve.incomplete;
  if (attempt.choice.shifted) incomplete.shift = attempt.shift;
  switch (attempt.choice.preconditioner) {
    case Preconditioner::none: break;
    case Preconditioner::jacobi: return Jacobi(exec, A);
    case Preconditioner::sgs: return GaussSeidel(exec, A, arguments.sweeps);
    case Preconditioner::ilu0: return Ilu0(exec, A, incomplete);
    case Preconditioner::ic0: return Ic0(exec, A, incomplete);
    case Preconditioner::chebyshev: return Chebyshev(exec, A, arguments.solve.chebyshev);
    case Preconditioner::amg: {
      Multigrid multigrid(exec, A, arguments.solve.multigrid);
      attempt.hierarchy = multigrid.report();
      product = multigrid.matrix_operator();
      return multigrid;
    }
  }
  return {};
}

template <class Exec, class System>
auto make_solver(const Exec& exec, const System& system, const Arguments& arguments, const SolverOptions& options,
                 Attempt& attempt) {
  using Map = Operator<typename System::Scalar, MemorySpaceOf<Exec>>;
  if (attempt.choice.shifted)
    attempt.shift = system.max(system.together([&] { return tiny_shift(exec, system.block()); }));
  Map product;
  const Map M = system.together([&] { return make_preconditioner(exec, system.block(), arguments, attempt, product); });
  if (!product || !system.block_is_whole()) product = system.plan({});
  return KrylovSolver(exec, attempt.choice.method, product, M, options);
}

/// Leaves the solution in x, which holds the guess.
template <class Exec, class System, class Output>
Attempt attempt_solve(const Exec& exec, const System& system, const Output& b, const Output& x,
                      const Arguments& arguments, const SolveChoice& choice) {
  Attempt attempt{choice, arguments.solve.options};
  attempt.options.restart = restart_for(arguments.solve, system.size(Side::rows));
  Progress progress;
  SolverOptions options = attempt.options;
  options.monitor = [&](const SolveProgress& now) { progress.solving(now.iteration, now.relative_residual); };

  Kokkos::Timer timer;
  const auto solver = make_solver(exec, system, arguments, options, attempt);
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

template <class System>
void solve_system(const Arguments& arguments, System& system, Report& report) {
  using Scalar = typename System::Scalar;
  using Space = typename System::Types::Space;
  const ExecutionSpaceOf<Space> exec;
  if (system.size(Side::rows) != system.size(Side::columns)) {
    throw ShapeError("solve: the matrix is " + std::to_string(system.size(Side::rows)) + " x " +
                     std::to_string(system.size(Side::columns)) + " but must be square");
  }
  const auto host_b = system.read_b(Scalar(1));
  const auto guess = system.read_x(Scalar(0), Side::rows, "rows");
  const auto b = system.together([&] { return copy_to<Space>(exec, host_b); });
  const auto x = system.together([&] { return copy_to<Space>(exec, guess); });

  const bool open = !arguments.solve.method || !arguments.solve.preconditioner;
  const auto choices = choices_for(arguments.solve, open ? system.statistics() : MatrixStatistics());
  Attempt attempt{};
  std::string passed_over;
  for (const SolveChoice& choice : choices) {
    const bool last = &choice == &choices.back();
    std::string cause;
    try {
      attempt = attempt_solve(exec, system, b, x, arguments, choice);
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

  const auto solution = system.together([&] { return copy_to<HostSpace>(exec, x); });
  report.add("x_norm", system.norm(solution));
  if (arguments.check) {
    const auto whole_b = system.whole(host_b, Side::rows);
    const auto whole_guess = system.whole(guess, Side::rows);
    const auto whole_x = system.whole(solution, Side::rows);
    system.check_whole([&](const auto& A) { check_solution(A, whole_b, whole_guess, whole_x, attempt, report); });
  }
  system.write(solution, Side::rows, arguments.output, report);
}

}  // namespace

Report run_solve(const Arguments& arguments, const Session& session) {
  return with_system(arguments, session,
                     [&](auto& system, Report& report) { solve_system(arguments, system, report); });
}

}  // namespace lacuna::cli
