// Conversions between CSR and the padded formats.
#include "kernels/spmv/products.hpp"
#include "support/tools.hpp"

#include <lacuna/validate.hpp>

#include <cmath>

namespace lacuna::test {
namespace {

template <class Matrix>
struct Padded : MatrixTest<Matrix> {
  template <class Other>
  PlainCsr back(const Other& B) const {
    return to_plain(to_csr<typename Matrix::offset_type>(this->exec, B));
  }

  /// Returns how many formats took it.
  int expect_round_trips(const PlainCsr& plain, const ConversionOptions& options = {}) const {
    const auto A = this->matrix(plain);
    int formats = 0;
    const auto check = [&](const char* name, const auto& B) {
      ++formats;
      validate(this->exec, B);
      EXPECT_EQ(back(copy_to<typename Matrix::memory_space>(this->exec, copy_to<HostSpace>(this->exec, B))), plain);
      EXPECT_EQ(conversion_bytes(this->exec, A, parse_format(name), options), B.bytes());
    };
    for_each_padded_format(A, check, options);
    return formats;
  }
};
TYPED_TEST_SUITE(Padded, AllMatrices, MatrixName);

TYPED_TEST(Padded, EmptyShapesSurvive) {
  for (const PlainCsr& A : {PlainCsr{}, PlainCsr{0, 3}, PlainCsr{3, 0, {0, 0, 0, 0}}, PlainCsr{3, 3, {0, 0, 0, 0}}}) {
    EXPECT_EQ(this->expect_round_trips(A), 5);
  }
}

TYPED_TEST(Padded, StoredZerosSurviveAndPaddingAddsNoEntry) {
  EXPECT_EQ(this->expect_round_trips({3, 3, {0, 3, 4, 5}, {0, 1, 2, 1, 0}, {0, 1, -0.0, 0, 5}}), 5);
}

TYPED_TEST(Padded, BlocksKeepTheWidthOfTheirOffsets) {
  const PlainCsr plain{1, 2, {0, 1}, {1}, {5}};
  const TypeParam A = to_csr(this->exec, to_bsr(this->exec, this->matrix(plain)));
  EXPECT_EQ(to_plain(A), plain);
}

TYPED_TEST(Padded, RandomShapesWithRandomOptions) {
  for (unsigned seed = 0; seed < or_briefly(20U, 5U); ++seed) {
    SCOPED_TRACE(seed);
    auto random = this->random(seed);
    const ConversionOptions options{.slice_height = 1 + random.below(70),
                                    .sort_window = 1 + random.below(2) * random.below(3000),
                                    .ell_width = random.below(6),
                                    .block_size = 1 + random.below(40)};
    EXPECT_EQ(this->expect_round_trips(random.banded(1 + random.below(1500), 1 + random.below(1500))), 5);
    EXPECT_GE(this->expect_round_trips(random.banded(1 + random.below(300), 1 + random.below(300)), options), 4);
    EXPECT_GE(this->expect_round_trips(random.any_matrix(), seed % 2 == 0 ? options : ConversionOptions{}), 1);
  }
}

TYPED_TEST(Padded, UpdateValuesRefillsEveryFormat) {
  auto random = this->random(3);
  for (PlainCsr plain : {random.banded(1100, 1200), random.any_matrix()}) {
    const auto A = this->matrix(plain);
    plain.values = random.wholes(plain.values.size());
    const auto refill = [&](const char*, const auto& B) {
      update_values(this->exec, this->matrix(plain), B);
      EXPECT_EQ(this->back(B), plain);
    };
    for_each_padded_format(A, refill);
    refill("coo", to_coo(this->exec, A));
  }
}

template <class Matrix>
struct PaddedLayout : Padded<Matrix> {
  using Space = typename Matrix::memory_space;

