#include "kernels/spmv/products.hpp"

#include <lacuna/convert.hpp>

#include <cmath>
#include <limits>

namespace lacuna::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Matrix>
struct Spmv : MatrixTest<Matrix> {
  static void expect_all(const Matrix& A, Number alpha, const Numbers& x, Number beta, const Numbers& y,
                         const Numbers& expected) {
    for (const auto& product : all_products(A)) EXPECT_EQ(product(alpha, x, beta, y), expected) << product.name;
  }

  /// With a poisoned y and beta = 0, and with a general alpha and beta.
  template <class Products>
  void expect_sequential(const PlainCsr& A, Random& random, const Products& products) const {
    const Numbers x = random.wholes(A.cols);
    const Numbers y = random.wholes(A.rows);
    const Numbers poison(A.rows, nan);
    const Number alpha = random.whole();
    const Number beta = random.whole();
    const Numbers plain = multiply(1, A, x, 0, y);
    const Numbers scaled = multiply(alpha, A, x, beta, y);
    for (const auto& product : products) {
      EXPECT_EQ(product(1, x, 0, poison), plain) << product.name;
      EXPECT_EQ(product(alpha, x, beta, y), scaled) << product.name;
    }
  }

  void expect_sequential(const PlainCsr& A, Random& random) const {
    expect_sequential(A, random, all_products(this->matrix(A)));
  }

  void expect_sequential(const std::vector<int>& lengths, int cols) const {
    auto random = this->random(7);
    expect_sequential(random.matrix(lengths, cols), random);
  }
};
TYPED_TEST_SUITE(Spmv, AllMatrices, MatrixName);

TYPED_TEST(Spmv, ZeroBetaOverwritesNanEvenInAnEmptyRow) {
  this->expect_all(this->matrix({2, 2, {0, 1, 1}, {0}, {2}}), 1, {3, 5}, 0, {nan, infinity}, {6, 0});
}

TYPED_TEST(Spmv, ZeroAlphaReadsNeitherMatrixNorX) {
  const auto A = this->matrix({2, 1, {0, 1, 2}, {0, 0}, {nan, 1}});
  this->expect_all(A, 0, {infinity}, 3, {1, 2}, {3, 6});
  this->expect_all(A, 0, {infinity}, 0, {nan, nan}, {0, 0});
}

TYPED_TEST(Spmv, ShapesWithNoEntries) {
  this->expect_all(TypeParam(3, 0, {}, {}, {}), 1, {}, 2, {1, 2, 3}, {2, 4, 6});
  this->expect_all(TypeParam(0, 3, {}, {}, {}), 1, {1, 2, 3}, 2, {}, {});
  this->expect_all(TypeParam(), 1, {}, 0, {}, {});
  this->expect_all(TypeParam(5000, 5000, {}, {}, {}), 1, Numbers(5000, 1), 0, Numbers(5000, nan), Numbers(5000, 0));
}

TYPED_TEST(Spmv, CoordinatesInColumnOrder) {
  const Coo<typename TestFixture::Scalar, typename TestFixture::Space> list(
      2, 2, this->indices({0, 1, 0, 1}), this->indices({0, 0, 1, 1}), this->vector({1, 2, 3, 4}));
  EXPECT_EQ(one_shot<typename TestFixture::Scalar>("coo", list)(1, {1, 10}, 0, {nan, nan}), (Numbers{31, 42}));
  this->expect_all(to_csr<typename TestFixture::Offset>(this->exec, list), 1, {1, 10}, 0, {nan, nan}, {31, 42});
}

TYPED_TEST(Spmv, CoordinatesInAnyOrderWithRepeats) {
  auto random = this->random(12);
  const PlainCsr A = random.banded(500, 400);
  std::vector<std::pair<int, std::int64_t>> entries;
  for (int row = 0; row < A.rows; ++row) {
    for (std::int64_t k = A.offsets[row]; k < A.offsets[row + 1]; ++k) entries.insert(entries.end(), 2, {row, k});
  }
  random.shuffle(entries);
  std::vector<int> rows;
  std::vector<int> columns;
  Numbers halves;
  for (const auto& [row, k] : entries) {
    rows.push_back(row);
    columns.push_back(A.columns[k]);
    halves.push_back(A.values[k] / 2.0);
  }
  using Scalar = typename TestFixture::Scalar;
  const Coo<Scalar, typename TestFixture::Space> list(A.rows, A.cols, this->indices(rows), this->indices(columns),
                                                      this->vector(halves));
  this->expect_sequential(A, random, std::vector{one_shot<Scalar>("coo", list)});
}

