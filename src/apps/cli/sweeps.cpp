// The commands symgs and trsv.
#include "commands.hpp"
#include "inputs.hpp"
#include "sequential_sweeps.hpp"
#include "vectors.hpp"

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
template <class Exec, class Scalar, class Work, class Reference>
void run(const Exec& exec, const Arguments& arguments, const Vector<Scalar, HostSpace>& host_b,
         const Vector<Scalar, HostSpace>& guess, const Work& work, const Reference& reference, Report& report) {
  const auto x = copy_to<MemorySpaceOf<Exec>>(exec, guess);
  const auto b = arguments.in_place ? x : copy_to<MemorySpaceOf<Exec>>(exec, host_b);
  const double seconds = median_seconds(
      exec, [&] { Kokkos::deep_copy(x, guess); }, [&] { work(b, x); });
  const auto result = copy_to<HostSpace>(exec, x);
  report.add("seconds", seconds);
  report.add("x_norm", two_norm(result));
  if (!all_finite(result) && reference().has_finite_input()) report.set_overflowed();
  if (arguments.check) reference().check(result, seconds, report);
  if (!report.overflowed()) write_if_asked(result, arguments.output, report);
}

template <class T>
Report sweep(const Arguments& arguments, Inputs& inputs) {
  using Scalar = typename T::Scalar;
  const typename T::Exec exec;
  Report report;
  const auto A = inputs.load_matrix<T>(exec, report);
  const auto b = inputs.b().read_or(Scalar(1), A.rows(), "rows");
  const bool from_zero = !arguments.x && !arguments.in_place;
  const auto guess = arguments.in_place && !arguments.x ? b : inputs.x().read_or(Scalar(0), A.rows(), "rows");

  const Kokkos::Timer timer;
  const GaussSeidel plan(exec, A, arguments.sweeps);
  describe_schedule(plan.report(), timer.seconds(), report);
  if (arguments.sweeps.order == Order::multicolor) {
    report.add("colors", plan.report().colors);
  } else {
    describe_levels("forward.", plan.report().forward, report);
    describe_levels("backward.", plan.report().backward, report);
  }
  report.add("sweeps", std::int64_t{arguments.sweeps.sweeps});
  const auto work = [&](const auto& right_side, const auto& x) {
    from_zero ? plan.apply(exec, right_side, x) : plan.sweep(exec, right_side, x);
  };
  const auto reference = [&] {
    return SequentialSweeps<Scalar, typename T::Offset>{copy_to<HostSpace>(exec, A), b, guess, arguments.sweeps,
                                                        arguments.in_place};
  };
  run(exec, arguments, b, guess, work, reference, report);
  return report;
}

template <class T>
Report solve_triangle(const Arguments& arguments, Inputs& inputs) {
  using Scalar = typename T::Scalar;
  const typename T::Exec exec;
  const TriangularOptions& options = arguments.triangular;
  Report report;
  const auto A = inputs.load_matrix<T>(exec, report);
  const auto b = inputs.b().read_or(Scalar(1), A.rows(), "rows");
  const auto poison = filled(A.rows(), Scalar(NAN));

  const Kokkos::Timer timer;
  const TriangularSolve plan(exec, A, options);
  describe_schedule(plan.report(), timer.seconds(), report);
  describe_levels("", {plan.report().levels, plan.report().parallelism}, report);
  const auto work = [&](const auto& right_side, const auto& x) { plan.apply(exec, right_side, x); };
  const auto reference = [&] {
    const bool forward = (options.triangle == Triangle::lower) == (options.operation == Operation::none);
    const GaussSeidelOptions one_pass{.direction = forward ? Direction::forward : Direction::backward};
    return SequentialSweeps<Scalar, typename T::Offset>{select_triangle(copy_to<HostSpace>(exec, A), options), b,
                                                        filled(A.rows(), Scalar(0)), one_pass};
  };
  run(exec, arguments, b, poison, work, reference, report);
  return report;
}

}  // namespace

Report run_symgs(const Arguments& arguments) {
  Inputs inputs(arguments);
  return inputs.with_types([&](auto types) { return sweep<decltype(types)>(arguments, inputs); });
}

Report run_trsv(const Arguments& arguments) {
  Inputs inputs(arguments);
  return inputs.with_types([&](auto types) { return solve_triangle<decltype(types)>(arguments, inputs); });
}

}  // namespace lacuna::apps
