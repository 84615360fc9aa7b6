#include "commands.hpp"
#include "compare.hpp"
#include "inputs.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/spmv.hpp>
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
void check(const Csr<Scalar, HostSpace, std::int32_t, Offset>& A, const Vector<Scalar, HostSpace>& x,
           const Vector<Scalar, HostSpace>& y, double seconds, Report& report) {
  const Offset* const offsets = A.offsets().data();
  const auto product = [&](Offset k) { return widen(A.values()(k)) * widen(x(A.columns()(k))); };
  std::vector<decltype(widen(Scalar{}))> reference(A.rows());
  const Kokkos::Timer timer;
  for (std::int32_t i = 0; i < A.rows(); ++i) {
    decltype(widen(Scalar{})) sum = 0;
    for (Offset k = offsets[i]; k < offsets[i + 1]; ++k) sum += product(k);
    reference[i] = sum;
  }
  const double reference_seconds = timer.seconds();

  // The most that rounding and underflow can move the two sums. The reference adds a row's terms one after another. The
  // plan sums long rows in pieces, and is held to that, or a long row in single precision would pass whatever its sum.
  using Limits = std::numeric_limits<RealOf<Scalar>>;
  const auto tolerance = [](double terms, double magnitude) {
    constexpr double longest_chain = 8192;
    const double roundings = (std::min(terms, longest_chain) + 4) * Limits::epsilon();
    return (roundings + terms * std::numeric_limits<double>::epsilon()) * magnitude + 4 * terms * Limits::denorm_min();
  };
  Comparison comparison;
  for (std::int32_t i = 0; i < A.rows(); ++i) {
    double magnitude = 0;
    for (Offset k = offsets[i]; k < offsets[i + 1]; ++k) magnitude += std::abs(product(k));
    comparison.add(widen(y(i)), reference[i], tolerance(static_cast<double>(offsets[i + 1] - offsets[i]), magnitude));
  }
  report.add_check(comparison.passed, comparison.max_error, seconds, reference_seconds);
}

template <class T>
Report multiply(const Arguments& arguments, Inputs& inputs) {
  using Scalar = typename T::Scalar;
  const typename T::Exec exec;
  const Kokkos::DefaultHostExecutionSpace host;
  Report report;
  const auto A = inputs.load_matrix<T>(exec, report);
  const auto host_x = inputs.x() ? inputs.x()->read_vector<Scalar>(host) : filled(host, A.cols(), Scalar(1));
  if (host_x.size() != static_cast<std::size_t>(A.cols())) {
    throw ShapeError(*arguments.x + ": x has " + std::to_string(host_x.size()) + " elements, but the matrix has " +
                     std::to_string(A.cols()) + " columns");
  }
  const auto x = copy_to<typename T::Space>(exec, host_x);
  const auto y = filled(exec, A.rows(), Scalar(NAN));

  Kokkos::Timer timer;
  const SpmvPlan plan(exec, A);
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
  report.add("format", plan.report().format);
  report.add("variant", std::string(to_string(plan.report().variant)));
  report.add("setup_seconds", setup_seconds);
  report.add("seconds", seconds);
  report.add("gigabytes_per_second", traffic / seconds / 1e9);
  report.add("y_norm", two_norm(host_y));
  if (arguments.check) check(copy_to<HostSpace>(exec, A), host_x, host_y, seconds, report);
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
