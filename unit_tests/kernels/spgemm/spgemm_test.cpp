#include "kernels/spgemm/plain_algebra.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/drop.hpp>
#include <lacuna/validate.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
using Spgemm = ProductTest<Matrix>;
TYPED_TEST_SUITE(Spgemm, AllMatrices, MatrixName);

template <class Matrix>
using SpgemmPatterns = ProductTest<Matrix>;
TYPED_TEST_SUITE(SpgemmPatterns, DoubleMatrices, MatrixName);

TYPED_TEST(Spgemm, SmallProductsHaveTheirKnownValues) {
  this->expect_product(from_table({{3, 0}, {4, 0}}), from_table({{0, 0}, {5, 6}}), no_entries(2, 2));
  this->expect_product(from_table({{1, 1}}), from_table({{0, 0, 2}, {3, 0, 0}}), {1, 3, {0, 2}, {0, 2}, {3, 2}});
  // A sum that cancels stays stored.
  this->expect_product(from_table({{1, -1}}), from_table({{2}, {2}}), {1, 1, {0, 1}, {0}, {0}});
}

TYPED_TEST(Spgemm, EmptyFactorsGiveTheRightShape) {
  auto random = this->random(1);
  this->expect_product(no_entries(0, 4), random.matrix({1, 2, 3, 0}, 3), no_entries(0, 3));
  this->expect_product(no_entries(2, 0), no_entries(0, 3), no_entries(2, 3));
  this->expect_product(random.matrix({2, 4}, 4), no_entries(4, 0), no_entries(2, 0));
  const TypeParam nothing;
  EXPECT_EQ(to_plain(spgemm(this->exec, nothing, nothing)), no_entries(0, 0));
}

TYPED_TEST(Spgemm, SeededRectangularProductsEqualTheTextbooks) {
  for (const unsigned seed : or_briefly<std::vector<unsigned>>({0, 1, 2, 3, 4, 5, 6, 7}, {0, 2, 5, 7})) {
    SCOPED_TRACE(seed);
    auto random = this->random(seed);
    const int inner = 1 + random.below(400);
    // From narrower than a word of a bitmap to wider than many of its sections.
    const int cols = 1 + random.below(std::array{20, 3000, 400000, 50000000}[seed % 4]);
    const PlainCsr A = uneven(random, 1 + random.below(120), inner, seed < 4 ? 12 : 300);
    this->expect_product(A, uneven(random, inner, cols, seed < 4 ? 600 : 25));
  }
}

TYPED_TEST(Spgemm, EveryFamilySquaredEqualsTheTextbooks) {
  auto random = this->random(2);
  for (const char* name : or_briefly<Names>({"stencil7:9", "stencil27:7", "fem3:5", "mesh:7", "rmat:8", "chains:2000"},
                                            {"stencil7:5", "fem3:2", "mesh:4", "rmat:6", "chains:500"})) {
    SCOPED_TRACE(name);
    const PlainCsr A = family(name, random);
    this->expect_product(A, A);
  }
}

TYPED_TEST(Spgemm, EveryVariantRoundsAlike) {
  auto random = this->random(3);
  for (const char* name : or_briefly<Names>({"stencil7:7", "mesh:7", "rmat:10"}, {"rmat:6"})) {
    PlainCsr plain = family(name, random);
    plain.values = random.fractions(plain.values.size());
    const auto A = this->matrix(plain);
    const auto without_long_rows = [&](const PlainCsr& C) {
      return by_rows(C.rows, C.cols, [&](int row) {
        return plain.offsets[row + 1] - plain.offsets[row] > 256 ? PlainRow() : row_of(C, row);
      });
    };
    const PlainCsr first = to_plain(spgemm(this->exec, A, A));
    constexpr bool on_gpu = !std::is_same_v<typename TestFixture::Space, Kokkos::HostSpace>;
    for (const SpgemmVariant variant : spgemm_variants) {
      const SpgemmPlan plan(this->exec, A, A, {.variant = variant});
      const PlainCsr C = to_plain(plan.matrix());
      // The others share a very long row of A among a team, all in the same way.
      const bool own_order = on_gpu && (variant == SpgemmVariant::dense || plan.report().rows_by_variant.listed > 0);
      EXPECT_TRUE(own_order ? same(without_long_rows(C), without_long_rows(first)) : same(C, first))
          << name << ' ' << to_string(variant);
    }
  }
}

