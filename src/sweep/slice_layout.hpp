// Rows sorted by stage and packed into slices, each of which is the work of one vector of lanes.
//
// A row gets the fewest lanes, a power of two, that hold its entries at `slice_depth` a lane. A slice has rows of one
// stage with the same number of lanes, and may have fewer than would fit, so a narrow stage costs no padding. A row too
// long for one slice is cut into pieces, which are consecutive slices.
#pragma once

#include "structure/stages.hpp"

#include <vector>

namespace lacuna::detail {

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

/// No part of a row may be longer than `longest`. For a triangle, each row's stage is replaced by its position.
/// Waits for `exec`.
template <class Exec, class Index, class Offset>
SliceLayout<typename Exec::memory_space> lay_out_slices(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                        Part part, std::int64_t longest,
                                                        const Stages<typename Exec::memory_space, Index>& stages);

}  // namespace lacuna::detail
