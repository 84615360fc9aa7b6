#include "commands.hpp"
#include "compare.hpp"
#include "inputs.hpp"
#include "plan_report.hpp"
#include "vectors.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/spmv_plan.hpp>

#include <limits>
#include <vector>

namespace lacuna::cli {
namespace {

template <class Scalar, class Offset>
void check(const Csr<Scalar, HostSpace, std::int32_t, Offset>& A, Operation operation, Format format,
           const Vector<Scalar, HostSpace>& x, const Vector<Scalar, HostSpace>& y, double seconds, Report& report) {
  const bool transposed = operation != Operation::none;
  // Calls `add(i, term)` for each term of each element i of y.
  const auto for_each_term = [&](const auto& add) {
    for (std::int32_t row = 0; row < A.rows(); ++row) {
      for (Offset k = A.offsets()(row); k < A.offsets()(row + 1); ++k) {
        auto value = widen(A.values()(k));
        if constexpr (is_complex<Scalar>)
          value = operation == Operation::conjugate_transpose ? std::conj(value) : value;
        add(transposed ? A.columns()(k) : row, value * widen(x(transposed ? row : A.columns()(k))));
      }
    }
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
  const auto tolerance = [&](double terms, double magnitude) {
    const double roundings = (std::min(terms, longest_chain) + 4) * Limits::epsilon();
    return (roundings + terms * std::numeric_limits<double>::epsilon()) * magnitude + 4 * terms * Limits::denorm_min();
  };
  std::vector<double> terms(y.size());
  std::vector<double> magnitudes(y.size());
  for_each_term([&](std::int32_t i, const auto& term) {
    ++terms[i];
    magnitudes[i] += std::abs(term);
  });
  Comparison comparison;
  for (std::size_t i = 0; i < y.size(); ++i)
    comparison.add(widen(y(i)), reference[i], tolerance(terms[i], magnitudes[i]));
  report.add_check(comparison.passed(), comparison.max_error, seconds, reference_seconds);
}

template <class T>
Report multiply(const Arguments& arguments, Inputs& inputs) {
  using Scalar = typename T::Scalar;
  const typename T::Exec exec;
  Report report;
  const auto A = inputs.load_matrix<T>(exec, report);
  const bool transposed = arguments.plan.operation != Operation::none;
  const auto host_x = transposed ? inputs.x().read_or(Scalar(1), A.rows(), "rows and is transposed")
                                 : inputs.x().read_or(Scalar(1), A.cols(), "columns");
  const auto x = copy_to<typename T::Space>(exec, host_x);
  const auto y = copy_to<typename T::Space>(exec, filled(transposed ? A.cols() : A.rows(), Scalar(NAN)));

  const Kokkos::Timer timer;
  const SpmvPlan plan(exec, A, arguments.plan);
  const double setup_seconds = timer.seconds();
  const double seconds = median_seconds(
      exec, [] {}, [&] { plan.apply(exec, x, y); });

  const auto host_y = copy_to<HostSpace>(exec, y);
  const auto traffic = static_cast<double>(A.bytes() + (x.size() + y.size()) * sizeof(Scalar));
  describe_plan(plan.report(), "", report);
  report.add("setup_seconds", setup_seconds);
  report.add("seconds", seconds);
  report.add("gigabytes_per_second", traffic / seconds / 1e9);
  report.add("y_norm", two_norm(host_y));
  if (arguments.check)
    check(copy_to<HostSpace>(exec, A), arguments.plan.operation, plan.report().format, host_x, host_y, seconds, report);
  write_if_asked(host_y, arguments.output, report);
  return report;
}

}  // namespace

Report run_spmv(const Arguments& arguments) {
  Inputs inputs(arguments);
  return inputs.with_types([&](auto types) { return multiply<decltype(types)>(arguments, inputs); });
}

}  // namespace lacuna::cli
