// Rows sorted by stage and packed into slices, each of which is the work of one warp.
//
// A row gets the fewest lanes, a power of two, that hold its entries at `slice_depth` a lane. A slice has rows of one
// stage with the same number of lanes, and may have fewer than would fit, so a narrow stage costs no padding. A row too
// long for one slice is cut into pieces, which are consecutive slices.
#pragma once

#include "graph/stages.hpp"
#include "kernels/sweep/rules.hpp"

#include <vector>

namespace lacuna::detail {

inline constexpr int in_pieces = Warp::shift + 1;

/// The shift of a row with this many entries, or `in_pieces`.
KOKKOS_FORCEINLINE_FUNCTION int kind_of_row(std::int64_t entries) {
  int kind = 0;
  while (kind < in_pieces && entries > (slice_depth << kind)) ++kind;
  return kind;
}

KOKKOS_FORCEINLINE_FUNCTION std::int64_t lanes_of_row(std::int64_t entries) {
  return entries > slice_entries ? divide_up(entries, slice_entries) * Warp::lanes : 1 << kind_of_row(entries);
}

struct alignas(16) Slice {
  std::int64_t first_slot;
  std::int32_t position;  ///< Of its first row in the sorted order.
  std::int32_t depth;     ///< The slots of each lane.
  std::int32_t piece;
  std::int32_t pieces;
  /// A position some levels back, or -1. Until that row is done, it is too early to poll anything else.
  std::int32_t gate;
  std::uint16_t rows;
  std::uint16_t shift;  ///< A row has 2^shift lanes.

  KOKKOS_FORCEINLINE_FUNCTION int lanes() const { return rows << shift; }
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t position_of(int lane) const { return position + (lane >> shift); }
  /// Its number among the lanes of its row.
  KOKKOS_FORCEINLINE_FUNCTION int member(int lane) const { return lane & ((1 << shift) - 1); }
  KOKKOS_FORCEINLINE_FUNCTION bool ends_row(int lane) const {
    return lane < lanes() && ((lane + 1) & ((1 << shift) - 1)) == 0;
  }
};

// A GPU loads a slice whole, so it must have no padding that is never written.
static_assert(std::has_unique_object_representations_v<Slice>);

template <class Space>
struct SliceLayout {
  Vector<Slice, Space> slices;
  Vector<std::int32_t, Space> rows;  ///< By position.
  /// The first slice of each stage, and the number of slices. The second is a copy for the host.
  Vector<std::int32_t, Space> stage_starts;
  std::vector<std::int32_t> host_stage_starts = {0};
  std::int64_t slots = 0;
  bool has_pieces = false;

  std::int32_t stages() const { return static_cast<std::int32_t>(host_stage_starts.size()) - 1; }
};

/// For stages that each lie within one strip of consecutive rows.
struct StripCut {
  std::int32_t rows = INT32_MAX;            ///< Of each strip.
  std::int32_t* first_positions = nullptr;  ///< Takes that of each stage, and the number of rows.
};

/// No part of a row may be longer than `longest`. For a triangle, each row's stage is replaced by its position.
/// Waits for `exec`.
template <class Exec, class Index, class Offset>
SliceLayout<typename Exec::memory_space> lay_out_slices(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                        Part part, std::int64_t longest,
                                                        const Stages<typename Exec::memory_space, Index>& stages,
                                                        const StripCut& strips = {});

}  // namespace lacuna::detail
