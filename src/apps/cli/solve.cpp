// The command solve.
#include "commands.hpp"
#include "host_csr.hpp"
#include "sequential_solve.hpp"
#include "systems.hpp"

#include <lacuna/nodes.hpp>
#include <lacuna/solver.hpp>

#include <limits>

namespace lacuna::apps {
namespace {

/// In the words of the command line.
std::string why_stopped(const SolverReport& solver, const SolveResult& result) {
  if (result.status == SolveStatus::iteration_limit)
    return "reached --max-iterations after " + std::to_string(result.iterations) + " iterations";
  if (result.status == SolveStatus::breakdown && solver.method == KrylovMethod::minres)
    return to_string(result) + ", so the preconditioner is not definite";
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
  if (!solver.advice.empty()) report.add("what_to_try", solver.advice);
  report.add("config", Report::Tree{solver.config.to_json()});
  if (solver.multigrid) {
    for (int depth = 0; const MultigridLevel& level : solver.multigrid->levels) {
      const std::string prefix = "multigrid.levels." + std::to_string(depth++);
      report.add(prefix + ".rows", level.rows);
      report.add(prefix + ".nnz", level.nnz);
    }
    report.add("multigrid.coarsening", std::string(to_string(solver.multigrid->coarsening)));
    report.add("multigrid.unknowns_per_node", std::int64_t{solver.multigrid->unknowns_per_node});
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
                         why_stopped(solver, result) +
                         (solver.advice.empty() ? "" : ". What to try: " + solver.advice));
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

/// A file of one row or one column is a vector, which stands for each of `count` columns.
template <class System, class Input>
auto read_side(const System& system, Input& input, typename System::Scalar each, std::size_t count) {
  using Columns = Dense<typename System::Scalar, HostSpace>;
  if (input.file && input.file->header().rows > 1 && input.file->header().cols > 1) return system.read_columns(input);
  const auto vector = system.read_or(input, each, system.rows);
  return system.rows.ranks().together([&] {
    const Columns columns("columns", vector.size(), count);
    for (std::size_t k = 0; k < count; ++k) Kokkos::deep_copy(column_of(columns, k), vector);
    return columns;
  });
}

template <class System>
auto read_fields(const System& system) {
  using Fields = Vector<std::int32_t, typename System::Space>;
  if (!system.inputs.fields.file) return Fields();
  const auto given = system.read_or(system.inputs.fields, {}, system.rows);
  return system.rows.ranks().together([&] {
    const Vector<std::int32_t, HostSpace> fields("fields", given.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
      const double field = Kokkos::real(given(i));
      if (!(field >= 0 && field <= INT32_MAX && field == std::trunc(field))) {
        throw ArgumentError(system.inputs.fields.name.value() + ": a field must be a whole number of at least 0, not " +
                            std::to_string(field));
      }
      fields(i) = static_cast<std::int32_t>(field);
    }
    return Fields(copy_to<typename System::Space>(system.exec, fields));
  });
}

/// The result that stands for all in the report: the first that has failed, or else the one that took longest.
std::size_t worst_of(const std::vector<SolveResult>& results) {
  const auto badness = [](const SolveResult& each) { return each.converged() ? each.iterations : INT64_MAX; };
  return std::ranges::max_element(results, {}, badness) - results.begin();
}

void describe_columns(const std::vector<SolveResult>& results, Report& report) {
  report.add("columns", Report::List{results.size()});
  for (int column = 0; const SolveResult& result : results) {
    const std::string prefix = "columns." + std::to_string(column++);
    report.add(prefix + ".status", std::string(to_string(result.status)));
    report.add(prefix + ".iterations", result.iterations);
    report.add(prefix + ".relative_residual", result.relative_residual);
    report.add(prefix + ".scaled_residual", result.scaled_residual);
  }
}

/// The report gets the check of the first column that fails it, or else of the last.
template <class System, class Columns>
void check_columns(const System& system, const Columns& b, const Columns& guess, const Columns& x,
                   const SolverReport& solver, const std::vector<SolveResult>& results, Report& report) {
  const auto A = system.gather_matrix();
  const Ranks& ranks = system.rows.ranks();
  const Report unchecked = report;
  for (std::size_t k = 0; k < results.size() && everywhere(ranks, !report.check_failed()); ++k) {
    const auto whole = [&](const Columns& parts) { return system.gather(column_of(parts, k), system.rows); };
    const auto whole_b = whole(b);
    const auto whole_guess = whole(guess);
    const auto whole_x = whole(x);
    ranks.together([&] {
      if (ranks.rank() == 0) check_solution(A, whole_b, whole_guess, whole_x, solver, results[k], report = unchecked);
    });
  }
}

/// Several pass through rank 0.
template <class System, class Columns>
void write_columns(const System& system, const Columns& x, Report& report) {
  const auto& path = system.inputs.arguments.output;
  if (x.extent(1) == 1 || !path) return write_if_asked(system, column_of(x, 0), system.rows, report);
  const Ranks& ranks = system.rows.ranks();
  const Columns whole =
      ranks.together([&] { return Columns("x", ranks.rank() == 0 ? system.rows.global_size() : 0, x.extent(1)); });
  for (std::size_t k = 0; k < x.extent(1); ++k) {
    const auto column = system.gather(column_of(x, k), system.rows);
    if (ranks.rank() == 0) Kokkos::deep_copy(column_of(whole, k), column);
  }
  ranks.together([&] {
    if (ranks.rank() == 0) write_dense(HostExec(), whole, *path);
  });
  report.add("output", *path);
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
  const auto host_b = read_side(system, system.inputs.b, 1, 1);
  if (system.inputs.b.name && !arguments.b) report.add("b", std::string("the vector that follows the matrix"));
  const std::size_t count = host_b.extent(1);
  const auto guess = read_side(system, system.inputs.x, 0, count);
  if (guess.extent(1) != count) {
    throw ShapeError("solve: x has " + std::to_string(guess.extent(1)) + " columns, but b has " +
                     std::to_string(count));
  }
  const auto copied = [&]<class To>(To, const auto& columns) {
    return ranks.together([&] {
      const Dense<Scalar, To> copy("columns", columns.extent(0), columns.extent(1));
      Kokkos::deep_copy(copy, columns);
      return copy;
    });
  };
  const auto null_space = copied(Space(), system.read_columns(system.inputs.null_space));
  const int unknowns = system.inputs.unknowns_per_point(rows.global_size());
  const bool ignores_coordinates =
      system.inputs.coordinates.name && unknowns == 1 && !arguments.config.get("preconditioner.unknowns_per_node");
  if (const int found = ignores_coordinates ? unknowns_per_node(exec, system.A) : 1; found > 1) {
    throw ShapeError(*system.inputs.coordinates.name +
                     ": there is a row for each unknown, but the matrix has nodes of " + std::to_string(found) +
                     " unknowns; give a row for each node");
  }
  const auto near_null =
      copied(Space(), unknowns > 1 ? system.read_motions(unknowns) : system.read_columns(system.inputs.near_null));
  const auto fields = read_fields(system);
  const auto b = copied(Space(), host_b);
  const auto x = copied(Space(), guess);

  Progress progress;
  const auto monitor = [&](const SolveProgress& now) { progress.solving(now.iteration, now.relative_residual); };
  Solver<Scalar, Space> solver(exec, system.A, arguments.config,
                               {near_null, true, monitor, arguments.transfer, fields});
  if (arguments.null_space) solver.set_null_space(exec, null_space);
  const std::vector<SolveResult> results =
      count > 1
          ? solver.solve(exec, b, x)
          : std::vector{solver.solve(exec, Kokkos::subview(b, Kokkos::ALL, 0), Kokkos::subview(x, Kokkos::ALL, 0))};
  progress.clear();
  const auto solution = copied(HostSpace(), x);
  describe_solve(solver.report(), results[worst_of(results)], report);
  if (count > 1) describe_columns(results, report);
  report.add("x_norm", two_norm(ranks, Vector<Scalar, HostSpace>(solution.data(), solution.size())));
  if (arguments.check) check_columns(system, host_b, guess, solution, solver.report(), results, report);
  write_columns(system, solution, report);
}

}  // namespace

Report run_solve(const Arguments& arguments, const Session& session) {
  return with_system(arguments, session,
                     [&](const auto& system, Report& report) { solve_system(arguments, system, report); });
}

}  // namespace lacuna::apps
