// The commands symgs and trsv.
#include "commands.hpp"
#include "sequential_sweeps.hpp"
#include "whole_system.hpp"

#include <lacuna/gauss_seidel.hpp>
#include <lacuna/triangular_solve.hpp>

namespace lacuna::apps {
namespace {

template <class PlanReport>
void describe_schedule(const PlanReport& plan, double setup_seconds, Report& report) {
  report.add("variant", std::string(to_string(plan.variant)));
  report.add("reason", plan.reason);
  report.add("extra_bytes", plan.extra_bytes);
  report.add("setup_seconds", setup_seconds);
}

void describe_levels(const std::string& prefix, const LevelReport& levels, Report& report) {
  report.add(prefix + "levels", levels.levels);
  report.add(prefix + "parallelism", levels.parallelism);
}

/// Times `work(b, x)` from the guess, and reports on x. `reference()` is called only for --check, or if x
/// is not finite.
template <class T, class HostVector, class Work, class Reference>
void run(const WholeSystem<T>& system, const HostVector& host_b, const HostVector& guess, const Work& work,
         const Reference& reference, Report& report) {
  const Arguments& arguments = system.inputs.arguments;
  const auto x = copy_to<typename T::Space>(system.exec, guess);
  const auto b = arguments.in_place ? x : copy_to<typename T::Space>(system.exec, host_b);
  const double seconds = median_seconds(
      system.exec, [&] { Kokkos::deep_copy(x, guess); }, [&] { work(b, x); });
  const auto result = copy_to<HostSpace>(system.exec, x);
  report.add("seconds", seconds);
  report.add("x_norm", two_norm(system.rows.ranks(), result));
  if (!all_finite(result) && reference().has_finite_input()) report.set_overflowed();
  if (arguments.check) reference().check(result, seconds, report);
  write_if_asked(system, result, system.rows, report);
}

template <class T>
void sweep(const Arguments& arguments, const WholeSystem<T>& system, Report& report) {
  using Scalar = typename T::Scalar;
  const auto b = system.read_or(system.inputs.b, Scalar(1), system.rows);
  const bool from_zero = !arguments.x && !arguments.in_place;
  const auto guess = arguments.in_place && !arguments.x ? b : system.read_or(system.inputs.x, Scalar(0), system.rows);

  const Kokkos::Timer timer;
  const GaussSeidel plan(system.exec, system.A, arguments.sweeps);
  describe_schedule(plan.report(), timer.seconds(), report);
  if (arguments.sweeps.order == Order::multicolor) {
    report.add("colors", plan.report().colors);
  } else {
    describe_levels("forward.", plan.report().forward, report);
    describe_levels("backward.", plan.report().backward, report);
  }
  report.add("sweeps", std::int64_t{arguments.sweeps.sweeps});
  const auto work = [&](const auto& right_side, const auto& x) {
    from_zero ? plan.apply(system.exec, right_side, x) : plan.sweep(system.exec, right_side, x);
  };
  const auto reference = [&] {
    return SequentialSweeps<Scalar, typename T::Offset>{system.gather_matrix(), b, guess, arguments.sweeps,
                                                        arguments.in_place};
  };
  run(system, b, guess, work, reference, report);
}

template <class T>
void solve_triangle(const Arguments& arguments, const WholeSystem<T>& system, Report& report) {
  using Scalar = typename T::Scalar;
  const TriangularOptions& options = arguments.triangular;
  const auto b = system.read_or(system.inputs.b, Scalar(1), system.rows);
  const auto poison = filled(system.A.rows(), Scalar(NAN));

  const Kokkos::Timer timer;
  const TriangularSolve plan(system.exec, system.A, options);
  describe_schedule(plan.report(), timer.seconds(), report);
  describe_levels("", {plan.report().levels, plan.report().parallelism}, report);
  const auto work = [&](const auto& right_side, const auto& x) { plan.apply(system.exec, right_side, x); };
  const auto reference = [&] {
    const bool forward = (options.triangle == Triangle::lower) == (options.operation == Operation::none);
    const GaussSeidelOptions one_pass{.direction = forward ? Direction::forward : Direction::backward};
    return SequentialSweeps<Scalar, typename T::Offset>{select_triangle(system.gather_matrix(), options), b,
                                                        filled(system.A.rows(), Scalar(0)), one_pass};
  };
  run(system, b, poison, work, reference, report);
}

}  // namespace

Report run_symgs(const Arguments& arguments) {
  return run_on<WholeSystem>(WholeInputs(arguments),
                             [&](const auto& system, Report& report) { sweep(arguments, system, report); });
}

Report run_trsv(const Arguments& arguments) {
  return run_on<WholeSystem>(WholeInputs(arguments),
                             [&](const auto& system, Report& report) { solve_triangle(arguments, system, report); });
}

}  // namespace lacuna::apps