TYPED_TEST(Spmv, PaddingNeverMakesANanButAStoredZeroDoes) {
  const auto products = all_products(this->matrix({3, 3, {0, 2, 3, 4}, {0, 1, 2, 0}, {1, 2, 3, -0.0}}));
  ASSERT_EQ(products.size(), all_product_count);
  for (const auto& product : products) {
    const Numbers y = product(1, {infinity, 1, 1}, 0, Numbers(3));
    EXPECT_TRUE(y[0] == infinity || is_complex<typename TestFixture::Scalar>) << product.name;
    EXPECT_EQ(y[1], 3.0) << product.name;
    EXPECT_TRUE(std::isnan(y[2].real())) << product.name;
  }
}

TYPED_TEST(Spmv, RandomBandsInEveryFormat) {
  for (unsigned seed = 0; seed < or_briefly(15U, 3U); ++seed) {
    SCOPED_TRACE(seed);
    auto random = this->random(seed);
    const PlainCsr A = random.banded(1 + random.below(1500), 1 + random.below(1500));
    const auto products = all_products(this->matrix(A));
    EXPECT_EQ(products.size(), all_product_count);
    this->expect_sequential(A, random, products);
  }
}

TYPED_TEST(Spmv, BlocksOfEverySizeWholeAndRagged) {
  auto random = this->random(13);
  for (const int size : {1, 2, 3, 4, 5, 6, 7, 11, 16, 17, 40}) {
    SCOPED_TRACE(size);
    std::vector<SpmvOptions> list = {
        {.variant = SpmvVariant::row_per_thread, .format = Format::bsr},
        {.variant = size <= 16 ? SpmvVariant::lane_per_element : SpmvVariant::automatic, .format = Format::bsr},
        {.variant = SpmvVariant::row_per_thread, .format = Format::sliced_dia},
        {.variant = SpmvVariant::row_blocks, .format = Format::sliced_dia}};
    for (SpmvOptions& options : list) options.conversion.block_size = size;
    for (const PlainCsr& A : {random.blocked(400 / size, size), random.banded(131, 97)}) {
      const auto products = plan_products(this->matrix(A), Operation::none, list);
      EXPECT_EQ(products.size(), list.size());
      this->expect_sequential(A, random, products);
    }
  }
}

TYPED_TEST(Spmv, TilesWithPagesAroundTheLimitOfShortColumns) {
  auto random = this->random(14);
  for (const int pages : {127, 128, 129, 130, 450}) {
    const PlainCsr A = random.matrix(std::vector<int>(60, 400), 512 * pages);
    this->expect_sequential(A, random,
                            plan_products(this->matrix(A), Operation::none, {{.format = Format::short_csr}}));
  }
}

TYPED_TEST(Spmv, TilesWhoseColumnsSpanAboutSixteenBits) {
  auto random = this->random(16);
  for (const int span : {65534, 65535, 65536, 200000}) {
    const PlainCsr A{2, span + 8, {0, 2, 5}, {7, 300, 9, span + 6, span + 7}, random.wholes(5)};
    this->expect_sequential(A, random,
                            plan_products(this->matrix(A), Operation::none, {{.format = Format::short_csr}}));
  }
}

TYPED_TEST(Spmv, WiderVectorsAreSummedInDoublePrecision) {
  auto random = this->random(15);
  for (const PlainCsr& A : {random.banded(700, 600), random.matrix({5, 9000, 0, 600}, 9000)}) {
    // No sum of these is exact in single precision.
    Numbers x = random.wholes(A.cols);
    for (Number& element : x) element += random.whole() * 0x1p-30;
    for (const auto& product : all_products<TypeParam, Widened<typename TestFixture::Scalar>>(this->matrix(A))) {
      EXPECT_EQ(product(1, x, 0, Numbers(A.rows, nan)), multiply(A, x)) << product.name;
    }
  }
}

