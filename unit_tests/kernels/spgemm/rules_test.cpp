#include "kernels/spgemm/rules.hpp"

#include <gtest/gtest.h>

namespace lacuna::detail {
namespace {

constexpr ProductSetting cpu{.variant = SpgemmVariant::automatic,
                             .gpu = false,
                             .masked = false,
                             .for_plan = false,
                             .scalar_bytes = 8,
                             .threads = 16,
                             .room = INT64_MAX};

constexpr ProductSize with_rows_of(std::int64_t length) {
  return {.rows = 1000000, .inner = 1000000, .a_entries = 1000000 * length, .b_entries = 1000000 * length};
}

ProductSetting gpu() {
  ProductSetting setting = cpu;
  setting.gpu = true;
  setting.threads = 270000;
  return setting;
}

TEST(SpgemmRules, OnlyACpuGetsDenseWindowsUnasked) {
  EXPECT_GT(bin_limits(cpu, with_rows_of(27)).dense_columns, 0);
  EXPECT_EQ(bin_limits(gpu(), with_rows_of(27)).dense_columns, 0);
}

TEST(SpgemmRules, AListPaysUnlessALargeProductIsRegular) {
  constexpr std::int64_t many = 20000000;
  EXPECT_TRUE(list_pays(100, many, many / 10, false));
  EXPECT_FALSE(list_pays(2, many, many / 10, false));
  EXPECT_FALSE(list_pays(100, many, many - many / 10, false));
  EXPECT_FALSE(list_pays(100, many, 0, true));
  EXPECT_TRUE(list_pays(100, many / 100, 0, true));
}

TEST(SpgemmRules, ASmallProductHasShortPiecesThatStillHoldItsLongestRows) {
  constexpr ProductSize size{.rows = 20000, .inner = 20000, .a_entries = 100000, .b_entries = 100000, .cols = 20000};
  EXPECT_LT(piece_entries(8, true, size, 1000000, 300), piece_entries(8));
  EXPECT_GE(piece_entries(8, true, size, 1000000, 10000), 10000 / 32);
  EXPECT_EQ(piece_entries(8, true, size, 100000000, 300), piece_entries(8));
  EXPECT_EQ(piece_entries(8, false, size, 1000000, 300), piece_entries(8));
}

TEST(SpgemmRules, FuseATripleProductOnlyWhereItsWorkAndItsWindowsAreSmall) {
  constexpr TripleSize grid{.rows = 40000,
                            .cols = 40000,
                            .a_rows = 1000000,
                            .a_cols = 1000000,
                            .a_entries = 7000000,
                            .p_entries = 3000000,
                            .left_products = 21000000,
                            .widest_left_row = 90000,
                            .scalar_bytes = 8};
  EXPECT_TRUE(fuses_triple(grid, 1));
  EXPECT_TRUE(fuses_triple(grid, 16));
  const auto with = [&](std::int64_t TripleSize::*member, std::int64_t value) {
    TripleSize size = grid;
    size.*member = value;
    return size;
  };
  EXPECT_FALSE(fuses_triple(with(&TripleSize::left_products, 200000000), 1));
  EXPECT_FALSE(fuses_triple(with(&TripleSize::a_cols, 5000000), 1));
  const TripleSize shuffled = with(&TripleSize::widest_left_row, 1000000);
  EXPECT_TRUE(fuses_triple(shuffled, 2));
  EXPECT_FALSE(fuses_triple(shuffled, 64));
  EXPECT_LE(triple_windows(shuffled, 64).bytes(), 12 * grid.a_entries);
}

TEST(SpgemmRules, DenseWindowsKeepWithinAnyRoom) {
  for (const std::int64_t room : {0, 63, 1000, 8255, 8256, 100000, 12345678}) {
    for (const int threads : {1, 3, 16, 270000}) {
      ProductSetting setting = cpu;
      setting.room = room;
      setting.threads = threads;
      const std::int64_t columns = bin_limits(setting, with_rows_of(27)).dense_columns;
      if (room > 1000000) {
        EXPECT_GT(columns, 0);
      }
      if (columns == 0) continue;
      EXPECT_LE(dense_windows(columns, 1000000, INT64_MAX / 2, 8, threads).bytes(), room) << threads << " threads";
    }
  }
}

TEST(SpgemmRules, AWindowTakesHalfOfTheSecondLevelCache) {
  const auto columns_with = [](std::int64_t core_l2_bytes) {
    ProductSetting setting = cpu;
    setting.core_l2_bytes = core_l2_bytes;
    return bin_limits(setting, with_rows_of(27)).dense_columns;
  };
  EXPECT_EQ(columns_with(1 << 20), 1 << 16);
  EXPECT_EQ(columns_with(4 << 20), 1 << 18);
  EXPECT_EQ(columns_with(0), 1 << 17);
  EXPECT_EQ(columns_with(100), 1 << 15);
}

TEST(SpgemmRules, AWindowHoldsAllColumnsOnlyIfTheyFitAndTheProductsRepayIt) {
  EXPECT_EQ(window_columns(1000, 50, 900, 1000000, 16), 900);
  EXPECT_EQ(window_columns(1000, 50, 1001, 1000000, 16), 50);
  EXPECT_EQ(window_columns(1000, 50, 900, 10000, 16), 50);
}

TEST(SpgemmRules, FewProductsInAWideRowGetOneWorker) {
  EXPECT_EQ(dense_windows(100000, 50, 2000, 8, 16).workers, 1);
  EXPECT_EQ(dense_windows(100000, 50000, 200000000, 8, 16).workers, 16);
}

TEST(SpgemmRules, AMaskRulesOutMergingAndRepeats) {
  for (const auto variant : {SpgemmVariant::automatic, SpgemmVariant::merge, SpgemmVariant::recorded}) {
    ProductSetting setting = cpu;
    setting.variant = variant;
    setting.masked = true;
    const BinLimits limits = bin_limits(setting, with_rows_of(27));
    EXPECT_LT(limits.merge_products, 0);
    EXPECT_LT(limits.tiny_products, 0);
    EXPECT_FALSE(limits.finds_repeats);
  }
}

TEST(SpgemmRules, RepeatsAreSoughtAndFollowedOnlyWhereTheyCanPay) {
  EXPECT_TRUE(bin_limits(gpu(), with_rows_of(27)).finds_repeats);
  EXPECT_FALSE(bin_limits(gpu(), with_rows_of(3)).finds_repeats);
  EXPECT_TRUE(follows_repeats(SpgemmVariant::automatic, 1000, 900));
  EXPECT_FALSE(follows_repeats(SpgemmVariant::automatic, 1000, 10));
  EXPECT_TRUE(follows_repeats(SpgemmVariant::recorded, 1000, 10));
}

TEST(SpgemmRules, AHashTableCanBeSortedAndKeepsASlotFreeForEachLane) {
  for (const HashTable& table : {small_hash_table, large_hash_table}) {
    EXPECT_LE(table.capacity + 32, 1 << table.slot_bits);
    EXPECT_EQ(table.capacity & (table.capacity - 1), 0);
  }
}

TEST(SpgemmRules, WideBitmapsNeedBothALongRowAndAWideMatrix) {
  EXPECT_TRUE(wants_wide_bitmaps(1000000, 100000000));
  EXPECT_FALSE(wants_wide_bitmaps(1000, 100000000));
  EXPECT_FALSE(wants_wide_bitmaps(1000000, 100000));
}

TEST(SpgemmRules, PlacesAreRecordedOnlyOnAGpuThatReusesThem) {
  constexpr std::int64_t products = 729000000;
  constexpr std::int64_t rows = 1000000;
  EXPECT_TRUE(records(SpgemmVariant::automatic, true, 32, rows, products, 0));
  EXPECT_TRUE(records(SpgemmVariant::automatic, false, 32, rows, products, products / 10 * 9));
  EXPECT_FALSE(records(SpgemmVariant::automatic, false, 32, rows, products, products / 2));
  EXPECT_FALSE(records(SpgemmVariant::automatic, true, 1, rows, products, 0));
  EXPECT_FALSE(records(SpgemmVariant::hash, true, 32, rows, products, 0));
  EXPECT_TRUE(records(SpgemmVariant::recorded, false, 1, rows, 1, 0));
}

TEST(SpgemmRules, MergedRowsAmongOthersAreSummedAsShortRowsOnAGpu) {
  EXPECT_TRUE(merges_values(SpgemmVariant::automatic, 32, 100000, 99990));
  EXPECT_FALSE(merges_values(SpgemmVariant::automatic, 32, 100000, 80000));
  EXPECT_TRUE(merges_values(SpgemmVariant::automatic, 1, 100000, 80000));
  EXPECT_TRUE(merges_values(SpgemmVariant::merge, 32, 100000, 80000));
}

TEST(SpgemmRules, AVectorTakesManyShortRowsOnlyIfTheyAreTinyAndPlentiful) {
  EXPECT_EQ(short_rows_together(10000000, 50000000, 32, 270000), 32);
  EXPECT_LT(short_rows_together(10000000, 1000000000, 32, 270000), 8);
  EXPECT_EQ(short_rows_together(1000, 5000, 32, 270000), 1);
  EXPECT_EQ(short_rows_together(10000000, 0, 1, 16), 1);
}

TEST(SpgemmRules, ARecordingsGroupsShareTheScratchOfOnePiece) {
  for (const std::int64_t length : {1, 3, 7, 15, 27, 81, 500}) {
    const ProductSize size = with_rows_of(length);
    const Recording shape = shape_recording(size, size.a_entries * length, 100000, 32, 8);
    EXPECT_GE(1 << shape.shift, least_group);
    EXPECT_GE(1 << shape.shift, std::min<std::int64_t>(length, 32));
    EXPECT_EQ((32 >> shape.shift) * shape.longest_row, piece_entries(8));
    EXPECT_EQ(shape.long_terms, length > 32);
  }
}

TEST(SpgemmRules, PlacesLeaveTheWorkspaceWithinAQuarterOfTheMatrices) {
  EXPECT_EQ(recording_budget(SpgemmVariant::automatic, 4000, 300), 700);
}

}  // namespace
}  // namespace lacuna::detail
