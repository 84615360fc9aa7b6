// What the commands that compute a vector share: its timing, its norm and its output.
#pragma once

#include "apps/common/report.hpp"
#include "compare.hpp"

#include <lacuna/filled_vector.hpp>
#include <lacuna/nodes.hpp>
#include <lacuna/partition.hpp>

#include <algorithm>
#include <limits>
#include <vector>

namespace lacuna::apps {

using Kokkos::HostSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;

template <class Scalar>
Vector<Scalar, HostSpace> filled(std::int64_t size, Scalar value) {
  return filled_vector(HostExec(), size, value);
}

/// From a node's coordinates in each row, as they are read for a matrix of this scalar.
template <class Scalar>
Dense<Scalar, HostSpace> motions_of(const Dense<Scalar, HostSpace>& points, int unknowns) {
  const Dense<RealOf<Scalar>, HostSpace> real("coordinates", points.extent(0), points.extent(1));
  std::transform(points.data(), points.data() + points.size(), real.data(),
                 [](Scalar each) { return Kokkos::real(each); });
  return rigid_motions<Scalar>(HostExec(), real, unknowns);
}

template <class Scalar>
Vector<Scalar, HostSpace> column_of(const Dense<Scalar, HostSpace>& columns, std::size_t k) {
  return Kokkos::subview(columns, Kokkos::ALL, k);
}

inline bool everywhere(const Ranks& ranks, bool holds) { return ranks.sum(std::int64_t{!holds}) == 0; }

/// The median of five runs of `work`, or of as many as start within a second. `reset` is not timed. A run takes as
/// long as its slowest rank.
template <class Exec, class Reset, class Work>
double median_seconds(const Exec& exec, const Reset& reset, const Work& work, const Ranks& ranks = Ranks()) {
  std::vector<double> times;
  for (const Kokkos::Timer total; times.empty() || (times.size() < 5 && ranks.max(total.seconds()) < 1);) {
    reset();
    exec.fence();
    const Kokkos::Timer timer;
    work();
    exec.fence();
    times.push_back(ranks.max(timer.seconds()));
  }
  std::sort(times.begin(), times.end());
  return times[(times.size() - 1) / 2];
}

/// In extended precision, which keeps the squares from overflowing and the sum accurate.
template <class Scalar>
double two_norm(const Ranks& ranks, const Vector<Scalar, HostSpace>& part) {
  long double sum = 0;
  for (std::size_t i = 0; i < part.size(); ++i) sum += std::norm(std::complex<long double>(widen(part(i))));
  const auto own = static_cast<double>(std::sqrt(sum));
  // MPI does not say how a maximum treats a NaN.
  const double unit = ranks.max(std::isfinite(own) && own > 0 ? own : std::numeric_limits<double>::min());
  return unit * std::sqrt(ranks.sum((own / unit) * (own / unit)));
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

/// A result that has overflowed is not written.
template <class System, class Part>
void write_if_asked(const System& system, const Part& part, const Partition& elements, Report& report) {
  const auto& path = system.inputs.arguments.output;
  if (!path || report.overflowed()) return;
  system.write(part, elements, *path);
  report.add("output", *path);
}

}  // namespace lacuna::apps
