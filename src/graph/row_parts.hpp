// The rows of a square matrix, split at the diagonal.
#pragma once

#include "graph/rules.hpp"
#include "matrix/formats/pattern.hpp"

namespace lacuna::detail {

/// None of them holds the diagonal.
enum class Part { lower, upper, both };

KOKKOS_FORCEINLINE_FUNCTION Part opposite(Part part) { return part == Part::lower ? Part::upper : Part::lower; }

/// Where the entries of one part of a row are stored. Those of a triangle run towards the diagonal, since a sweep
/// finishes the nearest rows last.
template <class Index, class Offset>
struct RowSpan {
  Offset first = 0;
  Index count = 0;
  Index step = 1;

  KOKKOS_FORCEINLINE_FUNCTION Offset operator[](Index entry) const { return first + step * entry; }
};

template <class Index, class Offset>
struct RowParts {
  Pattern<Index, Offset> pattern;
  /// Where a row's diagonal entry is stored. If it is not, the complement of where it would be.
  const Offset* splits;

  /// Of a triangle.
  KOKKOS_FORCEINLINE_FUNCTION RowSpan<Index, Offset> span(Part part, Index row) const {
    const Offset split = splits[row];
    if (part == Part::lower) {
      const Offset begin = pattern.offsets[row];
      return {begin, static_cast<Index>((split < 0 ? ~split : split) - begin), 1};
    }
    const Offset end = pattern.offsets[row + 1];
    return {end - 1, static_cast<Index>(end - (split < 0 ? ~split : split + 1)), -1};
  }

  KOKKOS_FORCEINLINE_FUNCTION Index count(Part part, Index row) const {
    return part == Part::both ? span(Part::lower, row).count + span(Part::upper, row).count : span(part, row).count;
  }

  /// The row that a sweep over a triangle takes in this place, and the reverse.
  KOKKOS_FORCEINLINE_FUNCTION Index row_at(Part part, Index place) const {
    return part == Part::upper ? pattern.rows - 1 - place : place;
  }
};

template <class Space, class Index, class Offset>
struct SplitPattern {
  Vector<Offset, Space> splits;
  TriangleProfile lower;
  TriangleProfile upper;

  /// The pattern must be square and valid. Waits for `exec`.
  static SplitPattern of(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern);

  const TriangleProfile& profile(Part part) const { return part == Part::lower ? lower : upper; }
};

}  // namespace lacuna::detail
