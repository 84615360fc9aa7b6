#include "commands.hpp"
#include "compare.hpp"
#include "host_csr.hpp"
#include "plan_report.hpp"
#include "systems.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/spmv_plan.hpp>

#include <limits>
#include <vector>

namespace lacuna::apps {
namespace {

template <class Scalar, class Offset>
void check(const HostCsr<Scalar, Offset>& A, Operation operation, Format format, const Vector<Scalar, HostSpace>& x,
           const Vector<Scalar, HostSpace>& y, double seconds, Report& report) {
  const bool transposed = operation != Operation::none;
  // Calls `add(i, term)` for each term of each element i of y.
  const auto for_each_term = [&](const auto& add) {
    visit_entries(A, [&](int row, int column, const Scalar& stored) {
      auto value = widen(stored);
      if constexpr (is_complex<Scalar>) value = operation == Operation::conjugate_transpose ? std::conj(value) : value;
      add(transposed ? column : row, value * widen(x(transposed ? row : column)));
    });
  };
  std::vector<decltype(widen(Scalar{}))> reference(y.size());
  const Kokkos::Timer timer;
  for_each_term([&](std::int32_t i, const auto& term) { reference[i] += term; });
  const double reference_seconds = timer.seconds();

  // The most that rounding and underflow can move the two sums. The reference adds a row's terms one after another, and
  // so do the padded formats. CSR sums long rows in pieces, and is held to that, or a long row in single precision
  // would pass whatever its sum.
  const double longest_chain = format == Format::csr || format == Format::short_csr ? 8192 : INFINITY;
  using Limits = std::numeric_limits<RealOf<Scalar>>;
  const auto tolerance = [&](double terms, long double magnitude) {
    const double roundings = (std::min(terms, longest_chain) + 4) * Limits::epsilon();
    return static_cast<double>((roundings + terms * std::numeric_limits<double>::epsilon()) * magnitude) +
           4 * terms * Limits::denorm_min();
  };
  std::vector<double> terms(y.size());
  std::vector<long double> magnitudes(y.size());
  for_each_term([&](std::int32_t i, const auto& term) {
    ++terms[i];
    magnitudes[i] += std::abs(term);
  });
  Comparison comparison;
  for (std::size_t i = 0; i < y.size(); ++i)
    comparison.add(widen(y(i)), reference[i], tolerance(terms[i], magnitudes[i]));
  report.add_check(comparison.passed(), comparison.max_error, seconds, reference_seconds);
}

template <class System>
void multiply(const Arguments& arguments, const System& system, Report& report) {
  using Scalar = typename System::Scalar;
  using Space = typename System::Space;
  const auto& exec = system.exec;
  const Ranks& ranks = system.rows.ranks();
  const Operation operation = arguments.plan.operation;
  const bool transposed = operation != Operation::none;
  const Partition& of_x = transposed ? system.rows : system.cols;
  const Partition& of_y = transposed ? system.cols : system.rows;
  const auto host_x =
      system.read_or(system.inputs.x, Scalar(1), of_x, transposed ? "rows and is transposed" : "columns");
  const auto x = ranks.together([&] { return copy_to<Space>(exec, host_x); });
  const auto y = ranks.together([&] { return copy_to<Space>(exec, filled(of_y.local_size(), Scalar(NAN))); });

  const Kokkos::Timer timer;
  const auto plan = system.plan(arguments.plan);
  const double setup_seconds = timer.seconds();
  const double seconds = median_seconds(
      exec, [] {}, [&] { plan.apply(exec, x, y); }, ranks);

  const auto host_y = ranks.together([&] { return copy_to<HostSpace>(exec, y); });
  const auto traffic = static_cast<double>(system.bytes() + (of_x.global_size() + of_y.global_size()) * sizeof(Scalar));
  describe_plan(plan.report(), "", report);
  system.describe_exchange(plan, report);
  report.add("setup_seconds", setup_seconds);
  report.add("seconds", seconds);
  report.add("csr_gigabytes_per_second", traffic / seconds / 1e9);
  report.add("y_norm", two_norm(ranks, host_y));
  if (!everywhere(ranks, all_finite(host_y)) && everywhere(ranks, all_finite(host_x)) && system.is_finite()) {
    report.set_overflowed();
  }
  if (arguments.check) {
    const auto whole_x = system.gather(host_x, of_x);
    const auto whole_y = system.gather(host_y, of_y);
    const auto A = system.gather_matrix();
    ranks.together([&] {
      if (ranks.rank() == 0) check(A, operation, plan.report().format, whole_x, whole_y, seconds, report);
    });
  }
  write_if_asked(system, host_y, of_y, report);
}

}  // namespace

Report run_spmv(const Arguments& arguments, const Session& session) {
  return with_system(arguments, session, [&](auto& system, Report& report) { multiply(arguments, system, report); });
}

}  // namespace lacuna::apps
