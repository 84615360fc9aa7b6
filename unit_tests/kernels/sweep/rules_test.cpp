#include "kernels/sweep/rules.hpp"

#include <lacuna/error.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace lacuna::detail {
namespace {

constexpr SweepDevice gpu{
    .gpu = true, .progress = ForwardProgress::promised, .threads = 132 * 2048, .multiprocessors = 132};
constexpr SweepDevice cpu{.gpu = false, .progress = ForwardProgress::promised, .threads = 16, .multiprocessors = 16};
constexpr TriangleProfile chains{.entries = 1000000, .longest = 7, .near_entries = 7000};
constexpr TriangleProfile grid{.entries = 1000000, .longest = 3, .near_entries = 600000};
constexpr TriangleProfile with_hub{.entries = 1000000, .longest = 90000};

SweepVariant chosen(const SweepDevice& device, const std::vector<TriangleProfile>& triangles,
                    SweepVariant asked = SweepVariant::automatic) {
  return choose_sweep("test", asked, device, triangles).variant;
}

TEST(SweepRules, AGpuTakesTilesOnlyIfEveryTriangleSuitsThem) {
  EXPECT_EQ(chosen(gpu, {chains, chains}), SweepVariant::tiled);
  EXPECT_EQ(chosen(gpu, {chains, grid}), SweepVariant::pipelined);
  EXPECT_EQ(chosen(gpu, {with_hub}), SweepVariant::polled);
  EXPECT_EQ(chosen(cpu, {grid}), SweepVariant::row_blocks);
}

/// Each strip has `width` slices in each of its levels, and starts `step` levels after the one before it.
std::vector<StripProfile> strips(int count, int levels, int step, int width) {
  std::vector<StripProfile> all(count);
  for (int i = 0; i < count; ++i)
    all[i] = {i * step, i * step + levels - 1, std::int64_t{levels} * width * Warp::lanes};
  return all;
}

SweepVariant weighed(const std::vector<std::vector<StripProfile>>& triangles, std::size_t scalar_bytes = 8) {
  return weigh_strips({SweepVariant::pipelined, ""}, triangles, scalar_bytes).variant;
}

TEST(SweepRules, StripsMustBeNarrowAtMostLevels) {
  EXPECT_EQ(weighed({strips(100, 400, 4, 4)}), SweepVariant::pipelined);
  EXPECT_EQ(weighed({strips(100, 400, 4, 4)}, 16), SweepVariant::polled);
  EXPECT_EQ(weighed({strips(100, 400, 4, 8)}), SweepVariant::polled);
  EXPECT_EQ(weighed({strips(100, 400, 4, 4), strips(100, 400, 4, 20)}), SweepVariant::polled);
  EXPECT_EQ(weighed({{}}), SweepVariant::polled);

  auto with_wide_start = strips(100, 400, 4, 2);
  with_wide_start[0] = strips(1, 10, 0, 80)[0];
  EXPECT_EQ(weighed({with_wide_start}), SweepVariant::pipelined);
  with_wide_start[0] = strips(1, 10, 0, 800)[0];
  EXPECT_EQ(weighed({with_wide_start}), SweepVariant::polled);
}

TEST(SweepRules, AStripHasAMultiprocessorAndSomeRowsInALevel) {
  EXPECT_EQ(count_strips(8000000, {.entries = 24000000}, 600, gpu), 132);
  EXPECT_EQ(count_strips(1000000, {.entries = 1000000}, 1000000, gpu), 1);
  EXPECT_EQ(count_strips(0, {}, 0, gpu), 1);
}

TEST(SweepRules, ABackendThatPromisesNoProgressWaitsOnlyWhenAsked) {
  constexpr SweepDevice hip{
      .gpu = true, .progress = ForwardProgress::side_by_side, .threads = 225280, .multiprocessors = 110};
  constexpr SweepDevice sycl{
      .gpu = true, .progress = ForwardProgress::in_order, .threads = 917504, .multiprocessors = 448};
  for (const SweepDevice& device : {hip, sycl}) {
    EXPECT_EQ(chosen(device, {chains}), SweepVariant::by_level);
    EXPECT_EQ(chosen(device, {grid}), SweepVariant::by_level);
    EXPECT_EQ(chosen(device, {grid}, SweepVariant::polled), SweepVariant::polled);
  }
  EXPECT_EQ(chosen(hip, {grid}, SweepVariant::pipelined), SweepVariant::pipelined);
  EXPECT_THROW(chosen(sycl, {grid}, SweepVariant::pipelined), ArgumentError);
}

TEST(SweepRules, WorkThatIsOneLongChainGetsOneThread) {
  EXPECT_EQ(block_threads(1000, 1100, 1000, 16), 1);
  EXPECT_EQ(block_threads(1000, 1100, 20, 16), 16);
  EXPECT_EQ(polled_teams(std::vector{0, 1, 2, 3}, cpu), 1);
  EXPECT_EQ(polled_teams(std::vector{0, 1000, 2000}, cpu), 16);
}

TEST(SweepRules, BlocksGrowWithTheWorkThatALevelLeavesEachThread) {
  const auto least_sizes = [](std::int64_t work, std::int64_t levels, int threads) {
    std::vector<int> sizes;
    for (const BlockSize& size : wide_blocks(work, levels, threads)) sizes.push_back(size.least);
    return sizes;
  };
  EXPECT_EQ(least_sizes(48000000, 600, 2), (std::vector{16384, 4096}));
  EXPECT_EQ(least_sizes(48000000, 600, 16), std::vector{5000});
  EXPECT_EQ(least_sizes(48000000, 600, 64), std::vector<int>());
  EXPECT_EQ(least_sizes(0, 0, 2), std::vector<int>());
}

}  // namespace
}  // namespace lacuna::detail
