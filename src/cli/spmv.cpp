#include "commands.hpp"
#include "compare.hpp"
#include "inputs.hpp"
#include "plan_report.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/spmv_plan.hpp>
#include <lacuna/write.hpp>

#include <array>
#include <limits>
#include <vector>

namespace lacuna::cli {
namespace {

using Kokkos::HostSpace;

template <class Exec, class Scalar>
Vector<Scalar, MemorySpaceOf<Exec>> filled(const Exec& exec, std::int64_t size, Scalar value) {
  std::vector<Scalar> elements(size, value);
  return copy_to<MemorySpaceOf<Exec>>(exec, Vector<Scalar, HostSpace>(elements.data(), size));
}

/// In extended precision, which keeps the squares from overflowing and the sum accurate.
template <class Scalar>
double two_norm(const Vector<Scalar, HostSpace>& y) {
  long double sum = 0;
  for (std::size_t i = 0; i < y.size(); ++i) sum += std::norm(std::complex<long double>(widen(y(i))));
  return static_cast<double>(std::sqrt(sum));
}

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
  report.add_check(comparison.passed, comparison.max_error, seconds, reference_seconds);
}

template <class T>
Report multiply(const Arguments& arguments, Inputs& inputs) {
  using Scalar = typename T::Scalar;
  const typename T::Exec exec;
  const Kokkos::DefaultHostExecutionSpace host;
  Report report;
  const auto A = inputs.load_matrix<T>(exec, report);
  const bool transposed = arguments.plan.operation != Operation::none;
  const std::int32_t x_size = transposed ? A.rows() : A.cols();
  const auto host_x = inputs.x() ? inputs.x()->read_vector<Scalar>(host) : filled(host, x_size, Scalar(1));
  if (host_x.size() != static_cast<std::size_t>(x_size)) {
    throw ShapeError(*arguments.x + ": x has " + std::to_string(host_x.size()) + " elements, but the matrix has " +
                     std::to_string(x_size) + (transposed ? " rows and is transposed" : " columns"));
  }
  const auto x = copy_to<typename T::Space>(exec, host_x);
  const auto y = filled(exec, transposed ? A.cols() : A.rows(), Scalar(NAN));

  Kokkos::Timer timer;
  const SpmvPlan plan(exec, A, arguments.plan);
  const double setup_seconds = timer.seconds();
  std::array<double, 5> times{};
  for (double& time : times) {
    timer.reset();
    plan.apply(exec, x, y);
    exec.fence();
    time = timer.seconds();
  }
  std::sort(times.begin(), times.end());
  const double seconds = times[times.size() / 2];

  const auto host_y = copy_to<HostSpace>(exec, y);
  const auto traffic = static_cast<double>(A.bytes() + (x.size() + y.size()) * sizeof(Scalar));
  describe_plan(plan.report(), "", report);
  report.add("setup_seconds", setup_seconds);
  report.add("seconds", seconds);
  report.add("gigabytes_per_second", traffic / seconds / 1e9);
  report.add("y_norm", two_norm(host_y));
  if (arguments.check)
    check(copy_to<HostSpace>(exec, A), arguments.plan.operation, plan.report().format, host_x, host_y, seconds, report);
  if (arguments.output) {
    write_vector(host, host_y, *arguments.output);
    report.add("output", *arguments.output);
  }
  return report;
}

}  // namespace

Report run_spmv(const Arguments& arguments) {
  Inputs inputs(arguments);
  return inputs.with_types([&](auto types) { return multiply<decltype(types)>(arguments, inputs); });
}

}  // namespace lacuna::cli
