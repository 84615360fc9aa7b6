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

inline WavefrontShape shape_wavefront(const TriangleProfile& profile, std::int64_t runs, int lanes_in_step,
                                      int threads) {
  if (lanes_in_step == 1) return {0, 1};
  // The length of the row that holds the average entry.
  const std::uint64_t length = profile.squared_lengths / std::max<std::int64_t>(profile.entries, 1);
  int shift = 0;
  while ((1 << shift) < lanes_in_step && static_cast<std::uint64_t>(wavefront_batch) << shift <= length) ++shift;
  return {shift, static_cast<int>(std::min<std::int64_t>((runs << shift) / wavefront_lanes + 1,
                                                         std::max(1, threads / wavefront_lanes)))};
}

}  // namespace lacuna::detail