  /// [[1, 0, 2, 0], [0, 3, 0, 0], [4, 5, 6, 0]]
  const PlainCsr plain{3, 4, {0, 2, 3, 6}, {0, 2, 1, 0, 1, 2}, {1, 2, 3, 4, 5, 6}};
  const Matrix A = this->matrix(plain);

  /// The first row and the first column are full.
  Matrix arrow(int size) const {
    PlainCsr result = this->random(0).matrix({size}, size);
    for (; result.rows < size; ++result.rows) {
      result.columns.push_back(0);
      result.values.emplace_back(1);
      result.offsets.push_back(std::ssize(result.columns));
    }
    return this->matrix(result);
  }
};
TYPED_TEST_SUITE(PaddedLayout, DoubleMatrices, MatrixName);

using Indices = std::vector<int>;

TYPED_TEST(PaddedLayout, ArraysAreAsTheHeadersSay) {
  const auto ell = to_ell(this->exec, this->A);
  EXPECT_EQ(download<int>(ell.columns()), (Indices{0, 1, 0, 2, -1, 1, -1, -1, 2}));
  EXPECT_EQ(download(ell.values()), (Numbers{1, 3, 4, 2, 0, 5, 0, 0, 6}));

  const auto dia = to_dia(this->exec, this->A);
  EXPECT_EQ(download<int>(dia.offsets()), (Indices{-2, -1, 0, 2}));
  EXPECT_EQ(download(dia.values()), (Numbers{0, 0, 4, 0, 0, 5, 1, 3, 6, 2, 0, 0}));

  const auto sell = to_sell(this->exec, this->A, {.slice_height = 2, .sort_window = 4});
  EXPECT_EQ(download<int>(sell.row_order()), (Indices{2, 0, 1}));
  EXPECT_EQ(download<int>(sell.slice_offsets()), (Indices{0, 3, 4}));
  EXPECT_EQ(download<int>(sell.columns()), (Indices{0, 0, 1, 2, 2, -1, 1, -1}));

  const auto hyb = to_hyb(this->exec, this->A, {.ell_width = 1});
  EXPECT_EQ(download(hyb.ell().values()), (Numbers{1, 3, 4}));
  EXPECT_EQ(download<int>(hyb.remainder().row_indices()), (Indices{0, 2, 2}));
  EXPECT_EQ(download(hyb.remainder().values()), (Numbers{2, 5, 6}));

  const auto bsr = to_bsr(this->exec, this->A, {.block_size = 2});
  EXPECT_EQ(download<int>(bsr.offsets()), (Indices{0, 2, 4}));
  EXPECT_EQ(download<int>(bsr.columns()), (Indices{0, 1, 0, 1}));
  EXPECT_EQ(download(bsr.values()), (Numbers{1, 0, 0, 3, 2, 0, 0, 0, 4, 5, 0, 0, 6, 0, 0, 0}));
}

TYPED_TEST(PaddedLayout, DefaultSizesFollowTheMatrix) {
  EXPECT_EQ(to_hyb(this->exec, this->matrix(this->random(1).matrix({1, 1, 2, 2, 4, 90}, 100))).ell().width(), 4);
  for (int size = 2; size <= 6; ++size) {
    EXPECT_EQ(to_bsr(this->exec, this->matrix(this->random(1).blocked(40, size))).block_size(), size);
  }
}

TYPED_TEST(PaddedLayout, ADiagonalBelowATallMatrix) {
  // The padding holds anything.
  const Dia<double, typename TestFixture::Space> B(5, 2, this->indices({-2}), this->vector({NAN, 1, 7, 9, INFINITY}));
  EXPECT_EQ(this->back(B), (PlainCsr{5, 2, {0, 0, 0, 1, 2, 2}, {0, 1}, {7, 9}}));
  EXPECT_EQ(one_shot<double>("dia", B)(1, {1, 2}, 0, Numbers(5, NAN)), (Numbers{0, 0, 7, 18, 0}));
}

TYPED_TEST(PaddedLayout, EllSlotsMayComeInAnyOrder) {
  const Ell<double, typename TestFixture::Space> B(2, 3, 3, this->indices({2, -1, 0, 1, 2, -1}),
                                                   this->vector({1, NAN, 2, 3, 4, 9}));
  EXPECT_EQ(this->back(B), (PlainCsr{2, 3, {0, 2, 3}, {0, 2, 1}, {2, 5, 3}}));
  EXPECT_EQ(one_shot<double>("ell", B)(1, {1, 10, 100}, 0, {NAN, NAN}), (Numbers{502, 30}));
}

TYPED_TEST(PaddedLayout, ABlowUpIsRefusedBeforeItIsAllocated) {
  const auto arrow = this->arrow(46500);
  const auto expect_refusal = [&](Format format, const auto& convert) {
    const std::int64_t bytes = conversion_bytes(this->exec, arrow, format);
    EXPECT_GT(bytes, std::int64_t{46500} * 46500 * 12);
    const Events events = record([&] {
      EXPECT_TRUE(throws<PaddingError>(
          convert, {std::string(to_string(format)), std::to_string(bytes) + " bytes", "limit of 8"}));
    });
    EXPECT_LT(events.largest_allocation, arrow.bytes());
  };
  expect_refusal(Format::ell, [&] { return to_ell(this->exec, arrow); });
  expect_refusal(Format::dia, [&] { return to_dia(this->exec, arrow); });
}

TYPED_TEST(PaddedLayout, TheLimitCanBeMovedButNotPastTheMemory) {
  const auto small = this->arrow(100);
  const double ratio = static_cast<double>(to_ell(this->exec, small).bytes()) / static_cast<double>(small.bytes());
  EXPECT_EQ(to_ell(this->exec, small, {.padding_limit = ratio}).width(), 100);
  EXPECT_TRUE(throws<PaddingError>([&] { return to_ell(this->exec, small, {.padding_limit = ratio - 0.01}); },
                                   {"120000 bytes"}));

  const auto huge = this->arrow(2000000);
  EXPECT_TRUE(
      throws<MemoryError>([&] { return to_ell(this->exec, huge, {.padding_limit = INFINITY}); }, {"ell", "are free"}));
}

TYPED_TEST(PaddedLayout, BadOptionsAndBadRowsAreNamed) {
  const auto& A = this->A;
  EXPECT_TRUE(
      throws<ArgumentError>([&] { return to_sell(this->exec, A, {.slice_height = 0}); }, {"slice_height is 0"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return to_sell(this->exec, A, {.sort_window = 0}); }, {"sort_window is 0"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return to_hyb(this->exec, A, {.ell_width = -1}); }, {"ell_width is -1"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { return to_bsr(this->exec, A, {.block_size = 2000}); }, {"block_size is 2000"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return to_ell(this->exec, A, {.padding_limit = NAN}); }, {"padding_limit"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { return conversion_bytes(this->exec, A, Format::automatic); }, {"auto is not"}));

  for (const Indices& columns : {Indices{0, 0, 0}, Indices{2, 0, 1}, Indices{0, 1, 3}}) {
    const auto bad = this->matrix({2, 3, {0, 0, 3}, columns, {1, 1, 1}});
    EXPECT_TRUE(throws<StructureError>([&] { return to_ell(this->exec, bad); }, {"to_ell: row 1"}));
    EXPECT_TRUE(throws<StructureError>([&] { return to_dia(this->exec, bad); }, {"to_dia: row 1"}));
    EXPECT_TRUE(throws<StructureError>([&] { return to_sell(this->exec, bad); }, {"to_sell: row 1"}));
    EXPECT_TRUE(throws<StructureError>([&] { return to_hyb(this->exec, bad); }, {"to_hyb: row 1"}));
    EXPECT_TRUE(throws<StructureError>([&] { return to_bsr(this->exec, bad); }, {"to_bsr: row 1"}));
  }
}

TYPED_TEST(PaddedLayout, UpdateValuesRefusesAPatternThatDoesNotFit) {
  const PlainCsr plain{2, 9, {0, 1, 3}, {0, 0, 1}, {1, 2, 3}};
  const auto refuses = [&](const char*, const auto& B) {
    for (const PlainCsr& other :
         {PlainCsr{2, 9, {0, 1, 3}, {0, 0, 8}, {7, 7, 7}}, PlainCsr{2, 9, {0, 1, 4}, {0, 0, 1, 8}, {7, 7, 7, 7}},
          PlainCsr{2, 8, {0, 1, 3}, {0, 0, 1}, {7, 7, 7}}}) {
      EXPECT_TRUE(
          throws<StructureError>([&] { update_values(this->exec, this->matrix(other), B); }, {"update_values"}));
    }
    EXPECT_EQ(this->back(B), plain);
  };
  for_each_padded_format(this->matrix(plain), refuses, {.ell_width = 1});
  refuses("coo", to_coo(this->exec, this->matrix(plain)));
}

TYPED_TEST(PaddedLayout, ConstructorsCheckExtents) {
  using Space = typename TestFixture::Space;
  const auto three = this->indices({0, 0, 0});
  const auto values = this->vector({1, 1, 1});
  EXPECT_TRUE(throws<ShapeError>([&] { return Ell<double, Space>(2, 2, 2, three, values); },
                                 {"columns has 3", "2 equal parts"}));
  EXPECT_TRUE(
      throws<ShapeError>([&] { return Dia<double, Space>(2, 2, three, values); }, {"values has 3", "at least 2"}));
  EXPECT_TRUE(
      throws<ShapeError>([&] { return Sell<double, Space>(2, 2, 3, {}, {}, three, values); }, {"slice_offsets has 0"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return Bsr<double, Space>(4, 4, 2, three, three, values); },
                                 {"values has 3", "needs 12"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return Hyb<double, Space>({2, 2, 0, {}, {}}, {}); }, {"0 x 0", "2 x 2"}));
}

TYPED_TEST(PaddedLayout, ValidateAndToCsrNameTheFault) {
  using Space = typename TestFixture::Space;
  const auto expect_fault = [&](const auto& B, const std::string& fault) {
    EXPECT_TRUE(throws<StructureError>([&] { validate(this->exec, B); }, {fault}));
    EXPECT_TRUE(throws<StructureError>([&] { return this->back(B); }, {fault}));
  };
  const auto values = this->vector({1, 1, 1, 1});
  const auto sell = [&](const Indices& offsets, const Indices& order, const Indices& columns) {
    return Sell<double, Space>(2, 2, 2, upload<std::int64_t, Space>(offsets), this->indices(order),
                               this->indices(columns), values);
  };
  expect_fault(Ell<double, Space>(2, 2, 2, this->indices({0, -2, 1, 0}), values), "row 1 has column -2");
  expect_fault(Dia<double, Space>(2, 2, this->indices({1, 1}), values), "diagonal 1 has offset 1 after 1");
  expect_fault(sell({0, 3}, {}, {0, 0, 1, 1}), "slice 0 has offsets 0 and 3");
  expect_fault(sell({0, 2}, {1, 1}, {0, 0, 1, 1}), "row 0 appears 0 times");
  expect_fault(sell({0, 2}, {1, 0}, {0, 0, 2, 1}), "row 1 has column 2");
  expect_fault(Bsr<double, Space>(2, 2, 2, this->indices({0, 1}), this->indices({1}), values),
               "in blocks: row 0 has column 1");
  const Coo<double, Space> unsorted(2, 2, this->indices({0, 1, 0, 1}), this->indices({0, 0, 1, 1}), values,
                                    CooOrder::sorted);
  expect_fault(Hyb<double, Space>({2, 2, 0, {}, {}}, unsorted), "remainder: entry 2 at row 0, column 1");
}

}  // namespace
}  // namespace lacuna::test
