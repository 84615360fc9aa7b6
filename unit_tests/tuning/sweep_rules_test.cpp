#include "tuning/sweep_rules.hpp"

#include <lacuna/error.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace lacuna::detail {
namespace {

constexpr SweepDevice gpu{.gpu = true, .can_spin = true, .threads = 270000};
constexpr SweepDevice cpu{.gpu = false, .can_spin = true, .threads = 16};
constexpr TriangleProfile chains{.entries = 1000000, .longest = 7, .near_entries = 7000};
constexpr TriangleProfile grid{.entries = 1000000, .longest = 3, .near_entries = 600000};
constexpr TriangleProfile with_hub{.entries = 1000000, .longest = 90000};

SweepVariant chosen(const SweepDevice& device, const std::vector<TriangleProfile>& triangles,
                    SweepVariant asked = SweepVariant::automatic) {
  return choose_sweep("test", asked, device, triangles).variant;
}

TEST(SweepRules, AGpuTakesTilesOnlyIfEveryTriangleSuitsThem) {
  EXPECT_EQ(chosen(gpu, {chains, chains}), SweepVariant::tiled);
  EXPECT_EQ(chosen(gpu, {chains, grid}), SweepVariant::polled);
  EXPECT_EQ(chosen(gpu, {with_hub}), SweepVariant::polled);
  EXPECT_EQ(chosen(cpu, {grid}), SweepVariant::row_blocks);
}

TEST(SweepRules, ABackendThatCannotSpinNeverDoes) {
  constexpr SweepDevice other{.gpu = true, .can_spin = false, .threads = 100000};
  EXPECT_EQ(chosen(other, {chains}), SweepVariant::by_level);
  EXPECT_THROW(chosen(other, {grid}, SweepVariant::polled), ArgumentError);
  EXPECT_EQ(shape_wavefront(grid, 1000000, 1, other.threads).teams, 1);
}

TEST(SweepRules, WorkThatIsOneLongChainGetsOneThread) {
  EXPECT_EQ(block_threads(1000, 1100, 1000, 16), 1);
  EXPECT_EQ(block_threads(1000, 1100, 20, 16), 16);
  EXPECT_EQ(polled_teams(std::vector{0, 1, 2, 3}, cpu), 1);
  EXPECT_EQ(polled_teams(std::vector{0, 1000, 2000}, cpu), 16);
}

}  // namespace
}  // namespace lacuna::detail
