// Numberings of the rows under which those with the same number can be swept at the same time.
#pragma once

#include "device/backend/polling.hpp"
#include "graph/row_parts.hpp"

namespace lacuna::detail {

template <class Space, class Index>
struct Stages {
  Vector<Index, Space> of_row;
  Index count = 0;
};

// Each waits for `exec`. Their kernels poll only if `progress` is promised, and give the same either way.

/// A row's level in a triangle is one more than the highest among the rows that it needs, or 0.
template <class Exec, class Index, class Offset>
Stages<typename Exec::memory_space, Index> find_levels(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                       Part part, const TriangleProfile& profile,
                                                       ForwardProgress progress = progress_of<Exec>);

/// A row's colour is the least that no earlier neighbour in A + A^T has. `lower` is the profile of A's lower triangle.
template <class Exec, class Index, class Offset>
Stages<typename Exec::memory_space, Index> find_colors(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                       const TriangleProfile& lower,
                                                       ForwardProgress progress = progress_of<Exec>);

}  // namespace lacuna::detail
