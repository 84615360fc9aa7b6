// Launch bounds, against what the makers state of each architecture.
#include "device/architectures.hpp"

#include "graph/rules.hpp"
#include "kernels/spmv/rules.hpp"
#include "kernels/sweep/rules.hpp"

#include <gtest/gtest.h>

namespace lacuna::detail {
namespace {

struct Card {
  int capability;
  int threads;  ///< These three are of a multiprocessor.
  int blocks;
  int shared_kilobytes;
};

/// The threads are the most that ptxas accepts in launch bounds. The rest is from CUDA's cuda_occupancy.h.
constexpr Card cards[] = {{70, 2048, 32, 96},  {75, 1024, 16, 64},   {80, 2048, 32, 164},
                          {86, 1536, 16, 100}, {87, 1536, 16, 164},  {89, 1536, 24, 100},
                          {90, 2048, 32, 228}, {100, 2048, 32, 228}, {120, 1536, 24, 100}};

/// Calls `check(lanes, scratch_bytes, wanted)` for teams of every size that a kernel may have.
template <class Check>
void for_each_team_shape(const Check& check) {
  for (int lanes = 64; lanes <= 1024; lanes += 64) {
    for (int scratch = 0; scratch <= 47 << 10; scratch += 1000) {
      for (int wanted = 1; wanted <= 32; ++wanted) check(lanes, scratch, wanted);
    }
  }
}

TEST(Architectures, EveryCardThatRunsTheCodeKeepsItsPromise) {
  for (const Card& built : cards) {
    for (const Card& card : cards) {
      if (card.capability / 10 != built.capability / 10 || card.capability < built.capability) continue;
      for_each_team_shape([&](int lanes, int scratch, int wanted) {
        const int teams = residency_bound(nvidia_multiprocessor(built.capability), lanes, scratch, wanted);
        ASSERT_TRUE(teams >= 1 && teams <= std::min(wanted, card.blocks) && teams * lanes <= card.threads &&
                    teams * (scratch + 1024) <= card.shared_kilobytes << 10)
            << teams << " teams of " << lanes << " with " << scratch << " bytes, on " << card.capability;
      });
    }
  }
}

TEST(Architectures, TheTunedPromisesStandWhereTheyFit) {
  const auto spmv = [](int capability) {
    return residency_bound(nvidia_multiprocessor(capability), TiledSizes::lanes, 9744, TiledSizes::resident_teams(8));
  };
  for (const int capability : {80, 86, 89, 90, 100, 120}) EXPECT_EQ(spmv(capability), 9) << capability;
  EXPECT_EQ(spmv(75), 6);
  EXPECT_EQ(residency_bound(nvidia_multiprocessor(75), wavefront_lanes, 0, resident_wavefront_teams), 8);
  EXPECT_EQ(residency_bound(nvidia_multiprocessor(90), tile_rows, 2064, resident_tiles(8)), 6);
  EXPECT_EQ(residency_bound(nvidia_multiprocessor(90), 128, 0, 0), 0);
}

/// A compute unit of gfx90a or gfx942 has 64 KB of LDS, and four SIMD units that each hold 8 wavefronts of 64 lanes.
TEST(Architectures, HipIsToldTheWavefrontsOfOneSimdUnit) {
  const Multiprocessor cdna = amd_multiprocessor(64);
  for_each_team_shape([&](int lanes, int scratch, int wanted) {
    const int wavefronts = residency_bound(cdna, lanes, scratch, wanted);
    const int teams_that_fit = std::min(wanted, 65536 / std::max(scratch, 1));
    ASSERT_TRUE(wavefronts >= 1 && wavefronts <= 8 && 4 * wavefronts * 64 >= lanes &&
                4 * (wavefronts - 1) * 64 < teams_that_fit * lanes)
        << wavefronts << " for " << wanted << " teams of " << lanes << " with " << scratch << " bytes";
  });
  EXPECT_EQ(residency_bound(cdna, 256, 0, 4), 4);
  EXPECT_EQ(residency_bound(cdna, 128, 9744, 9), 3);
}

TEST(Architectures, ASweepTakesAStripForEachMultiprocessorWhateverItsThreads) {
  for (const Card& card : cards) {
    const SweepDevice device{true, ForwardProgress::promised, 40 * card.threads, 40};
    EXPECT_EQ(count_strips(8000000, {.entries = 24000000}, 600, device), 40) << card.capability;
    EXPECT_FALSE(polls_several(40, 2, device));
    EXPECT_TRUE(polls_several(40, 3, device));
  }
}

}  // namespace
}  // namespace lacuna::detail
