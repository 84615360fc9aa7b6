// What the commands that compute a vector share: its inputs, its timing and its output.
#pragma once

#include "apps/common/report.hpp"
#include "compare.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/error.hpp>
#include <lacuna/filled_vector.hpp>
#include <lacuna/read.hpp>
#include <lacuna/write.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace lacuna::apps {

using Kokkos::HostSpace;

/// What a vector has an element for each of.
enum class Side { rows, columns };

/// The inputs of `solve` that have a vector in each column.
enum class Columns { null_space, near_null };

template <class Scalar>
Vector<Scalar, HostSpace> filled(std::int64_t size, Scalar value) {
  return filled_vector(Kokkos::DefaultHostExecutionSpace(), size, value);
}

/// A vector that the command line may have named a file for.
struct VectorInput {
  const char* name;
  std::optional<std::string> path;
  std::optional<FileReader> file = {};

  /// `unit` says what the matrix has `size` of.
  template <class Scalar>
  Vector<Scalar, HostSpace> read_or(Scalar each, std::int64_t size, const char* unit) {
    if (!file) return filled(size, each);
    const auto vector = file->read_vector<Scalar>(Kokkos::DefaultHostExecutionSpace());
    require_length(vector, size, unit);
    return vector;
  }

  /// A vector in each column, or none if there is no file.
  template <class Scalar>
  Dense<Scalar, HostSpace> read_columns(std::int64_t rows) {
    if (!file) return {};
    const auto columns = file->read_dense<Scalar>(Kokkos::DefaultHostExecutionSpace());
    require_length(Vector<Scalar, HostSpace>(columns.data(), columns.size() == 0 ? 0 : columns.extent(0)), rows,
                   "rows");
    return columns;
  }

  template <class Scalar>
  void require_length(const Vector<Scalar, HostSpace>& vector, std::int64_t size, const char* unit) const {
    if (std::cmp_equal(vector.size(), size)) return;
    const bool could_have_header = file && file->header().layout == FileLayout::list &&
                                   std::cmp_equal(vector.size(), size + 1) &&
                                   Kokkos::real(vector(0)) == std::trunc(Kokkos::real(vector(0)));
    throw ShapeError(path.value_or("") + ": " + name + " has " + std::to_string(vector.size()) +
                     " elements, but the matrix has " + std::to_string(size) + ' ' + unit +
                     (could_have_header ? "; if its first line is a header, like the 0 from pandas, remove it" : ""));
  }
};

/// The median of five runs of `work`, or of as many as start within a second. `reset` is not timed. On several
/// ranks, `slowest` turns the seconds of one into the most of any.
template <class Exec, class Reset, class Work, class Slowest = std::identity>
double median_seconds(const Exec& exec, const Reset& reset, const Work& work, const Slowest& slowest = {}) {
  std::vector<double> times;
  for (const Kokkos::Timer total; times.empty() || (times.size() < 5 && slowest(total.seconds()) < 1);) {
    reset();
    exec.fence();
    const Kokkos::Timer timer;
    work();
    exec.fence();
    times.push_back(slowest(timer.seconds()));
  }
  std::sort(times.begin(), times.end());
  return times[(times.size() - 1) / 2];
}

/// In extended precision, which keeps the squares from overflowing and the sum accurate.
template <class Scalar>
double two_norm(const Vector<Scalar, HostSpace>& y) {
  long double sum = 0;
  for (std::size_t i = 0; i < y.size(); ++i) sum += std::norm(std::complex<long double>(widen(y(i))));
  return static_cast<double>(std::sqrt(sum));
}

template <class Scalar>
bool all_finite(const Vector<Scalar, HostSpace>& values) {
  return std::all_of(values.data(), values.data() + values.size(),
                     [](const Scalar& each) { return is_finite(widen(each)); });
}

/// Where the matrix lives, since the host may have no room for a large product.
template <class Exec, class Matrix>
static bool all_finite(const Exec& exec, const Matrix& A) {
  const auto* const values = A.values().data();
  std::int64_t others = 0;
  Kokkos::parallel_reduce(
      "lacuna::apps::all_finite", Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, A.nnz()),
      KOKKOS_LAMBDA(std::int64_t k, std::int64_t & count) {
        count += Kokkos::isfinite(Kokkos::real(values[k])) && Kokkos::isfinite(Kokkos::imag(values[k])) ? 0 : 1;
      },
      others);
  return others == 0;
}

template <class Scalar>
void write_if_asked(const Vector<Scalar, HostSpace>& result, const std::optional<std::string>& path, Report& report) {
  if (!path) return;
  write_vector(Kokkos::DefaultHostExecutionSpace(), result, *path);
  report.add("output", *path);
}

}  // namespace lacuna::apps
