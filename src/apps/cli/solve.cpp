// The command solve.
#include "commands.hpp"
#include "host_csr.hpp"
#include "sequential_solve.hpp"
#include "systems.hpp"

#include <lacuna/solver.hpp>

#include <limits>

namespace lacuna::apps {
namespace {

/// In the words of the command line.
std::string why_stopped(const SolverReport& solver, const SolveResult& result) {
  if (result.status == SolveStatus::iteration_limit)
    return "reached --max-iterations after " + std::to_string(result.iterations) + " iterations";
  if (result.status != SolveStatus::breakdown || solver.method != KrylovMethod::cg) return to_string(result);
  return to_string(result) +
         ", so the matrix or the preconditioner is not definite; a singular matrix may need --null-space";
}

void describe_solve(const SolverReport& solver, const SolveResult& result, Report& report) {
  for (const auto& [name, outcomes] :
       {std::pair("tried_first", solver.tried_first), {"tried_after", solver.tried_after}}) {
    std::string text;
    for (const std::string& outcome : outcomes) text += (text.empty() ? "" : ". ") + outcome;
    if (!text.empty()) report.add(name, text);
  }
  report.add("solver", solver.config.type());
  if (solver.method == KrylovMethod::gmres) report.add("restart", std::int64_t{solver.options.restart});
  report.add("preconditioner", solver.preconditioner);
  if (solver.shift) report.add("shift", *solver.shift);
  report.add("reason", solver.reason);
  report.add("config", Report::Tree{solver.config.to_json()});
  if (solver.multigrid) {
    for (int depth = 0; const MultigridLevel& level : solver.multigrid->levels) {
      const std::string prefix = "multigrid.levels." + std::to_string(depth++);
      report.add(prefix + ".rows", level.rows);
      report.add(prefix + ".nnz", level.nnz);
    }
    report.add("multigrid.operator_complexity", solver.multigrid->operator_complexity);
  }
  report.add("setup_seconds", solver.setup_seconds);
  report.add("seconds", solver.solve_seconds);
  report.add("status", std::string(to_string(result.status)));
  report.add("converged", result.converged());
  report.add("iterations", result.iterations);
  report.add("relative_residual", result.relative_residual);
  report.add("scaled_residual", result.scaled_residual);
  if (result.converged()) return;
  report.set_unconverged("not converged: " + solver.config.type() + " with " + solver.preconditioner + ' ' +
                         why_stopped(solver, result));
}

template <class View>
auto widen_all(const View& values) {
  std::vector<decltype(widen(values(0)))> wide(values.size());
  for (std::size_t i = 0; i < wide.size(); ++i) wide[i] = widen(values(i));
  return wide;
}

template <class Scalar, class Offset>
void check_solution(const HostCsr<Scalar, Offset>& A, const Vector<Scalar, HostSpace>& b,
                    const Vector<Scalar, HostSpace>& guess, const Vector<Scalar, HostSpace>& x,
                    const SolverReport& solver, const SolveResult& result, Report& report) {
  const SequentialSystem<decltype(widen(Scalar()))> system{{A.offsets().data(), A.offsets().data() + A.rows() + 1},
                                                           {A.columns().data(), A.columns().data() + A.nnz()},
                                                           widen_all(A.values()),
                                                           widen_all(b)};
  system.check(
      {solver.method, solver.preconditioner, solver.options, result, solver.setup_seconds + solver.solve_seconds,
       std::numeric_limits<RealOf<Scalar>>::epsilon(), std::numeric_limits<RealOf<Scalar>>::min()},
      widen_all(guess), widen_all(x), report);
}

template <class System>
void solve_system(const Arguments& arguments, const System& system, Report& report) {
  using Scalar = typename System::Scalar;
  using Space = typename System::Space;
  const auto& exec = system.exec;
  const Partition& rows = system.rows;
  const Ranks& ranks = rows.ranks();
  if (rows.global_size() != system.cols.global_size()) {
    throw ShapeError("solve: the matrix is " + std::to_string(rows.global_size()) + " x " +
                     std::to_string(system.cols.global_size()) + " but must be square");
  }
  const auto host_b = system.read_or(system.inputs.b, Scalar(1), rows);
  const auto guess = system.read_or(system.inputs.x, Scalar(0), rows);
  const auto on_device = [&](const auto& columns) {
    return ranks.together([&] { return Kokkos::create_mirror_view_and_copy(Space(), columns); });
  };
  const auto null_space = on_device(system.read_columns(system.inputs.null_space));
  const auto near_null = on_device(system.read_columns(system.inputs.near_null));
  const auto b = on_device(host_b);
  const auto x = ranks.together([&] { return copy_to<Space>(exec, guess); });

  Progress progress;
  const auto monitor = [&](const SolveProgress& now) { progress.solving(now.iteration, now.relative_residual); };
  Solver<Scalar, Space> solver(exec, system.A, arguments.config, {near_null, true, monitor, arguments.transfer});
  if (arguments.null_space) solver.set_null_space(exec, null_space);
  const SolveResult result = solver.solve(exec, b, x);
  progress.clear();
  const auto solution = ranks.together([&] { return copy_to<HostSpace>(exec, x); });
  describe_solve(solver.report(), result, report);
  report.add("x_norm", two_norm(ranks, solution));
  if (arguments.check) {
    const auto whole_b = system.gather(host_b, rows);
    const auto whole_guess = system.gather(guess, rows);
    const auto whole_x = system.gather(solution, rows);
    const auto A = system.gather_matrix();
    ranks.together([&] {
      if (ranks.rank() == 0) check_solution(A, whole_b, whole_guess, whole_x, solver.report(), result, report);
    });
  }
  write_if_asked(system, solution, rows, report);
}

}  // namespace

Report run_solve(const Arguments& arguments, const Session& session) {
  return with_system(arguments, session,
                     [&](const auto& system, Report& report) { solve_system(arguments, system, report); });
}

}  // namespace lacuna::apps
