// An unofficial run of the HPCG problem on the public API.
#include "../cli/report.hpp"
#include "arguments.hpp"
#include "v_cycle.hpp"

#include <lacuna/error.hpp>
#include <lacuna/krylov.hpp>

#include <iostream>

namespace lacuna::hpcg {
namespace {

template <class Space, class Offset>
cli::Report solve(const Arguments& arguments) {
  const ExecutionSpaceOf<Space> exec;
  const Grid grid = arguments.grid;
  const auto A = stencil_rows<Space, Offset>(exec, {grid, 1});

  // The benchmark reports the residual that CG carries along, which unlike the true one keeps falling.
  double scaled_residual = 1;
  Kokkos::Timer timer;
  const SpmvPlan plan(exec, A);
  const VCycle<Space, Offset> cycle(exec, grid, A, arguments.order);
  Cg cg(exec, plan, cycle, {.max_iterations = 1});
  const double setup_seconds = timer.seconds();

  const Vector<double, Space> x("lacuna::hpcg::x", A.rows());
  const Vector<double, Space> b("lacuna::hpcg::b", A.rows());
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
  const double seconds = timer.seconds();
  // A run that ends early is not credited with iterations that it never made.
  const double share = std::min(1.0, static_cast<double>(result.iterations) / iterations);

  cli::Report report;
  report.add("nx", std::int64_t{grid.x});
  report.add("ny", std::int64_t{grid.y});
  report.add("nz", std::int64_t{grid.z});
  report.add("rows", std::int64_t{A.rows()});
  report.add("nnz", std::int64_t{A.nnz()});
  report.add("backend", std::string(exec.name()));
  report.add("order", std::string(arguments.order == Order::natural ? "natural" : "multicolor"));
  report.add("iterations", result.iterations);
  report.add("scaled_residual", scaled_residual);
  report.add("true_scaled_residual", result.relative_residual);
  report.add("setup_seconds", setup_seconds);
  report.add("seconds", seconds);
  report.add("gflops", share * counted_flops(grid) / seconds / 1e9);
  if (arguments.match && !result.converged()) report.set_unconverged("the residual of --match was not reached");
  return report;
}

template <class Space>
cli::Report solve_in(const Arguments& arguments) {
  if constexpr (is_compiled<double, int, std::int32_t>) {
    if (arguments.grid.entries() <= INT32_MAX) return solve<Space, std::int32_t>(arguments);
  }
  if constexpr (is_compiled<double, int, std::int64_t>) {
    return solve<Space, std::int64_t>(arguments);
  } else {
    throw OverflowError("this grid needs double:64 in LACUNA_TYPES");
  }
}

int run(int argc, char** argv) {
  const auto arguments = parse_arguments(argc, argv);
  if (!arguments) return 0;
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  const auto report = arguments->on_host ? solve_in<Kokkos::HostSpace>(*arguments) : solve_in<DefaultSpace>(*arguments);
  if (!(std::cout << report.to_json() << std::flush)) throw FileError("standard output: cannot write");
  if (report.unconverged().empty()) return 0;
  std::cerr << "lacuna_hpcg: " << report.unconverged() << '\n';
  return 3;
}

}  // namespace
}  // namespace lacuna::hpcg

int main(int argc, char** argv) {
  try {
    return lacuna::hpcg::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "lacuna_hpcg: " << error.what() << '\n';
    return 2;
  }
}
