// A summary of a matrix's structure.
#pragma once

#include <lacuna/csr.hpp>

#include <cstdint>

namespace lacuna {

struct MatrixStatistics {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t nnz = 0;
  std::int64_t stored_zeros = 0;

  std::int64_t empty_rows = 0;
  std::int64_t min_row_length = 0;
  std::int64_t max_row_length = 0;
  double mean_row_length = 0;
  double row_length_deviation = 0;  ///< The population standard deviation.

  std::int64_t lower_bandwidth = 0;    ///< The largest i - j of a stored entry, and at least 0.
  std::int64_t upper_bandwidth = 0;    ///< The largest j - i of a stored entry, and at least 0.
  std::int64_t diagonals = 0;          ///< How many diagonals hold a stored entry.
  std::int64_t zeros_on_diagonal = 0;  ///< How many elements of the main diagonal are absent or zero.

  /// All four are false unless the matrix is square. Values are compared exactly, and an absent one counts as zero.
  bool pattern_symmetric = false;
  bool symmetric = false;
  bool skew_symmetric = false;
  bool hermitian = false;
  /// The largest |a(i, j) - conj(a(j, i))|, over the larger of those two or the geometric mean of their diagonal
  /// entries. Assembly leaves a few units of rounding here. Infinite unless the matrix is square.
  double asymmetry = 0;

  bool operator==(const MatrixStatistics&) const = default;
};

/// Runs on `exec` and waits for it. Throws as `validate` does.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] MatrixStatistics statistics(const ExecutionSpaceOf<Space>& exec,
                                          const Csr<Scalar, Space, Index, Offset>& A);

}  // namespace lacuna
