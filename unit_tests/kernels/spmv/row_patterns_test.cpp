// What is particular to the format that keeps the values in place under a table of row patterns.
#include "kernels/spmv/products.hpp"

#include <lacuna/generate.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct RowPatterns : MatrixTest<Matrix> {};
TYPED_TEST_SUITE(RowPatterns, AllMatrices, MatrixName);

// The longest row sets the lanes that share a row, the rows of a tile and the gaps in the scratch.
TYPED_TEST(RowPatterns, TakeRowsOfEveryLengthUpToTheLimit) {
  Random random = this->random(1);
  const std::vector<SpmvOptions> both = {{.variant = SpmvVariant::tiled, .format = Format::row_patterns},
                                         {.variant = SpmvVariant::row_blocks, .format = Format::row_patterns}};
  for (const int longest : {1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 27, 32, 81, 100, 255, 256, 257, 513, 1023, 1024}) {
    std::vector<int> lengths(3 + 5000 / longest, longest);
    for (std::size_t row = lengths.size() / 2; row < lengths.size(); ++row) lengths[row] = random.below(longest + 1);
    const PlainCsr A = random.matrix(lengths, 1500);
    const Numbers x = random.wholes(A.cols);
    const Numbers y = random.wholes(A.rows);
    const auto products = plan_products(this->matrix(A), Operation::none, both);
    ASSERT_EQ(products.size(), 2U);
    for (const auto& product : products) {
      EXPECT_EQ(product(2, x, -1, y), multiply(2, A, x, -1, y)) << product.name << ", " << longest;
    }
  }
  const auto too_long = this->matrix(random.matrix({1025}, 1500));
  EXPECT_TRUE(throws<PaddingError>([&] { return SpmvPlan(this->exec, too_long, both[0]); }, {"row_patterns", "1024"}));
}

TYPED_TEST(RowPatterns, TakeNodesOfAnyNumberOfRowsWithTheSameColumns) {
  Random random = this->random(2);
  PlainCsr A{0, 300};
  for (int node = 0; node < 200; ++node) {
    const std::vector<int> columns = random.matrix({random.below(20)}, A.cols).columns;
    for (int copies = 1 + random.below(7); copies > 0; --copies, ++A.rows) {
      A.columns.insert(A.columns.end(), columns.begin(), columns.end());
      A.offsets.push_back(std::ssize(A.columns));
    }
  }
  A.values = random.wholes(A.columns.size());
  const Numbers x = random.wholes(A.cols);
  const Numbers y = random.wholes(A.rows);
  const auto products = plan_products(this->matrix(A), Operation::none,
                                      {{.variant = SpmvVariant::tiled, .format = Format::row_patterns},
                                       {.variant = SpmvVariant::row_blocks, .format = Format::row_patterns}});
  ASSERT_EQ(products.size(), 2U);
  for (const auto& product : products) EXPECT_EQ(product(2, x, -1, y), multiply(2, A, x, -1, y)) << product.name;
}

TYPED_TEST(RowPatterns, AreChosenForAGridAndHoldAFewBytesARow) {
  using Scalar = typename TestFixture::Scalar;
  using Offset = typename TestFixture::Offset;
  const SpmvOptions eager{.expected_products = INT64_MAX};
  const auto grid = generate<Scalar, int, Offset>(this->exec, parse_generator("stencil27:64:unsymmetric"));
  const SpmvReport report = SpmvPlan(this->exec, grid, eager).report();
  EXPECT_EQ(report.format, Format::row_patterns) << report.reason;
  EXPECT_LE(report.extra_bytes, 5 * grid.rows());

  const auto scattered = this->matrix(this->random(2).matrix(std::vector(200000, 27), 200000));
  EXPECT_NE(SpmvPlan(this->exec, scattered, eager).report().format, Format::row_patterns);
}

}  // namespace
}  // namespace lacuna::test
