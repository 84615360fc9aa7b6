// The textbook product of two plain matrices, and ways to build and compare such matrices.
#pragma once

#include "support/plain.hpp"

#include <lacuna/generate.hpp>
#include <lacuna/spgemm.hpp>

#include <array>
#include <map>

namespace lacuna::test {

inline constexpr std::array spgemm_variants = {SpgemmVariant::automatic, SpgemmVariant::merge, SpgemmVariant::hash,
                                               SpgemmVariant::bitmap,    SpgemmVariant::dense, SpgemmVariant::recorded,
                                               SpgemmVariant::listed};

using PlainRow = std::map<int, Number>;

inline PlainRow row_of(const PlainCsr& A, int row) {
  PlainRow entries;
  for (std::int64_t k = A.offsets[row]; k < A.offsets[row + 1]; ++k) entries[A.columns[k]] = A.values[k];
  return entries;
}

/// `make(row)` gives each row.
template <class Make>
PlainCsr by_rows(int rows, int cols, const Make& make) {
  PlainCsr A{rows, cols};
  for (int row = 0; row < rows; ++row) {
    for (const auto& [column, value] : make(row)) {
      A.columns.push_back(column);
      A.values.push_back(value);
    }
    A.offsets.push_back(std::ssize(A.columns));
  }
  return A;
}

/// Zeros are not stored.
inline PlainCsr from_table(const std::vector<Numbers>& table) {
  return by_rows(static_cast<int>(table.size()), static_cast<int>(table.at(0).size()), [&](int row) {
    PlainRow entries;
    for (int column = 0; column < std::ssize(table[row]); ++column) {
      if (table[row][column] != 0.0) entries[column] = table[row][column];
    }
    return entries;
  });
}

inline PlainCsr no_entries(int rows, int cols) { return {rows, cols, std::vector<std::int64_t>(rows + 1)}; }

inline PlainCsr with_values(PlainCsr A, Numbers values) {
  A.values = std::move(values);
  return A;
}

/// Rows of very different lengths, in stretches.
inline PlainCsr uneven(Random& random, int rows, int cols, int longest) {
  std::vector<int> lengths(rows);
  for (int row = 0, limit = 0; row < rows; ++row) {
    if (row % 40 == 0) limit = std::min({cols, longest, 1 << random.below(11)});
    lengths[row] = random.below(random.below(30) == 0 ? std::min(cols, longest) + 1 : limit + 1);
  }
  return random.matrix(lengths, cols);
}

using Names = std::vector<const char*>;

inline PlainCsr family(const char* name, Random& random) {
  const PlainCsr A = to_plain(generate<double>(HostExec(), parse_generator(name)));
  return with_values(A, random.wholes(A.values.size()));
}

inline PlainCsr times(const PlainCsr& A, const PlainCsr& B) {
  return by_rows(A.rows, B.cols, [&](int row) {
    PlainRow sums;
    for (std::int64_t k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      for (std::int64_t e = B.offsets[A.columns[k]]; e < B.offsets[A.columns[k] + 1]; ++e) {
        sums[B.columns[e]] += A.values[k] * B.values[e];
      }
    }
    return sums;
  });
}

/// The elements of C at the positions of the mask.
inline PlainCsr sampled(const PlainCsr& C, const PlainCsr& mask) {
  return by_rows(C.rows, C.cols, [&](int row) {
    PlainRow all = row_of(C, row);
    PlainRow entries = row_of(mask, row);
    for (auto& [column, value] : entries) value = all[column];
    return entries;
  });
}

/// Names the first difference, where printing both matrices would fill the screen.
inline testing::AssertionResult same(const PlainCsr& actual, const PlainCsr& expected) {
  if (actual.rows != expected.rows || actual.cols != expected.cols) {
    return testing::AssertionFailure() << "the size is " << actual.rows << " x " << actual.cols;
  }
  for (int row = 0; row < expected.rows; ++row) {
    if (actual.offsets[row] != expected.offsets[row] || actual.offsets[row + 1] != expected.offsets[row + 1]) {
      return testing::AssertionFailure() << "row " << row << " ends at " << actual.offsets[row + 1] << ", not "
                                         << expected.offsets[row + 1];
    }
    for (std::int64_t k = expected.offsets[row]; k < expected.offsets[row + 1]; ++k) {
      if (actual.columns[k] == expected.columns[k] && actual.values[k] == expected.values[k]) continue;
      return testing::AssertionFailure() << "row " << row << " has " << actual.values[k] << " in column "
                                         << actual.columns[k] << ", not " << expected.values[k] << " in "
                                         << expected.columns[k];
    }
  }
  return testing::AssertionResult(actual.columns.size() == expected.columns.size()) << "the entries differ in number";
}

template <class MatrixType>
struct ProductTest : MatrixTest<MatrixType> {
  using Matrix = MatrixType;

  /// Checks the single call and a plan's repeat, in every variant.
  void expect_product(const PlainCsr& A, const PlainCsr& B, const PlainCsr& expected,
                      SpgemmOptions options = {}) const {
    const Matrix left = this->matrix(A);
    const Matrix right = this->matrix(B);
    for (const SpgemmVariant variant : spgemm_variants) {
      SCOPED_TRACE(to_string(variant));
      if (runs_briefly() && variant == SpgemmVariant::dense && B.cols + A.columns.size() > 5000) continue;
      options.variant = variant;
      EXPECT_TRUE(same(to_plain(spgemm(this->exec, left, right, options)), expected));
      SpgemmPlan plan(this->exec, left, right, options);
      Kokkos::deep_copy(plan.matrix().values(), NAN);
      plan.update_values(this->exec, left.values(), right.values());
      EXPECT_TRUE(same(to_plain(plan.matrix()), expected));
    }
  }

  void expect_product(const PlainCsr& A, const PlainCsr& B) const { expect_product(A, B, times(A, B)); }
};

}  // namespace lacuna::test
