// Scaling a matrix for its factorisation, and bringing large entries onto its diagonal.
#pragma once

#include "base/message.hpp"
#include "solve/direct/matching.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace lacuna::detail {

[[noreturn]] inline void refuse_singular(const char* call, const char* part, int index, const char* fault) {
  throw PivotError(message(call, ": ", part, ' ', index, ' ', fault, " (", part, "s count from 0)"),
                   std::string_view(part) == "row" ? index : -1);
}

/// It sorts the entries, leaves out the zeros, and empties the list.
template <class Number>
void append_row(std::vector<std::pair<int, Number>>& entries, HostRows& pattern, std::vector<Number>& values) {
  std::ranges::sort(entries, {}, &std::pair<int, Number>::first);
  for (const auto& [column, value] : entries) {
    if (value == Number(0)) continue;
    pattern.columns.push_back(column);
    values.push_back(value);
  }
  pattern.offsets.push_back(static_cast<int>(values.size()));
  entries.clear();
}

/// Powers of two that bring the largest entry of each row, and then of each column, near 1.
template <class Number>
void equilibrate(const char* call, const HostRows& A, const std::vector<Number>& values, HostFactors<Number>& factors) {
  const auto inverse = [](double size) { return std::ldexp(1.0, -std::max(std::ilogb(size), -1000)); };
  std::vector<double> in_column(A.rows());
  for (int row = 0; row < A.rows(); ++row) {
    double largest = 0;
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      if (!std::isfinite(std::abs(values[k]))) refuse_singular(call, "row", row, "is not finite");
      largest = std::max(largest, std::abs(values[k]));
    }
    if (largest == 0) refuse_singular(call, "row", row, "is zero, so the matrix is singular");
    const double scale = factors.row_scales.emplace_back(inverse(largest));
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
      in_column[A.columns[k]] = std::max(in_column[A.columns[k]], scale * std::abs(values[k]));
  }
  for (int column = 0; column < A.rows(); ++column) {
    if (in_column[column] == 0) refuse_singular(call, "column", column, "is zero, so the matrix is singular");
    factors.column_scales.push_back(inverse(in_column[column]));
  }
}

/// A matrix on its way to SuperLU.
template <class Number>
struct Prepared {
  HostRows pattern = {{0}, {}};
  std::vector<Number> values = {};
};

/// Without its zeros, scaled, and with column j in the place `places[j]`.
template <class Number>
Prepared<Number> prepare(const HostRows& A, const std::vector<Number>& values, const HostFactors<Number>& factors,
                         const std::vector<int>& places) {
  Prepared<Number> prepared;
  std::vector<std::pair<int, Number>> entries;
  for (int row = 0; row < A.rows(); ++row) {
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
      entries.emplace_back(places[A.columns[k]],
                           values[k] * factors.row_scales[row] * factors.column_scales[A.columns[k]]);
    append_row(entries, prepared.pattern, prepared.values);
  }
  return prepared;
}

/// Whether the diagonal is full, and nearly all entries are mirrored and as small beside it as in a definite matrix.
/// Then the pivots are likely to stay there.
template <class Number>
bool suits_diagonal_pivots(const Prepared<Number>& A) {
  const std::vector<int>& offsets = A.pattern.offsets;
  const std::vector<int>& columns = A.pattern.columns;
  const auto size_at = [&](int row, int column) {
    const auto end = columns.begin() + offsets[row + 1];
    const auto found = std::lower_bound(columns.begin() + offsets[row], end, column);
    return found != end && *found == column ? std::abs(A.values[found - columns.begin()]) : 0;
  };
  std::int64_t suited = 0;
  for (int row = 0; row < A.pattern.rows(); ++row) {
    const double own = size_at(row, row);
    if (own == 0) return false;
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
      const double pair = std::abs(A.values[k]) * size_at(columns[k], row);
      suited += columns[k] == row || (pair > 0 && pair < own * size_at(columns[k], columns[k])) ? 1 : 0;
    }
  }
  return 10 * suited >= 9 * std::ssize(columns);
}

/// The place of each column, which brings large entries onto the diagonal, with the scales that make them the largest.
/// That also keeps from SuperLU a pattern that leaves it no pivot, at which it would read past its arrays.
template <class Number>
std::vector<int> match_columns(const FactorRequest& request, const Prepared<Number>& A, HostFactors<Number>& factors) {
  std::vector<double> sizes(A.values.size());
  std::ranges::transform(A.values, sizes.begin(), [](const Number& value) { return std::abs(value); });
  const Matching matching = match_largest(A.pattern, sizes);
  if (matching.unmatched)
    refuse_singular(request.call, "row", *matching.unmatched, "finds no pivot of its own, so the matrix is singular");
  // Along a chain the exponents can add up beyond the range of any scalar.
  const double widest = request.single_precision ? 100 : 900;
  std::array scales = {factors.row_scales, factors.column_scales};
  for (int i = 0; i < A.pattern.rows(); ++i) {
    for (const auto& [scale, exponent] : {std::pair(&scales[0][i], matching.row_exponents[i]),
                                          std::pair(&scales[1][i], matching.column_exponents[i])}) {
      if (std::abs(exponent) > 40 || std::abs(std::log2(*scale) + exponent) > widest) return matching.row_of_column;
      *scale *= std::exp2(std::round(exponent));
    }
  }
  factors.row_scales = scales[0];
  factors.column_scales = scales[1];
  return matching.row_of_column;
}

}  // namespace lacuna::detail