// A thread of the variant `dense` tells its rows apart by a number of 16 bits.
TYPED_TEST(Spgemm, AColumnIsNotTakenForSeenManyRowsLater) {
  constexpr int period = UINT16_MAX;
  const PlainCsr A = by_rows(5 * period, period, [](int row) { return PlainRow{{row % period, 2}}; });
  const PlainCsr identity = by_rows(period, period, [](int row) { return PlainRow{{row, 1}}; });
  const auto C = spgemm(this->exec, this->matrix(A), this->matrix(identity), {.variant = SpgemmVariant::dense});
  EXPECT_TRUE(same(to_plain(C), A));
}

TYPED_TEST(Spgemm, AnInfinityReachesOnlyItsOwnEntries) {
  const PlainCsr A = from_table({{1, 1, 0}, {0, 1, 1}});
  const auto B = this->matrix(from_table({{INFINITY, 0, 0}, {0, 2, 3}, {4, 0, 5}}));
  for (const SpgemmVariant variant : spgemm_variants) {
    Numbers values = download(spgemm(this->exec, this->matrix(A), B, {.variant = variant}).values());
    EXPECT_EQ(values.at(0).real(), INFINITY);
    values[0] = 0;
    EXPECT_EQ(values, (Numbers{0, 2, 3, 4, 2, 8})) << to_string(variant);
  }
}

TYPED_TEST(Spgemm, EitherFactorCanBeTransposed) {
  auto random = this->random(4);
  const PlainCsr A = uneven(random, 50, 70, 20);
  const PlainCsr B = uneven(random, 70, 30, 20);
  const PlainCsr expected = times(A, B);
  using enum Operation;
  for (const auto& [on_a, on_b] :
       {std::pair{transpose, none}, {none, conjugate_transpose}, {conjugate_transpose, transpose}}) {
    this->expect_product(operated(A, on_a), operated(B, on_b), expected, {.operation_a = on_a, .operation_b = on_b});
  }
}

TYPED_TEST(Spgemm, AMaskGivesItsOwnPositions) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    auto random = this->random(seed);
    const int cols = seed % 2 == 0 ? 900 : 700000;
    const PlainCsr A = uneven(random, 60, 80, 80);
    const PlainCsr B = uneven(random, 80, cols, 900);
    const PlainCsr whole = times(A, B);
    const PlainCsr stray = uneven(random, 60, cols, seed < 2 ? 5 : 900);
    // Some of the product's positions, and some that it lacks.
    const PlainCsr mask = by_rows(60, cols, [&](int row) {
      PlainRow entries = row_of(stray, row);
      for (const auto& entry : row_of(whole, row)) {
        if (random.below(seed < 2 ? 300 : 3) == 0) entries.insert(entry);
      }
      return entries;
    });
    const PlainCsr expected = sampled(whole, mask);
    const auto left = this->matrix(A);
    const auto right = this->matrix(B);
    const auto M = this->matrix(mask);
    for (const SpgemmVariant variant : spgemm_variants) {
      if (runs_briefly() && variant == SpgemmVariant::dense && seed > 0) continue;
      SCOPED_TRACE(to_string(variant));
      EXPECT_TRUE(same(to_plain(spgemm(this->exec, left, right, Mask(M), {.variant = variant})), expected));
      SpgemmPlan plan(this->exec, left, right, Mask(M), {.variant = variant});
      Kokkos::deep_copy(plan.matrix().values(), NAN);
      plan.update_values(this->exec, left, right);
      EXPECT_TRUE(same(to_plain(plan.matrix()), expected));
    }
    EXPECT_EQ(to_plain(M), mask);
  }
}

TYPED_TEST(Spgemm, ZerosAndSmallEntriesAreDroppedOnRequest) {
  auto random = this->random(5);
  const PlainCsr plain = family("mesh:6", random);
  const auto A = this->matrix(plain);
  const PlainCsr whole = times(plain, plain);
  for (const double threshold : {0.0, 4.0, 1e9}) {
    const PlainCsr expected = by_rows(whole.rows, whole.cols, [&](int row) {
      PlainRow entries = row_of(whole, row);
      std::erase_if(entries,
                    [&](const auto& entry) { return entry.second == 0.0 || std::abs(entry.second) < threshold; });
      return entries;
    });
    ASSERT_LT(expected.columns.size(), whole.columns.size());
    const SpgemmOptions options = {.drop_zeros = threshold == 0, .drop_below = threshold};
    EXPECT_TRUE(same(to_plain(spgemm(this->exec, A, A, options)), expected)) << threshold;
    EXPECT_TRUE(same(to_plain(spgemm(this->exec, A, A, Mask(this->matrix(whole)), options)), expected)) << threshold;
  }
  const auto kept = drop_small(this->exec, this->matrix({1, 4, {0, 4}, {0, 1, 2, 3}, {-0.0, NAN, 0.5, -1}}), 1);
  EXPECT_EQ(download<int>(kept.columns()), (std::vector{1, 3}));
  EXPECT_EQ(to_plain(drop_small(this->exec, TypeParam())), no_entries(0, 0));
}

