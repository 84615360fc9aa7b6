// How CPU threads share a sweep over a triangle: blocks of consecutive rows, in an order in which few need each other.
#pragma once

#include "graph/row_parts.hpp"
#include "kernels/sweep/rules.hpp"

#include <vector>

namespace lacuna::detail {

/// Places in the sweep, as `RowParts::row_at` counts them.
struct RowBlock {
  std::int32_t begin;
  std::int32_t end;
};

struct BlockOrder {
  std::vector<RowBlock> blocks;  ///< None needs a later one.
  int threads = 1;               ///< As many as they keep busy.
};

/// Everything is in host memory.
template <class Index, class Offset>
BlockOrder order_blocks(const RowParts<Index, Offset>& parts, Part part, const Index* levels, std::int64_t level_count,
                        int threads);

}  // namespace lacuna::detail
