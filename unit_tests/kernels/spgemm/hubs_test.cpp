// Masked products in which a few rows and columns are full.
#include "kernels/spgemm/plain_algebra.hpp"

#include <numeric>

namespace lacuna::test {
namespace {

template <class Matrix>
using SpgemmHubs = MatrixTest<Matrix>;
TYPED_TEST_SUITE(SpgemmHubs, AllMatrices, MatrixName);

template <class Matrix>
using SpgemmHubGrowth = MatrixTest<Matrix>;
TYPED_TEST_SUITE(SpgemmHubGrowth, DoubleMatrices, MatrixName);

/// A diagonal, and `hubs` full rows and columns at equal distances. Every value is 1.
PlainCsr with_hubs(int size, int hubs) {
  PlainCsr A{size, size};
  const int step = size / hubs;
  for (int row = 0; row < size; ++row) {
    const auto begin = std::ssize(A.columns);
    for (int column = 0; column < size; column += row % step == 0 ? 1 : step) A.columns.push_back(column);
    if (row % step != 0) A.columns.insert(A.columns.begin() + begin + row / step + 1, row);
    A.offsets.push_back(std::ssize(A.columns));
  }
  A.values.assign(A.columns.size(), 1);
  return A;
}

TYPED_TEST(SpgemmHubs, EveryVariantGivesTheSampledProduct) {
  auto random = this->random(5);
  constexpr int inner = 400;
  constexpr int cols = 30000;
  std::vector<int> lengths(inner);
  for (int row = 0; row < inner; ++row) lengths[row] = row % 100 == 7 ? cols - random.below(9000) : random.below(70);
  const PlainCsr B = random.matrix(lengths, cols);
  const PlainCsr A = random.matrix({inner, 0, 3, 40, 200, 300, 300, inner, 1, 150, 390, 399}, inner);
  const PlainCsr mask = random.matrix({5, 9, 9, 1, 33, 70, 0, cols, 4, 2000, 31, 64}, cols);
  const PlainCsr expected = sampled(times(A, B), mask);
  const auto left = this->matrix(A);
  const auto right = this->matrix(B);
  const auto M = this->matrix(mask);
  for (const SpgemmVariant variant : spgemm_variants) {
    SCOPED_TRACE(to_string(variant));
    EXPECT_TRUE(same(to_plain(spgemm(this->exec, left, right, Mask(M), {.variant = variant})), expected));
    SpgemmPlan plan(this->exec, left, right, Mask(M), {.variant = variant, .expected_updates = 1});
    EXPECT_EQ(plan.report().rows_by_variant.searched == 0, variant == SpgemmVariant::listed);
    Kokkos::deep_copy(plan.matrix().values(), NAN);
    plan.update_values(this->exec, left.values(), right.values());
    EXPECT_TRUE(same(to_plain(plan.matrix()), expected));
  }
}

TYPED_TEST(SpgemmHubGrowth, EightFullRowsAndColumnsCostWhatTheMaskHolds) {
  // The whole product has 1.3e12 terms, which would take a core half an hour.
  const int size = or_briefly(400000, 4000);
  constexpr int hubs = 8;
  const PlainCsr plain = with_hubs(size, hubs);
  const auto A = this->matrix(plain);
  const SpgemmPlan plan(this->exec, A, A, Mask(A));
  EXPECT_EQ(plan.report().rows_by_variant.searched, size - hubs);

  // An element counts the common neighbours of its row and its column.
  const auto values = copy_to<HostSpace>(this->exec, plan.matrix().values());
  std::int64_t wrong = 0;
  for (int row = 0; row < size; ++row) {
    for (std::int64_t k = plain.offsets[row]; k < plain.offsets[row + 1]; ++k) {
      const bool among_hubs = row % (size / hubs) == 0 && plain.columns[k] % (size / hubs) == 0;
      wrong += values(k) == (among_hubs ? size : hubs + 1) ? 0 : 1;
    }
  }
  EXPECT_EQ(wrong, 0);
}

TYPED_TEST(SpgemmHubGrowth, AFullRowOfTheMaskBeyondANarrowProductIsCheap) {
  // With a pass over A's row for every 64 columns of the mask, this would take 2.5e11 steps.
  const int size = or_briefly(4000000, 4000);
  PlainCsr row{1, size, {0, size}, std::vector<int>(size), Numbers(size, 1)};
  std::iota(row.columns.begin(), row.columns.end(), 0);
  PlainCsr column{size, size, std::vector<std::int64_t>(size + 1), std::vector<int>(size, 77), row.values};
  std::iota(column.offsets.begin(), column.offsets.end(), 0);
  const auto A = this->matrix(row);
  const auto C = spgemm(this->exec, A, this->matrix(column), Mask(A));
  row.values.assign(size, 0);
  row.values[77] = size;
  EXPECT_TRUE(same(to_plain(C), row));
}

TYPED_TEST(SpgemmHubGrowth, AMeshIsNotSearched) {
  const auto A = generate<double>(this->exec, parse_generator("fem3:5"));
  EXPECT_EQ(SpgemmPlan(this->exec, A, A, Mask(A)).report().rows_by_variant.searched, 0);
}

}  // namespace
}  // namespace lacuna::test
