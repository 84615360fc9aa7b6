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

namespace lacuna::apps {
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
  switch (attempt.result.status) {
    case SolveStatus::iteration_limit: return "reached --max-iterations" + when;
    case SolveStatus::stagnated: return "stagnated" + when + ", above the tolerance";
    case SolveStatus::not_finite: return "met an infinity or a NaN" + when;
    case SolveStatus::diverged: return "diverged" + when;
    case SolveStatus::not_symmetric: return "found" + when + " that the matrix is not symmetric; use gmres or bicgstab";
    case SolveStatus::inconsistent:
      return "found" + when + " that the matrix is singular, and that the rest of b lies outside its range";
    default: break;
  }
  const bool cg = attempt.choice.method == KrylovMethod::cg;
  return "broke down" + when +
         (cg ? ", so the matrix or the preconditioner is not definite; a singular matrix may need --null-space" : "");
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
  report.add("scaled_residual", attempt.result.scaled_residual);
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

/// Elimination mostly fills the zeros on the diagonal, as it does those of Stokes flow. A shift could swamp such
/// pivots, whose units it does not know, so `options` has its way only if one of them stays zero.
template <class Exec, class Matrix>
auto ilu_with_filled_diagonal(const Exec& exec, const Matrix& A, const IncompleteOptions& options, double& shift) {
  using Scalar = typename Matrix::scalar_type;
  IncompleteOptions vanishing = options;
  vanishing.shift = std::numeric_limits<RealOf<Scalar>>::min();
  try {
    Ilu0 factors(exec, A, vanishing);
    bool filled = true;
    visit_entries(copy_to<HostSpace>(exec, factors.factors()), [&](int row, int column, const Scalar& value) {
      filled = filled && (row != column || std::abs(widen(value)) > vanishing.shift);
    });
    shift = filled ? 0 : options.shift;
    if (filled) return factors;
  } catch (const PivotError&) {
    shift = options.shift;
  }
  return Ilu0(exec, A, options);
}

/// Of this process's own block. Multigrid's own plan of that block goes to `product`.
template <class Exec, class Matrix, class Map>
Map make_preconditioner(const Exec& exec, const Matrix& A, const Arguments& arguments, Attempt& attempt, Map& product) {
  IncompleteOptions incomplete = arguments.solve.incomplete;
  if (attempt.choice.shifted) incomplete.shift = attempt.shift;
  GaussSeidelOptions sweeps = arguments.sweeps;
  ChebyshevOptions chebyshev = arguments.solve.chebyshev;
  MultigridOptions levels = arguments.solve.multigrid;
  sweeps.fixed_values = chebyshev.fixed_values = levels.fixed_values = true;
  switch (attempt.choice.preconditioner) {
    case Preconditioner::none: break;
    case Preconditioner::jacobi: return Jacobi(exec, A);
    case Preconditioner::sgs: return GaussSeidel(exec, A, sweeps);
    case Preconditioner::ilu0:
      if (attempt.choice.shifted) return ilu_with_filled_diagonal(exec, A, incomplete, attempt.shift);
      return Ilu0(exec, A, incomplete);
    case Preconditioner::ic0: return Ic0(exec, A, incomplete);
    case Preconditioner::chebyshev: return Chebyshev(exec, A, chebyshev);
    case Preconditioner::amg: {
      Multigrid multigrid(exec, A, levels);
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
  if (attempt.choice.shifted) attempt.shift = system.max(attempt.shift);
  if (!product || !system.block_is_whole()) product = system.plan({.fixed_values = true});
  return KrylovSolver(exec, attempt.choice.method, product, M, options);
}

template <class Scalar, class Space>
struct Problem {
  Vector<Scalar, Space> b;
  Vector<Scalar, HostSpace> guess;
  Dense<Scalar, Space> null_space;
};

/// Leaves the solution in x, which holds the guess.
template <class Exec, class System, class Scalar, class Space>
Attempt attempt_solve(const Exec& exec, const System& system, const Problem<Scalar, Space>& problem,
                      const Vector<Scalar, Space>& x, const Arguments& arguments, const SolveChoice& choice) {
  Attempt attempt{choice, arguments.solve.options};
  attempt.options.restart = restart_for(arguments.solve, system.size(Side::rows));
  Progress progress;
  SolverOptions options = attempt.options;
  options.monitor = [&](const SolveProgress& now) { progress.solving(now.iteration, now.relative_residual); };

  Kokkos::Timer timer;
  auto solver = make_solver(exec, system, arguments, options, attempt);
  if (arguments.null_space) solver.set_null_space(exec, problem.null_space);
  attempt.setup_seconds = timer.seconds();
  timer.reset();
  attempt.result = solver.solve(exec, problem.b, x);
  attempt.seconds = timer.seconds();
  return attempt;
}

/// Makes attempts until one is final, and returns the best with its x. The others go into the report.
template <class Exec, class System, class Scalar, class Space>
auto best_attempt(const Exec& exec, const System& system, const Problem<Scalar, Space>& problem,
                  const Arguments& arguments, Report& report) {
  const bool open = !arguments.solve.method || !arguments.solve.preconditioner;
  const auto choices = choices_for(arguments.solve, open ? system.statistics() : MatrixStatistics());
  Attempt best{};
  Vector<Scalar, HostSpace> best_x;
  std::optional<std::size_t> best_place;
  std::vector<std::string> causes;
  for (const SolveChoice& choice : choices) {
    try {
      const auto x = system.together([&] { return copy_to<Space>(exec, problem.guess); });
      const Attempt attempt = attempt_solve(exec, system, problem, x, arguments, choice);
      if (!best_place || attempt.result.converged() ||
          !(best.result.scaled_residual < attempt.result.scaled_residual)) {
        best = attempt;
        best_x = system.together([&] { return copy_to<HostSpace>(exec, x); });
        best_place = causes.size();
      }
      causes.push_back(name_of(choice) + ": " + why_stopped(attempt));
      if (is_final(choice, attempt.result)) break;
    } catch (const PivotError& error) {
      if (&choice == &choices.back() && !best_place) throw;
      causes.push_back(name_of(choice) + ": " + error.what());
    }
  }
  std::string before;
  std::string after;
  for (std::size_t k = 0; k < causes.size(); ++k) {
    std::string& text = k < best_place ? before : after;
    if (k != best_place) text += (text.empty() ? "" : ". ") + causes[k];
  }
  if (!before.empty()) report.add("tried_first", before);
  if (!after.empty()) report.add("tried_after", after);
  return std::pair(best, best_x);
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
  const auto null_space = system.read_null_space();
  const auto problem = system.together([&] {
    return Problem<Scalar, Space>{copy_to<Space>(exec, host_b), guess,
                                  Kokkos::create_mirror_view_and_copy(Space(), null_space)};
  });

  const auto best = best_attempt(exec, system, problem, arguments, report);
  const Attempt& attempt = best.first;
  const auto& solution = best.second;
  describe_attempt(attempt, report);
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

}  // namespace lacuna::apps
