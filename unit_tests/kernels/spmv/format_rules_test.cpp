// The rules are pure functions, so a machine with no GPU can test what they choose for one.
#include "kernels/spmv/format_rules.hpp"

#include <gtest/gtest.h>

namespace lacuna::detail {
namespace {

constexpr std::int64_t million = 1000000;

SpmvProblem on_gpu(std::int64_t rows, std::int64_t nnz) {
  return {.rows = rows,
          .cols = rows,
          .nnz = nnz,
          .scalar_bytes = 8,
          .offset_bytes = 4,
          .complex = false,
          .gpu = true,
          .threads = 270000};
}

/// With the promise of fixed values, for rows that turn out to have too many patterns.
Format first(const SpmvProblem& problem, const SpmvProfile& profile, SpmvOptions options = {}) {
  options.fixed_values = true;
  const auto ranking = rank_formats(problem, profile, options);
  return ranking.at(ranking.at(0).recipe.format == Format::row_patterns ? 1 : 0).recipe.format;
}

TEST(FormatRules, NoneCopiesTheValuesWithoutThePromise) {
  const SpmvProfile banded{.longest_row = 27, .diagonals = 27, .mirrored = true};
  const auto ranking = rank_formats(on_gpu(million, 27 * million), banded, {});
  EXPECT_EQ(ranking.at(0).recipe.format, Format::row_patterns);
  for (const RankedFormat& each : ranking) EXPECT_FALSE(copies_values(each.recipe.format));
  EXPECT_EQ(rank_formats(on_gpu(million, 27 * million), banded, {.fixed_values = true}).at(0).recipe.format,
            Format::dia);
}

TEST(FormatRules, RowPatternsNeedRowsNearlyAsLongAsTheLongest) {
  const auto best = [](std::int64_t longest) {
    return rank_formats(on_gpu(million, 30 * million), SpmvProfile{.longest_row = longest}, {}).at(0).recipe.format;
  };
  EXPECT_EQ(best(32), Format::row_patterns);
  EXPECT_EQ(best(62), Format::short_csr);
}

TEST(FormatRules, TheFewestBytesWin) {
  const SpmvProblem problem = on_gpu(million, 30 * million);
  SpmvProfile profile{.longest_row = 40, .sell_slots = 38 * million, .sliced_dia_slots = 100 * million};
  EXPECT_EQ(first(problem, profile), Format::short_csr);
  profile.block_size = 4;
  profile.blocks = 30 * million / 16;
  EXPECT_EQ(first(problem, profile), Format::bsr);
  profile.sliced_dia_slots = 31 * million;
  profile.diagonals = 500;
  EXPECT_EQ(first(problem, profile), Format::sliced_dia);
  profile.diagonals = 38;
  EXPECT_EQ(first(problem, profile), Format::sliced_dia);
  profile.diagonals = 31;
  EXPECT_EQ(first(problem, profile), Format::dia);
}

TEST(FormatRules, AMirrorCountsWhereThereAreFewDiagonals) {
  const auto choice = [](std::int64_t length, bool mirrored) {
    return first(on_gpu(million, length * million), {.longest_row = length,
                                                     .sliced_dia_slots = length * million,
                                                     .diagonals = length + length / 5,
                                                     .mirrored = mirrored});
  };
  EXPECT_EQ(choice(25, false), Format::sliced_dia);
  EXPECT_EQ(choice(25, true), Format::dia);
  EXPECT_EQ(choice(80, true), Format::sliced_dia);
}

TEST(FormatRules, AConversionMustBeRepaid) {
  const SpmvProblem problem = on_gpu(million, 30 * million);
  const SpmvProfile banded{.longest_row = 30, .diagonals = 30};
  EXPECT_EQ(first(problem, banded, {.expected_products = 20}), Format::csr);
  EXPECT_EQ(first(problem, banded, {.expected_products = 200}), Format::dia);
  EXPECT_TRUE(may_repay_conversion(problem, {}));
  EXPECT_FALSE(may_repay_conversion(problem, {.expected_products = 5}));
  EXPECT_FALSE(may_repay_conversion(on_gpu(10000, 600000), {.expected_products = million}));
}

TEST(FormatRules, TheReasonTellsACostlyConversionFromAUselessOne) {
  SpmvProblem problem = on_gpu(million, 30 * million);
  const auto reason = [&](const SpmvOptions& options) {
    return explain_choice(problem, options, rank_formats(problem, SpmvProfile{.longest_row = million}, options), {});
  };
  EXPECT_EQ(reason({.expected_products = 30}), "no conversion would be repaid within 30 products");
  problem.gpu = false;
  problem.threads = 16;
  EXPECT_TRUE(reason({}).ends_with("would move fewer bytes"));
}

TEST(FormatRules, ACpuConvertsOnlyWhatItsCachesCannotHold) {
  SpmvProblem problem = on_gpu(40000, million);
  problem.gpu = false;
  problem.threads = 16;
  const auto converts_with = [&](std::int64_t core_l2_bytes) {
    problem.core_l2_bytes = core_l2_bytes;
    return may_repay_conversion(problem, {});
  };
  EXPECT_TRUE(converts_with(1 << 20));
  EXPECT_FALSE(converts_with(2 << 20));
  EXPECT_FALSE(converts_with(0));
}

TEST(FormatRules, AGpuDoesNotGiveFewLongRowsAThreadEach) {
  EXPECT_NE(first(on_gpu(4000, 4 * million), {.longest_row = 1000, .diagonals = 1000}), Format::dia);
}

}  // namespace
}  // namespace lacuna::detail
