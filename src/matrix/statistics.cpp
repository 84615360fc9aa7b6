#include "device/backend/polling.hpp"
#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "matrix/asymmetry.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/row_summary.hpp"

#include <lacuna/statistics.hpp>

#include <algorithm>
#include <cmath>

namespace lacuna {
namespace detail {

struct ValueTally {
  std::int64_t zeros = 0;
  std::int64_t nonzeros_on_diagonal = 0;
  bool pattern_symmetric = true;
  bool symmetric = true;
  bool skew_symmetric = true;
  bool hermitian = true;
  double asymmetry = 0;

  KOKKOS_FUNCTION void merge(const ValueTally& other) {
    zeros += other.zeros;
    nonzeros_on_diagonal += other.nonzeros_on_diagonal;
    pattern_symmetric = pattern_symmetric && other.pattern_symmetric;
    symmetric = symmetric && other.symmetric;
    skew_symmetric = skew_symmetric && other.skew_symmetric;
    hermitian = hermitian && other.hermitian;
    asymmetry = other.asymmetry > asymmetry ? other.asymmetry : asymmetry;
  }
};

/// That of one entry of a square matrix.
template <class Scalar, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION double asymmetry_at(const Pattern<Index, Offset>& pattern, const Scalar* values, Index row,
                                                Index column, const Scalar& value, const Scalar& mirror) {
  const auto root_of_diagonal = [&](Index i) -> double {
    const Offset place = pattern.find(i, i);
    return place < 0 ? 0 : Kokkos::sqrt(Kokkos::abs(values[place]));
  };
  const double difference = Kokkos::abs(value - conjugate(mirror));
  if (!(difference > 0)) return difference;
  return difference / Kokkos::fmax(static_cast<double>(Kokkos::fmax(Kokkos::abs(value), Kokkos::abs(mirror))),
                                   root_of_diagonal(row) * root_of_diagonal(column));
}

/// A reduction would give each team a stretch of its own, far from the others', and the mirror images would miss the
/// cache. Positive numbers are in the order of their bits.
template <class Scalar, class Space, class Index, class Offset>
double find_asymmetry(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  const auto greatest = allocate_zeros<std::int64_t, Space>(exec, "lacuna::statistics::asymmetry", 1);
  for_each_entry(
      "lacuna::statistics::asymmetry", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const Index column = pattern.columns[k];
        if (column == row && !is_complex<Scalar>) return;
        const Offset mirror = pattern.find(column, row);
        const double found =
            asymmetry_at(pattern, values, row, column, values[k], mirror < 0 ? Scalar(0) : values[mirror]);
        const auto bits = static_cast<std::int64_t>(bits_of(found));
        if (found > 0 && bits > load_fresh(greatest.data())) Kokkos::atomic_max(greatest.data(), bits);
      });
  return Kokkos::bit_cast<double>(fetch(exec, greatest.data()));
}

template <class Exec, class Scalar, class Index, class Offset>
ValueTally tally_values(const Exec& exec, const Pattern<Index, Offset>& pattern, const Scalar* values) {
  return tally_entries<ValueTally>(
      "lacuna::statistics::values", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k, ValueTally & tally) {
        const Index column = pattern.columns[k];
        const Scalar value = values[k];
        const Offset mirror_entry = pattern.rows == pattern.cols ? pattern.find(column, row) : -1;
        const Scalar mirror = mirror_entry < 0 ? Scalar(0) : values[mirror_entry];
        const bool zero = value == Scalar(0);
        const double asymmetry =
            pattern.rows == pattern.cols ? asymmetry_at(pattern, values, row, column, value, mirror) : 0;
        tally.merge({zero ? 1 : 0, row == column && !zero ? 1 : 0, mirror_entry >= 0, value == mirror, value == -mirror,
                     value == conjugate(mirror), asymmetry});
      });
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
MatrixStatistics statistics(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = detail::pattern_of(A);
  detail::check_pattern("statistics", exec, A);
  const auto rows = detail::summarize_rows(exec, pattern);
  const auto values = detail::tally_values(exec, pattern, A.values().data());
  const bool square = A.rows() == A.cols();
  const double row_count = std::max<Index>(A.rows(), 1);
  const double mean = static_cast<double>(A.nnz()) / row_count;
  const double variance = static_cast<double>(rows.squared_lengths) / row_count - mean * mean;
  return {.rows = A.rows(),
          .cols = A.cols(),
          .nnz = A.nnz(),
          .stored_zeros = values.zeros,
          .empty_rows = rows.empty,
          .min_row_length = A.rows() > 0 ? rows.shortest : 0,
          .max_row_length = rows.longest,
          .mean_row_length = mean,
          .row_length_deviation = std::sqrt(std::max(variance, 0.0)),
          .lower_bandwidth = rows.lower_bandwidth,
          .upper_bandwidth = rows.upper_bandwidth,
          .diagonals = static_cast<std::int64_t>(detail::find_diagonals(exec, pattern, rows).size()),
          .zeros_on_diagonal = std::min(A.rows(), A.cols()) - values.nonzeros_on_diagonal,
          .pattern_symmetric = square && values.pattern_symmetric,
          .symmetric = square && values.symmetric,
          .skew_symmetric = square && values.skew_symmetric,
          .hermitian = square && values.hermitian,
          .asymmetry = square ? values.asymmetry : HUGE_VAL};
}

#define INSTANTIATE(Scalar, Space, Index, Offset)               \
  LACUNA_INSTANTIATE(statistics<Scalar, Space, Index, Offset>); \
  LACUNA_INSTANTIATE(detail::find_asymmetry<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