TYPED_TEST(Spmv, InfinityStaysInItsOwnRows) {
  // Rows on every path of every kernel share tiles, chunks and aligned loads with a row whose products are infinite.
  PlainCsr A{0, 9001};
  for (const int length : {1, 3, 200, 9000, 5}) {
    A.columns.push_back(0);
    A.offsets.push_back(std::ssize(A.columns));
    for (int column = 1; column <= length; ++column) A.columns.push_back(column);
    A.offsets.push_back(std::ssize(A.columns));
    A.rows += 2;
  }
  A.values.assign(A.columns.size(), 1);
  Numbers x(A.cols, 1);
  x[0] = infinity;
  for (const auto& product : all_products(this->matrix(A))) {
    const Numbers y = product(1, x, 0, Numbers(A.rows));
    for (int i = 0; i < A.rows; i += 2) {
      // Scaling a complex infinity by 1 + 0i makes a NaN.
      EXPECT_TRUE(y[i].real() == infinity || (is_complex<typename TestFixture::Scalar> && std::isnan(y[i].real())))
          << product.name;
      EXPECT_EQ(y[i + 1], Number(static_cast<double>(A.offsets[i + 2] - A.offsets[i + 1]))) << product.name;
    }
  }
}

TYPED_TEST(Spmv, RandomShapes) {
  for (unsigned seed = 0; seed < or_briefly(25U, 4U); ++seed) {
    SCOPED_TRACE(seed);
    auto random = this->random(seed);
    this->expect_sequential(random.any_matrix(), random);
  }
}

TYPED_TEST(Spmv, RowsAroundEveryLimitAtEveryAlignment) {
  std::vector<int> lengths;
  for (const int limit : {16, 32, 64, 128, 256, 480, 512, 960, 1024, 2048, 4096, 8192}) {
    for (const int shift : {0, 1, 15, 31}) lengths.insert(lengths.end(), {shift, limit - 1, limit, limit + 1});
  }
  this->expect_sequential(lengths, 9000);
}

TYPED_TEST(Spmv, RowsOfOneLength) {
  for (const int length : {1, 2, 7, 13, 16, 32, 81, 129, 481}) {
    SCOPED_TRACE(length);
    this->expect_sequential(std::vector<int>(or_briefly(60000, 5000) / length, length), 500);
  }
}

TYPED_TEST(Spmv, AMillionEntriesInARowAmongEmptyRows) {
  std::vector<int> lengths(300000);
  lengths[1] = 3;
  lengths[150000] = 1000000;
  lengths.back() = 20000;
  auto random = this->random(7);
  const PlainCsr A = random.matrix(lengths, 1000003);
  // Finding the blocks or the diagonals of one row is sequential, which takes a GPU seconds here.
  auto unpadded = all_plan_options();
  std::erase_if(unpadded, [](const SpmvOptions& options) {
    return options.format == Format::bsr || options.format == Format::sliced_dia;
  });
  auto products = plan_products(this->matrix(A), Operation::none, unpadded);
  products.push_back(one_shot<typename TestFixture::Scalar>("csr", this->matrix(A)));
  this->expect_sequential(A, random, products);
}

TYPED_TEST(Spmv, RoundedResultsHaveTheSameBitsOnEveryRun) {
  auto random = this->random(3);
  std::vector<int> lengths(2000, 9);
  for (std::size_t row = 0; row < lengths.size(); row += 100) lengths[row] = 200 + random.below(20000);
  PlainCsr plain = random.matrix(lengths, 30000);
  plain.values = random.fractions(plain.values.size());
  const auto A = this->matrix(plain);
  const Numbers x = random.fractions(plain.cols);
  const Numbers y(plain.rows);

  std::vector<Numbers> first;
  for (const auto& product : all_products(A)) first.push_back(product(1, x, 0, y));
  for (int run = 0; run < or_briefly(5, 1); ++run) {
    const auto products = all_products(A);
    for (std::size_t i = 0; i < products.size(); ++i) EXPECT_EQ(products[i](1, x, 0, y), first[i]) << products[i].name;
  }
}

TYPED_TEST(Spmv, TheOneShotCallTakesUnsortedRows) {
  const auto y = this->vector({nan});
  spmv(this->exec, this->matrix({1, 3, {0, 3}, {2, 0, 2}, {1, 2, 4}}), this->vector({1, 10, 100}), y);
  EXPECT_EQ(download(y), Numbers{502});
}

template <class Matrix>
using SpmvArguments = MatrixTest<Matrix>;
TYPED_TEST_SUITE(SpmvArguments, DoubleMatrices, MatrixName);

