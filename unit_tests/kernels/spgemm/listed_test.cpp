// The variant that keeps every product.
#include "kernels/spgemm/plain_algebra.hpp"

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

TYPED_TEST(SpgemmListed, IsChosenForASmallPlanOnAGpuThatExpectsUpdates) {
  auto random = this->random(5);
  const PlainCsr plain = family("rmat:8", random);
  const auto A = this->matrix(plain);
  const SpgemmPlan plan(this->exec, A, A);
  EXPECT_EQ(plan.report().rows_by_variant.listed,
            (std::is_same_v<typename TestFixture::Space, HostSpace> ? 0 : plain.rows));
  EXPECT_TRUE(same(to_plain(plan.matrix()), times(plain, plain)));
  EXPECT_EQ(SpgemmPlan(this->exec, A, A, {.expected_updates = 3}).report().rows_by_variant.listed, 0);
  EXPECT_THROW(SpgemmPlan(this->exec, A, A, {.expected_updates = -1}), ArgumentError);
}

TYPED_TEST(SpgemmListed, IsNotChosenWhereItWouldBeLarge) {
  const auto A = this->matrix(this->random(6).matrix(std::vector(400, 300), 400));
  if constexpr (!std::is_same_v<typename TestFixture::Space, HostSpace>) {
    const SpgemmPlan plan(this->exec, A, A);
    EXPECT_EQ(plan.report().rows_by_variant.listed, 0);
    EXPECT_LE(plan.report().peak_extra_bytes, (A.bytes() + plan.matrix().bytes()) / 4);
  } else {
    GTEST_SKIP() << "a CPU never chooses it";
  }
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

TYPED_TEST(SpgemmListed, OnlyWhatAMaskKeepsCountsAgainstACap) {
  // The diagonal takes 1,600 of the 64,000 products.
  constexpr int size = 40;
  const PlainCsr plain = this->random(5).matrix(std::vector(size, size), size);
  const PlainCsr diagonal = by_rows(size, size, [](int row) { return PlainRow{{row, 1}}; });
  const auto A = this->matrix(plain);
  const auto report_under = [&](std::int64_t cap) {
    const SpgemmPlan plan(this->exec, A, A, Mask(this->matrix(diagonal)),
                          {.max_extra_bytes = cap, .variant = SpgemmVariant::listed});
    EXPECT_TRUE(same(to_plain(plan.matrix()), sampled(times(plain, plain), diagonal)));
    EXPECT_LE(plan.report().peak_extra_bytes, cap);
    return plan.report();
  };
  const SpgemmReport roomy = report_under(100000);
  EXPECT_EQ(roomy.rows_by_variant.listed, size);
  // Here there is room to count the products but not to keep them, and the counts must be given back.
  const SpgemmReport tight = report_under(roomy.peak_extra_bytes - 1);
  EXPECT_EQ(tight.rows_by_variant.listed, 0);
  EXPECT_EQ(tight.extra_bytes,
            SpgemmPlan(this->exec, A, A, Mask(this->matrix(diagonal)), {.max_extra_bytes = roomy.peak_extra_bytes - 1})
                .report()
                .extra_bytes);
}

}  // namespace
}  // namespace lacuna::test