TYPED_TEST(Spgemm, TheResultCanBeAList) {
  const auto A = this->matrix(from_table({{1, 2}, {0, 0}, {0, 3}}));
  const auto B = this->matrix(from_table({{0, 4, 0}, {5, 0, 0}}));
  const auto C = spgemm_to_coo(this->exec, A, B);
  validate(this->exec, C);
  EXPECT_EQ(C.order(), CooOrder::sorted);
  EXPECT_EQ(download<int>(C.row_indices()), (std::vector{0, 0, 2}));
  EXPECT_EQ(download<int>(C.columns()), (std::vector{0, 1, 0}));
  EXPECT_EQ(download(C.values()), (Numbers{10, 4, 15}));
  const auto mask = this->matrix(from_table({{0, 1, 1}, {0, 0, 0}, {0, 0, 0}}));
  EXPECT_EQ(download(spgemm_to_coo(this->exec, A, B, Mask(mask)).values()), (Numbers{4, 0}));

  SpgemmPlan plan(this->exec, A, B);
  const auto list = plan.coo(this->exec);
  plan.update_values(this->exec, this->vector({1, 1, 1}), B.values());
  EXPECT_EQ(download(list.values()), (Numbers{5, 4, 5}));
}

TYPED_TEST(SpgemmPatterns, RowsAtEveryLimitAreWhole) {
  // The limits of merged products, both hash tables, a short row and a place of one byte, a piece, and hashed products.
  std::vector<int> lengths = {1, 20000};
  for (const int limit : {32, 128, 256, 512, 1024, 16384}) lengths.insert(lengths.end(), {limit - 1, limit, limit + 1});
  for (const int step : {1, 4096}) {
    for (const int length : lengths) {
      // The lengths just past a limit are the ones that could overrun scratch.
      if (runs_briefly() && (length % 2 == 0 || length % 4 == 3 || length * step > 1 << 23)) continue;
      SCOPED_TRACE(length);
      const auto every_step = [&](Number value) {
        return [=](int) {
          PlainRow entries;
          for (int k = 0; k < length; ++k) entries[k * step] = value;
          return entries;
        };
      };
      const int cols = step * (length - 1) + 1;
      this->expect_product(from_table({{1, 1}}), by_rows(2, cols, every_step(1)), by_rows(1, cols, every_step(2)));
    }
  }
}

TYPED_TEST(SpgemmPatterns, ManyShortRowsOfMixedLengthsAreKeptApart) {
  // Enough rows for a GPU's vectors to take several at once, with empty and long ones among them.
  auto random = this->random(10);
  std::vector<int> lengths(150000);
  for (int& length : lengths) length = random.below(random.below(12) == 0 ? 45 : 3);
  const PlainCsr A = random.matrix(lengths, 300);
  const PlainCsr B = uneven(random, 300, 500, 12);
  const PlainCsr whole = times(A, B);
  const PlainCsr mask = random.matrix(std::vector<int>(lengths.rbegin(), lengths.rend()), 500);
  const auto left = this->matrix(A);
  const auto right = this->matrix(B);
  EXPECT_TRUE(same(to_plain(spgemm(this->exec, left, right)), whole));
  EXPECT_TRUE(same(to_plain(spgemm(this->exec, left, right, Mask(this->matrix(mask)))), sampled(whole, mask)));
}

TYPED_TEST(SpgemmPatterns, RowsOfAAtEveryLimitAreWhole) {
  auto random = this->random(6);
  const PlainCsr A = random.matrix({3, 4, 5, 7, 8, 9, 31, 32, 33, 255, 256, 257, 3000}, 3000);
  this->expect_product(A, uneven(random, 3000, 700, 4));
}

TYPED_TEST(SpgemmPatterns, VeryLongRowsOfAGiveVeryLongRows) {
  // These have bitmaps in workspace, of one section and of several, and pieces that are summed in place.
  auto random = this->random(9);
  const PlainCsr A = random.matrix({3, 70001, or_briefly(17000, 0), 0, or_briefly(90000, 0)}, 90000);
  for (const int cols : {470000, 2000000}) {
    this->expect_product(A, random.matrix(std::vector(90000, or_briefly(2, 1)), cols));
  }
}

TYPED_TEST(SpgemmPatterns, NoMatrixIsTooWide) {
  constexpr int cols = INT32_MAX - 1;
  auto random = this->random(7);
  const PlainCsr spread = uneven(random, 40, cols, 100);
  const PlainCsr B = by_rows(40, cols, [&](int row) {
    PlainRow entries = row_of(spread, row);
    entries[0] = entries[cols - 1 - row] = 1;
    return entries;
  });
  this->expect_product(random.matrix({0, 1, 5, 40}, 40), B);
}

