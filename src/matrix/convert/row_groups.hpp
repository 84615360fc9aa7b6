// The union of what neighbouring rows hold: the block columns of a block row, or the diagonals of a slice.
#pragma once

#include "matrix/formats/pattern.hpp"
#include "matrix/formats/sliced_dia.hpp"

#include <cstdint>

namespace lacuna::detail {

/// Rows are taken `height` at a time, and each entry has a key that ascends along its row.
struct Grouping {
  int height;
  int period;   ///< If positive, the key is the column minus the row rounded down to a multiple of this.
  int divisor;  ///< Otherwise it is the column divided by this.

  static Grouping blocks(int size) { return {size, 0, size}; }
  static Grouping diagonals(int period) { return {dia_slice_height, period, 1}; }
};

/// The pattern must be valid. Each call waits for `exec`.
template <class Space, class Index, class Offset>
struct RowGroups {
  ExecutionSpaceOf<Space> exec;
  Pattern<Index, Offset> pattern;
  Grouping grouping;

  struct Counts {
    Vector<std::int64_t, Space> offsets;  ///< Of each group's distinct keys, in a list of them all.
    std::int64_t total;
  };

  Counts count() const;
  Vector<Index, Space> list(const char* label, const Counts& counts) const;
  /// The total, from an even and fixed sample of the groups, of each of which at most `limit` keys are counted.
  std::int64_t estimate(std::int64_t limit) const;
};

struct BlockEstimate {
  int size;
  std::int64_t blocks;
};

/// The block size from 2 to 6 that takes the fewest bytes.
template <class Space, class Index, class Offset>
BlockEstimate estimate_blocks(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                              std::size_t scalar_bytes);

}  // namespace lacuna::detail
