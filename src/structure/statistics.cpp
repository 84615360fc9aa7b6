#include "core/instantiate.hpp"
#include "core/scalar.hpp"
#include "formats/check_pattern.hpp"

#include <lacuna/statistics.hpp>

#include <algorithm>
#include <cmath>

namespace lacuna {
namespace detail {

struct RowTally {
  std::int64_t empty = 0;
  std::int64_t shortest = INT64_MAX;
  std::int64_t longest = 0;
  std::int64_t lower_bandwidth = 0;
  std::int64_t upper_bandwidth = 0;
  std::uint64_t squared_lengths = 0;  // An integer, so that it is the same in any order of summation.

  KOKKOS_FUNCTION void merge(const RowTally& other) {
    empty += other.empty;
    shortest = Kokkos::min(shortest, other.shortest);
    longest = Kokkos::max(longest, other.longest);
    lower_bandwidth = Kokkos::max(lower_bandwidth, other.lower_bandwidth);
    upper_bandwidth = Kokkos::max(upper_bandwidth, other.upper_bandwidth);
    squared_lengths += other.squared_lengths;
  }
};

struct ValueTally {
  std::int64_t zeros = 0;
  std::int64_t nonzeros_on_diagonal = 0;
  bool pattern_symmetric = true;
  bool symmetric = true;
  bool skew_symmetric = true;
  bool hermitian = true;

  KOKKOS_FUNCTION void merge(const ValueTally& other) {
    zeros += other.zeros;
    nonzeros_on_diagonal += other.nonzeros_on_diagonal;
    pattern_symmetric = pattern_symmetric && other.pattern_symmetric;
    symmetric = symmetric && other.symmetric;
    skew_symmetric = skew_symmetric && other.skew_symmetric;
    hermitian = hermitian && other.hermitian;
  }
};

template <class Exec, class Index, class Offset>
RowTally tally_rows(const Exec& exec, const Pattern<Index, Offset>& pattern) {
  return tally_indices<RowTally>(
      "lacuna::statistics::rows", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row, RowTally & tally) {
        const std::int64_t length = pattern.length(row);
        const std::int64_t first = length > 0 ? pattern.columns[pattern.offsets[row]] : row;
        const std::int64_t last = length > 0 ? pattern.columns[pattern.offsets[row + 1] - 1] : row;
        tally.merge({length == 0 ? 1 : 0, length, length, row - first, last - row,
                     static_cast<std::uint64_t>(length * length)});
      });
}

template <class Exec, class Index, class Offset>
std::int64_t count_diagonals(const Exec& exec, const Pattern<Index, Offset>& pattern, const RowTally& rows) {
  const std::int64_t lower = rows.lower_bandwidth;
  const std::int64_t words = divide_up(lower + rows.upper_bandwidth + 1, 32);
  const auto marks =
      allocate_zeros<std::int32_t, typename Exec::memory_space>(exec, "lacuna::statistics::marks", words);
  for_each_entry(
      "lacuna::statistics::mark_diagonals", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const std::int64_t diagonal = lower + pattern.columns[k] - row;
        const auto bit = static_cast<std::int32_t>(1U << (diagonal % 32));
        // A stale read only costs a needless atomic; skipping the read would queue every thread on a few words.
        if ((marks(diagonal / 32) & bit) == 0) Kokkos::atomic_or(&marks(diagonal / 32), bit);
      });
  return tally_indices<Count>(
             "lacuna::statistics::count_diagonals", exec, words,
             KOKKOS_LAMBDA(std::int64_t word, Count & count) {
               count.value += Kokkos::popcount(static_cast<std::uint32_t>(marks(word)));
             })
      .value;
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
        tally.merge({zero ? 1 : 0, row == column && !zero ? 1 : 0, mirror_entry >= 0, value == mirror, value == -mirror,
                     value == conjugate(mirror)});
      });
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
MatrixStatistics statistics(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = detail::pattern_of(A);
  detail::check_pattern("statistics", exec, pattern);
  const auto rows = detail::tally_rows(exec, pattern);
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
          .diagonals = detail::count_diagonals(exec, pattern, rows),
          .zeros_on_diagonal = std::min(A.rows(), A.cols()) - values.nonzeros_on_diagonal,
          .pattern_symmetric = square && values.pattern_symmetric,
          .symmetric = square && values.symmetric,
          .skew_symmetric = square && values.skew_symmetric,
          .hermitian = square && values.hermitian};
}

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  template MatrixStatistics statistics(const ExecutionSpaceOf<Space>&, const Csr<Scalar, Space, Index, Offset>&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
