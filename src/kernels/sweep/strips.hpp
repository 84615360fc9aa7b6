// The schedule of the variant `pipelined`. The rows are cut into strips of consecutive rows, one for each team, and a
// stage is the rows of one level within one strip.
#pragma once

#include "kernels/sweep/slice_layout.hpp"

#include <vector>

namespace lacuna::detail {

/// What a slice needs to know to take its turn in its team.
struct alignas(8) Turn {
  /// The team's scratch holds the unknowns from this position on, and takes those of the slice that lie there.
  std::int32_t near_from;
  std::uint16_t stage;  ///< Counts those of the strip that have rows, from `far_lag` on, with wrap-around.
  std::uint16_t share;  ///< Of the stage's gate. Only a warp's last slice in a stage has one.
};

template <class Space>
struct StripSchedule {
  Vector<Turn, Space> turns;                 ///< For each slice.
  Vector<std::int32_t, Space> first_slices;  ///< For each strip in the order of the sweep, and one more.
};

// Each waits for `exec`.

/// In the order of the rows. There is none if there are no rows.
template <class Exec, class Index, class Offset>
std::vector<StripProfile> survey_strips(const Exec& exec, const RowParts<Index, Offset>& parts, Part part,
                                        const Stages<typename Exec::memory_space, Index>& levels, int strips);

/// As `lay_out_slices` does with levels, but strip after strip. It too replaces each level by a position.
template <class Exec, class Index, class Offset>
SliceLayout<typename Exec::memory_space> lay_out_strips(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                        Part part, std::int64_t longest,
                                                        const Stages<typename Exec::memory_space, Index>& levels,
                                                        std::span<const StripProfile> strips, const StripTeam& team,
                                                        StripSchedule<typename Exec::memory_space>& schedule);

}  // namespace lacuna::detail
