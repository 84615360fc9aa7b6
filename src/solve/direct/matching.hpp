// Bringing large entries onto the diagonal.
#pragma once

#include "solve/direct/host_factors.hpp"

namespace lacuna::detail {

/// With each size times 2^(row_exponents[i] + column_exponents[j]), the matched entries are 1 and no other is larger.
struct Matching {
  std::vector<int> row_of_column;
  std::vector<double> row_exponents;
  std::vector<double> column_exponents;
  /// A row that is left over if there is no matching, as when the matrix is singular whatever its values.
  std::optional<int> unmatched = {};
};

/// One entry from each row and column, with the greatest product of their sizes. Those are positive. Where that would
/// take quadratic time, as along a chain, it gives any matching, and exponents of 0.
Matching match_largest(const HostRows& A, const std::vector<double>& sizes);

}  // namespace lacuna::detail
