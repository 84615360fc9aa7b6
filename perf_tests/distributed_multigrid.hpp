// CG with multigrid over ranks, from x = 0 with b = 1, and what each level of its hierarchy exchanges.
#pragma once

#include "distributed_case.hpp"
#include "peak_bytes.hpp"

#include <lacuna/solver.hpp>

#include <array>
#include <numeric>

namespace lacuna::perf {

/// The median of three, each that of the slowest rank. `reset` runs before each call, outside the timing.
template <class Reset, class Work>
double median_microseconds(const distributed::Communicator& comm, const Reset& reset, const Work& work) {
  std::array<double, 3> times{};
  for (double& time : times) {
    reset();
    MPI_Barrier(comm.get());
    const Kokkos::Timer timer;
    work();
    Kokkos::fence();
    time = 1e6 * comm.max(timer.seconds());
  }
  std::ranges::sort(times);
  return times[1];
}

inline benchmark::UserCounters level_counters(const MultigridReport& report) {
  benchmark::UserCounters counters = {{"operator_complexity", report.operator_complexity}};
  for (int depth = 0; const MultigridLevel& level : report.levels) {
    const std::string prefix = "level" + std::to_string(depth++) + '_';
    counters[prefix + "rows"] = static_cast<double>(level.rows);
    counters[prefix + "ranks"] = level.ranks;
    counters[prefix + "neighbors"] = level.neighbors;
    counters[prefix + "bytes"] = static_cast<double>(level.sent_bytes);
    counters[prefix + "prolongator_neighbors"] = level.prolongator_neighbors;
    counters[prefix + "prolongator_bytes"] = static_cast<double>(level.prolongator_sent_bytes);
  }
  return counters;
}

/// Without `coupled`, each rank solves with its local block, and the counters are those of the busiest.
template <class Space>
DistributedRun multigrid_run(const DistributedCase<Space>& loaded, bool coupled) {
  const ExecutionSpaceOf<Space> exec;
  const auto& A = loaded.matrix();
  const distributed::Communicator& comm = A.communicator();
  if (!loaded.is_symmetric()) throw Skipped("CG needs a symmetric matrix");
  const Config config = Config("cg").set("relative_tolerance", amg_tolerance).set("preconditioner", "multigrid");
  const auto solver = std::make_shared<std::optional<Solver<double, Space>>>();
  const auto build = [&] {
    try {
      if (coupled) solver->emplace(exec, A, config, SolverInputs<double, Space>{.transfer = loaded.transfer()});
      if (!coupled) comm.together([&] { solver->emplace(exec, A.local_block(), config); });
    } catch (const PivotError&) {
      throw Skipped("CG needs a full diagonal");
    }
  };
  const auto peak = static_cast<double>(peak_bytes(build));
  const double setup = median_microseconds(
      comm, [&] { solver->reset(); }, build);

  const auto vector = [&] { return comm.together([&] { return Vector<double, Space>("vector", A.local_rows()); }); };
  const Vector<double, Space> b = vector(), x = vector(), r = vector();
  Kokkos::deep_copy(b, 1);
  Kokkos::deep_copy(r, 1);
  const auto solve = [=] {
    Kokkos::deep_copy(exec, x, 0);
    return (*solver)->solve(exec, b, x);
  };
  const SolveResult result = solve();
  if (coupled) distributed::SpmvPlan(exec, A, {}, {.transfer = loaded.transfer()}).apply(exec, -1, x, 1, r);
  if (!coupled) comm.together([&] { SpmvPlan(exec, A.local_block()).apply(exec, -1, x, 1, r); });
  const auto left = copy_to<Kokkos::HostSpace>(exec, r);
  const double squares = std::inner_product(left.data(), left.data() + left.size(), left.data(), 0.0);
  const double residual = std::sqrt(coupled ? comm.sum(squares) / static_cast<double>(A.global_rows())
                                            : squares / std::max(A.local_rows(), 1));
  comm.together([&] {
    if (!(residual <= 1.01 * amg_tolerance)) throw std::runtime_error("the solve " + to_string(result));
  });

  benchmark::UserCounters counters = {
      {"setup_us", setup},
      {"solver_iterations", comm.max(loaded.is_busiest() ? static_cast<double>(result.iterations) : 0)}};
  if (!coupled) return {solve, counters};
  counters.merge(level_counters((*solver)->report().multigrid.value()));
  counters["matrix_bytes"] = comm.max(static_cast<double>(A.local_block().bytes() + A.ghost_block().bytes()));
  counters["extra_bytes"] = comm.max(peak);
  counters["update_us"] = median_microseconds(
      comm, [] {}, [&] { (*solver)->update_values(exec, A); });
  return {solve, counters};
}

}  // namespace lacuna::perf
