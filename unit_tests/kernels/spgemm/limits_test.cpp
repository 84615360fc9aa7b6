// Products whose counts pass 32 bits.
#include "kernels/spgemm/plain_algebra.hpp"
#include "support/tools.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
using SpgemmOverflow = MatrixTest<Matrix>;
TYPED_TEST_SUITE(SpgemmOverflow, AllMatrices, MatrixName);

template <class Matrix>
using SpgemmLimits = MatrixTest<Matrix>;
TYPED_TEST_SUITE(SpgemmLimits, DoubleMatrices, MatrixName);

PlainCsr ones(int rows, int cols) {
  PlainCsr A = Random(0, false).matrix(std::vector(rows, cols), cols);
  A.values.assign(A.values.size(), 1);
  return A;
}

TYPED_TEST(SpgemmOverflow, AResultThatCannotBeHeldIsRefusedBeforeItIsAllocated) {
  constexpr bool narrow = sizeof(typename TestFixture::Offset) == 4;
  using Expected = std::conditional_t<narrow, OverflowError, MemoryError>;
  const int size = narrow ? 46341 : 1000000;
  const auto column = this->matrix(ones(size, 1));
  const auto row = this->matrix(ones(1, size));
  for (const SpgemmVariant variant : spgemm_variants) {
    const auto product = [&] { return spgemm(this->exec, column, row, {.variant = variant}); };
    const Events events = record([&] {
      EXPECT_TRUE(
          throws<Expected>(product, {narrow ? "64-bit offsets" : "free", std::to_string(std::int64_t{size} * size)}));
    });
    EXPECT_EQ(std::ranges::count(events.allocations, "lacuna::csr::columns"), 0);
  }
}

TYPED_TEST(SpgemmLimits, AnOverflowThatOnlyCountingShowsIsRefusedToo) {
  constexpr int size = 46342;
  const PlainCsr halves = by_rows(2, size, [](int row) {
    PlainRow entries;
    for (int column = row; column < size; column += 2) entries[column] = 1;
    return entries;
  });
  const auto product = [&] { return SpgemmPlan(this->exec, this->matrix(ones(size, 2)), this->matrix(halves)); };
  EXPECT_TRUE(throws<OverflowError>(product, {"has 2147580964 entries", "64-bit offsets"}));
}

TYPED_TEST(SpgemmLimits, ProductsAreCountedIn64Bits) {
  constexpr int size = 1291;
  const PlainCsr plain = ones(size, size);
  const PlainCsr expected = with_values(plain, Numbers(plain.values.size(), size));
  const auto A = this->matrix(plain);
  for (const SpgemmVariant variant : spgemm_variants) {
    // A list cannot count that far in 32 bits, and gives way.
    if (variant != SpgemmVariant::automatic && variant != SpgemmVariant::listed && !runs_large_tests()) continue;
    const SpgemmPlan plan(this->exec, A, A, {.variant = variant});
    EXPECT_EQ(plan.report().products, 2151685171);
    EXPECT_EQ(plan.report().rows_by_variant.listed, 0);
    EXPECT_TRUE(same(to_plain(plan.matrix()), expected)) << to_string(variant);
  }
}

}  // namespace
}  // namespace lacuna::test
