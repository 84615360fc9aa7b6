// The measures of a triangle that schedules are chosen by, and the shape of the kernel that finds levels and colours.
#pragma once

#include <algorithm>
#include <cstdint>

namespace lacuna::detail {

/// The sweeps' variant `tiled` takes this many rows at a time.
inline constexpr int tile_rows = 256;
/// One lane of `tiled` reads a whole row, entry by entry.
inline constexpr int longest_tiled_row = 32;

/// Of a triangle without its diagonal.
struct TriangleProfile {
  std::int64_t entries = 0;
  std::int64_t longest = 0;
  std::uint64_t squared_lengths = 0;
  /// Those that need a row of another tile which a GPU would be working on at the same time. Rows longer than
  /// `longest_tiled_row` are not counted.
  std::int64_t near_entries = 0;
};

/// The kernel that finds levels and colours. A lane polls this many labels at a time.
inline constexpr int wavefront_batch = 4;
inline constexpr int wavefront_lanes = 128;
inline constexpr int resident_wavefront_teams = 12;
/// A quarter of this is 60% slower at colouring mesh.
inline constexpr int wavefront_nap_nanoseconds = 2000;

struct WavefrontShape {
  int shift;  ///< 2^shift lanes share a row.
  int teams;
};

/// 2^shift lanes share a row that is being labelled.
inline int labelling_shift(const TriangleProfile& profile, int lanes_in_step) {
  // The length of the row that holds the average entry.
  const std::uint64_t length = profile.squared_lengths / std::max<std::int64_t>(profile.entries, 1);
  int shift = 0;
  while ((1 << shift) < lanes_in_step && static_cast<std::uint64_t>(wavefront_batch) << shift <= length) ++shift;
  return shift;
}

inline WavefrontShape shape_wavefront(const TriangleProfile& profile, std::int64_t runs, int lanes_in_step,
                                      int threads) {
  if (lanes_in_step == 1) return {0, 1};
  const int shift = labelling_shift(profile, lanes_in_step);
  return {shift, static_cast<int>(std::min<std::int64_t>((runs << shift) / wavefront_lanes + 1,
                                                         std::max(1, threads / wavefront_lanes)))};
}

/// The kernel that does the same without waiting. One team takes a level that needs no more than this many rounds of
/// its lanes, which spares a launch and a wait for the host.
inline constexpr int frontier_lanes = 256;
inline constexpr int frontier_rounds = 4;

inline int frontier_teams(std::int64_t rows, int shift, bool gpu, int threads) {
  const int lanes = gpu ? frontier_lanes : 1;
  const std::int64_t wanted = ((rows << shift) + lanes - 1) / lanes;
  return wanted <= frontier_rounds ? 1 : static_cast<int>(std::min<std::int64_t>(wanted, std::max(1, threads / lanes)));
}

}  // namespace lacuna::detail
