// An unofficial run of the HPCG problem on the public API.
#include "apps/common/report.hpp"
#include "apps/common/session.hpp"
#include "arguments.hpp"
#include "v_cycle.hpp"

#include <lacuna/error.hpp>
#include <lacuna/krylov.hpp>

#include <iostream>

namespace lacuna::hpcg {
namespace {

template <class Domain>
apps::Report solve(const Arguments& arguments, const Domain& domain, const Box& box) {
  using Values = Vector<double, typename Domain::Space>;
  const auto& exec = domain.exec;
  const Grid grid = box.whole();
  const auto A = domain.matrix({box});

  // The benchmark reports the residual that CG carries along, which unlike the true one keeps falling.
  double scaled_residual = 1;
  Kokkos::Timer timer;
  const auto plan = domain.plan(A);
  const VCycle cycle(domain, box, A, arguments.order);
  Cg cg(exec, plan, cycle, {.max_iterations = 1});
  const double setup_seconds = timer.seconds();

  const auto x = domain.ranks.together([&] { return Values("lacuna::hpcg::x", plan.rows()); });
  const auto b = domain.ranks.together([&] { return Values("lacuna::hpcg::b", plan.rows()); });
  Kokkos::deep_copy(x, 1.0);
  plan.apply(exec, x, b);
  // One iteration loads every kernel before the clock starts.
  Kokkos::deep_copy(x, 0.0);
  cg.solve(exec, b, x);
  Kokkos::deep_copy(x, 0.0);

  cg.set_options({.relative_tolerance = arguments.match.value_or(0),
                  .max_iterations = arguments.match ? 20 * iterations : iterations,
                  .monitor = [&](const SolveProgress& now) { scaled_residual = now.relative_residual; }});
  timer.reset();
  const SolveResult result = cg.solve(exec, b, x);
  const double seconds = domain.ranks.max(timer.seconds());
  // A run that ends early is not credited with iterations that it never made.
  const double share = std::min(1.0, static_cast<double>(result.iterations) / iterations);

  apps::Report report;
  report.add("nx", std::int64_t{grid.x});
  report.add("ny", std::int64_t{grid.y});
  report.add("nz", std::int64_t{grid.z});
  report.add("rows", grid.points());
  report.add("nnz", grid.entries());
  report.add("ranks", box.ranks.points());
  report.add("backend", std::string(exec.name()));
  report.add("order", std::string(to_string(arguments.order)));
  report.add("iterations", result.iterations);
  report.add("scaled_residual", scaled_residual);
  report.add("true_scaled_residual", result.relative_residual);
  report.add("setup_seconds", setup_seconds);
  report.add("seconds", seconds);
  report.add("gflops", share * counted_flops(grid) / seconds / 1e9);
  if (arguments.match && !result.converged()) report.set_unconverged("the residual of --match was not reached");
  return report;
}

template <class Space, class Offset>
apps::Report solve_with(const Arguments& arguments, const apps::Session& session) {
  const Box box = box_of(arguments.grid, session.rank, session.ranks);
#ifdef LACUNA_ENABLE_MPI
  if (session.world) return solve(arguments, SeveralProcesses<Space, Offset>{*session.world}, box);
#endif
  return solve(arguments, OneProcess<Space, Offset>(), box);
}

template <class Space>
apps::Report solve_in(const Arguments& arguments, const apps::Session& session) {
  if constexpr (is_compiled<double, int, std::int32_t>) {
    const std::int64_t entries = session.ranks == 1 ? arguments.grid.entries() : 27 * arguments.grid.points();
    if (entries <= INT32_MAX) return solve_with<Space, std::int32_t>(arguments, session);
  }
  if constexpr (is_compiled<double, int, std::int64_t>) {
    return solve_with<Space, std::int64_t>(arguments, session);
  } else {
    throw OverflowError("this grid needs double:64 in LACUNA_TYPES");
  }
}

int run(int argc, char** argv, const apps::Session& session) {
  const auto arguments = parse_arguments(argc, argv);
  if (!arguments) return 0;
  session.start_kokkos();
  auto report = arguments->on_host ? solve_in<Kokkos::HostSpace>(*arguments, session)
                                   : solve_in<DefaultSpace>(*arguments, session);
  if (const auto warning = session.crowding()) report.add_list("warnings", {*warning});
  if (!(std::cout << report.to_json() << std::flush)) throw FileError("standard output: cannot write");
  if (report.unconverged().empty()) return 0;
  std::cerr << "lacuna_hpcg: " << report.unconverged() << '\n';
  return 3;
}

}  // namespace
}  // namespace lacuna::hpcg

int main(int argc, char** argv) {
  using namespace lacuna;
  return apps::run_program("lacuna_hpcg", [&](const apps::Session& session) { return hpcg::run(argc, argv, session); });
}
