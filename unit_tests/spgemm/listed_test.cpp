// The variant that keeps every product.
#include "spgemm/plain_algebra.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
using SpgemmListed = ProductTest<Matrix>;
TYPED_TEST_SUITE(SpgemmListed, AllMatrices, MatrixName);

constexpr SpgemmOptions listed = {.variant = SpgemmVariant::listed};

TYPED_TEST(SpgemmListed, SumsOfEveryLengthAreWhole) {
  // With one column in B, a row of A is one sum. They end on both sides of a lane's limit and of a team's share.
  auto random = this->random(1);
  std::vector<int> lengths = {734, 256, 0, 257, 257, 257, 1, 255, 991, 992, 993, 1025, 2, 3000};
  for (int i = 0; i < 200; ++i) lengths.push_back(random.below(i % 3 == 0 ? 600 : 4));
  const PlainCsr A = random.matrix(lengths, 3000);
  const PlainCsr B = random.matrix(std::vector(3000, 1), 1);
  const SpgemmPlan plan(this->exec, this->matrix(A), this->matrix(B), listed);
  EXPECT_EQ(plan.report().rows_by_variant.listed, A.rows);
  EXPECT_TRUE(same(to_plain(plan.matrix()), times(A, B)));
}

TYPED_TEST(SpgemmListed, AMaskThatNoProductMeetsGivesZeros) {
  const PlainCsr mask = this->random(2).matrix({0, 2000}, 2000);
  const auto B = this->matrix(this->random(3).matrix({5}, 2000));
  for (const PlainCsr& A : {from_table({{1}, {0}}), no_entries(2, 1)}) {
    const SpgemmPlan plan(this->exec, this->matrix(A), B, Mask(this->matrix(mask)), listed);
    EXPECT_EQ(plan.report().rows_by_variant.listed, 2);
    EXPECT_TRUE(same(to_plain(plan.matrix()), with_values(mask, Numbers(2000))));
  }
}

TYPED_TEST(SpgemmListed, TheListIsCountedAndGivesWayToACap) {
  auto random = this->random(4);
  const PlainCsr plain = family("mesh:6", random);
  const auto A = this->matrix(plain);
  const SpgemmReport whole = SpgemmPlan(this->exec, A, A, listed).report();
  EXPECT_GT(whole.extra_bytes, 8 * whole.products);

  const std::int64_t cap = whole.peak_extra_bytes - 1;
  const SpgemmPlan capped(this->exec, A, A, {.max_extra_bytes = cap, .variant = SpgemmVariant::listed});
  EXPECT_EQ(capped.report().rows_by_variant.listed, 0);
  EXPECT_LE(capped.report().peak_extra_bytes, cap);
  EXPECT_TRUE(same(to_plain(capped.matrix()), times(plain, plain)));
}

}  // namespace
}  // namespace lacuna::test