TYPED_TEST(SpmvArguments, ARefusedCallLeavesYUntouched) {
  const auto A = this->matrix({2, 3, {0, 1, 2}, {0, 2}, {1, 1}});
  const auto all = this->vector({1, 2, 3, 4, 5});
  const auto part = [&](int begin, int end) { return Kokkos::subview(all, Kokkos::pair(begin, end)); };
  for (const auto& product : all_products(A)) {
    const auto call = [&](auto x, auto y) { return [&, x, y] { product.apply(this->exec, 1, x, 0, y); }; };
    EXPECT_TRUE(throws<ShapeError>(call(part(0, 2), part(3, 5)), {"x has 2", "needs 3"}));
    EXPECT_TRUE(throws<ShapeError>(call(part(0, 3), part(4, 5)), {"y has 1", "needs 2"}));
    EXPECT_TRUE(throws<ShapeError>(call(part(0, 3), part(2, 4)), {"y overlaps x"}));
    EXPECT_TRUE(throws<ShapeError>(call(part(1, 4), part(0, 2)), {"y overlaps x"}));
    if (!product.name.starts_with("one-shot") || product.name.ends_with("csr")) {
      EXPECT_TRUE(throws<ShapeError>(call(part(0, 3), A.values()), {"y overlaps the values"}));
    }
    EXPECT_EQ(download(all), (Numbers{1, 2, 3, 4, 5}));
  }
  spmv(this->exec, A, part(0, 3), part(3, 5));
  EXPECT_EQ(download(all), (Numbers{1, 2, 3, 1, 3}));
}

TYPED_TEST(SpmvArguments, AnInPlacePlanSeesChangedValues) {
  const auto A = this->matrix({1, 2, {0, 2}, {0, 1}, {1, 2}});
  SpmvPlan built(this->exec, A, {.in_place = true});
  const auto plan = std::move(built);
  Kokkos::deep_copy(A.values(), this->vector({3, 4}));
  const auto y = this->vector({nan});
  plan.apply(this->exec, this->vector({1, 10}), y);
  EXPECT_EQ(download(y), Numbers{43});
  EXPECT_EQ(std::pair(plan.rows(), plan.cols()), std::pair(1, 2));
}

TYPED_TEST(SpmvArguments, UpdateValuesTakesTheSamePatternOnly) {
  const auto columns = this->indices({0, 2});
  const TypeParam A(2, 3, this->indices({0, 1, 2}), columns, this->vector({1, 2}));
  SpmvPlan plan(this->exec, A);
  const auto update = [&](const TypeParam& B) { return [&, B] { plan.update_values(this->exec, B); }; };
  update(this->matrix({2, 3, {0, 1, 2}, {0, 2}, {5, 7}}))();

  EXPECT_TRUE(throws<StructureError>(update(this->matrix({2, 3, {0, 1, 2}, {2, 0}, {9, 9}})), {"another pattern"}));
  EXPECT_TRUE(throws<StructureError>(update(this->matrix({2, 3, {0, 2, 2}, {0, 2}, {9, 9}})), {"another pattern"}));
  EXPECT_TRUE(throws<StructureError>(update(this->matrix({2, 4, {0, 1, 2}, {0, 2}, {9, 9}})), {"2 x 4", "2 x 3"}));
  Kokkos::deep_copy(columns, this->indices({1, 2}));
  EXPECT_TRUE(throws<StructureError>(update(A), {"another pattern"}));

  const auto y = this->vector({nan, nan});
  plan.apply(this->exec, this->vector({1, 10, 100}), y);
  EXPECT_EQ(download(y), (Numbers{5, 700}));
}

TYPED_TEST(SpmvArguments, WorkIsCutFinelyForLittleMemory) {
  std::vector<int> skewed(1000000);
  skewed[7] = 1000000;
  std::vector<int> alternating(4000, 481);
  for (std::size_t row = 0; row < alternating.size(); row += 2) alternating[row] = 1;
  for (const SpmvVariant variant : {SpmvVariant::tiled, SpmvVariant::row_blocks}) {
    for (const auto& lengths : {skewed, alternating, std::vector<int>(2000, 481), std::vector<int>(500000, 1)}) {
      const auto A = this->matrix(this->random(1).matrix(lengths, 1000000));
      const SpmvReport report = SpmvPlan(this->exec, A, {.in_place = true, .variant = variant}).report();
      EXPECT_LE(report.extra_bytes, A.bytes() * 3 / 100);
      EXPECT_GE(report.tiles + report.split_rows, A.rows() / 8192);
      if (lengths == skewed) {
        EXPECT_EQ(report.split_rows, 1);
      }
    }
  }
}

}  // namespace
}  // namespace lacuna::test