TYPED_TEST(SpgemmPatterns, RowsThatNearlyRepeatAreToldApart) {
  for (unsigned seed = 0; seed < or_briefly(12U, 4U); ++seed) {
    SCOPED_TRACE(seed);
    auto random = this->random(seed);
    // Bands of blocks, in which now and then one entry is missing or out of place, or a row is empty.
    const int block = 1 + static_cast<int>(seed % 3);
    const auto band = [&](int rows, int cols, int slope, const std::vector<int>& offsets) {
      return by_rows(rows, cols, [&](int row) {
        PlainRow entries;
        const int fault = random.below(60 * static_cast<int>(offsets.size()));
        for (int i = 0; i < std::ssize(offsets) && row % 97 != 50; ++i) {
          const int node = slope * (row / block) + (slope < 0 ? rows / block : 0);
          const int first = (node + offsets[i]) * block + (i == fault ? random.below(3) : 0);
          for (int column = std::max(first, 0); column < std::min(first + block, cols); ++column) {
            entries[column] = random.whole();
          }
        }
        return entries;
      });
    };
    const PlainCsr A = band(300, 700, 1 + static_cast<int>(seed % 2), {-9, -1, 0, 1, 30});
    const PlainCsr B = band(700, 900, seed % 4 == 3 ? -1 : 1, {-20, 0, 2, 5, 11, 250, 800});
    this->expect_product(A, B);
    const SpgemmPlan plan(this->exec, this->matrix(A), this->matrix(B), {.variant = SpgemmVariant::recorded});
    EXPECT_GT(plan.report().repeated_rows, 50);
  }
}

TYPED_TEST(SpgemmPatterns, AForcedVariantTakesTheRows) {
  const auto A = generate<double>(this->exec, parse_generator("stencil7:8"));
  const auto rows_of = [&](SpgemmVariant variant) {
    const SpgemmRows rows = SpgemmPlan(this->exec, A, A, {.variant = variant}).report().rows_by_variant;
    return std::vector{rows.merge, rows.hash, rows.bitmap, rows.dense, rows.recorded, rows.listed};
  };
  for (int i = 1; i < std::ssize(spgemm_variants); ++i) {
    std::vector<std::int64_t> expected(6);
    expected[i - 1] = A.rows();
    EXPECT_EQ(rows_of(spgemm_variants[i]), expected);
    EXPECT_EQ(parse_spgemm_variant(to_string(spgemm_variants[i])), spgemm_variants[i]);
  }
}

TYPED_TEST(SpgemmPatterns, BadArgumentsAreNamed) {
  const auto wide = this->matrix(from_table({{1, 2, 3}, {4, 5, 6}}));
  const auto square = this->matrix(from_table({{1, 2}, {3, 4}}));
  const auto unsorted = this->matrix({2, 2, {0, 1, 3}, {0, 1, 0}, {1, 1, 1}});
  const auto& exec = this->exec;
  EXPECT_TRUE(throws<ShapeError>([&] { return spgemm(exec, wide, wide); }, {"A is 2 x 3", "B is 2 x 3"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return spgemm(exec, square, wide, {.operation_b = Operation::transpose}); },
                                 {"the transpose of B is 3 x 2"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return spgemm(exec, square, wide, Mask(square)); }, {"mask", "2 x 2", "2 x 3"}));
  EXPECT_TRUE(throws<StructureError>([&] { return spgemm(exec, unsorted, square); }, {"A: row 1"}));
  EXPECT_TRUE(throws<StructureError>([&] { return SpgemmPlan(exec, square, unsorted); }, {"B: row 1"}));
  EXPECT_TRUE(throws<StructureError>([&] { return spgemm(exec, square, square, Mask(unsorted)); }, {"mask: row 1"}));

  const auto with = [&](const SpgemmOptions& options) { return [=] { return spgemm(exec, square, square, options); }; };
  EXPECT_TRUE(throws<ArgumentError>(with({.drop_below = -1}), {"drop_below"}));
  EXPECT_TRUE(throws<ArgumentError>(with({.drop_below = NAN}), {"drop_below"}));
  EXPECT_TRUE(throws<ArgumentError>(with({.max_extra_bytes = -1}), {"max_extra_bytes"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return SpgemmPlan(exec, square, square, {.drop_zeros = true}); }, {"mask"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return drop_small(exec, square, -2); }, {"-2"}));
  EXPECT_TRUE(throws<ArgumentError>([] { return parse_spgemm_variant("heap"); }, {"heap", "bitmap"}));
}

}  // namespace
}  // namespace lacuna::test
