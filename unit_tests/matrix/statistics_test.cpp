#include "support/plain.hpp"

#include <lacuna/statistics.hpp>

#include <cmath>
#include <set>

namespace lacuna::test {
namespace {

template <class Matrix>
using Statistics = MatrixTest<Matrix>;
TYPED_TEST_SUITE(Statistics, AllMatrices, MatrixName);

TYPED_TEST(Statistics, OfASmallMatrix) {
  // 1 . . 2
  // . . . .
  // 3 4 0 .
  const auto found = statistics(this->exec, this->matrix({3, 4, {0, 2, 2, 5}, {0, 3, 0, 1, 2}, {1, 2, 3, 4, 0}}));
  EXPECT_NEAR(found.row_length_deviation, std::sqrt(14.0) / 3, 1e-14);
  EXPECT_EQ(found, (MatrixStatistics{.rows = 3,
                                     .cols = 4,
                                     .nnz = 5,
                                     .stored_zeros = 1,
                                     .empty_rows = 1,
                                     .min_row_length = 0,
                                     .max_row_length = 3,
                                     .mean_row_length = 5.0 / 3,
                                     .row_length_deviation = found.row_length_deviation,
                                     .lower_bandwidth = 2,
                                     .upper_bandwidth = 3,
                                     .diagonals = 4,
                                     .zeros_on_diagonal = 2,
                                     .asymmetry = HUGE_VAL}));
  EXPECT_EQ(statistics(this->exec, TypeParam(0, 3, {}, {}, {})), (MatrixStatistics{.cols = 3, .asymmetry = HUGE_VAL}));
}

TYPED_TEST(Statistics, MeasureAnAsymmetryAgainstThePairOrItsDiagonal) {
  const auto asymmetry = [&](const Numbers& values) {
    return statistics(this->exec, this->matrix({2, 2, {0, 2, 4}, {0, 1, 0, 1}, values})).asymmetry;
  };
  EXPECT_EQ(asymmetry({4, 1, 1, 16}), 0);
  EXPECT_EQ(asymmetry({4, 1, 0, 16}), 0.125);
  EXPECT_EQ(asymmetry({0, 4, 3, 16}), 0.25);
}

TYPED_TEST(Statistics, TellsTheSymmetriesApart) {
  const auto symmetries = [&](const PlainCsr& A) {
    const auto found = statistics(this->exec, this->matrix(A));
    return std::vector{found.pattern_symmetric, found.symmetric, found.skew_symmetric, found.hermitian};
  };
  const auto pair = [](Number upper, Number lower) { return PlainCsr{2, 2, {0, 1, 2}, {1, 0}, {upper, lower}}; };
  EXPECT_EQ(symmetries(pair(2, 2)), (std::vector{true, true, false, true}));
  EXPECT_EQ(symmetries(pair(2, -2)), (std::vector{true, false, true, false}));
  EXPECT_EQ(symmetries(pair(2, 3)), (std::vector{true, false, false, false}));
  EXPECT_EQ(symmetries({2, 2, {0, 2, 2}, {0, 1}, {1, 0}}), (std::vector{false, true, false, true}));
  if (is_complex<typename TestFixture::Scalar>) {
    EXPECT_EQ(symmetries(pair({1, 2}, {1, 2})), (std::vector{true, true, false, false}));
    EXPECT_EQ(symmetries(pair({1, 2}, {1, -2})), (std::vector{true, false, false, true}));
  }
}

TYPED_TEST(Statistics, CountsDiagonalsAsASetDoes) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    const PlainCsr A = this->random(seed).any_matrix();
    std::set<int> diagonals;
    for (int i = 0; i < A.rows; ++i) {
      for (std::int64_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) diagonals.insert(A.columns[k] - i);
    }
    EXPECT_EQ(statistics(this->exec, this->matrix(A)).diagonals, std::ssize(diagonals));
  }
}

}  // namespace
}  // namespace lacuna::test
