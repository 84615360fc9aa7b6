// Measures what the rules need to know of a pattern, from samples where a full pass would cost too much.
#pragma once

#include "kernels/spmv/format_rules.hpp"
#include "matrix/convert/outlines.hpp"
#include "matrix/row_summary.hpp"

namespace lacuna::detail {

/// Only the formats that copy the values need more than the longest row. The pattern must be valid. Waits for `exec`.
template <class Space, class Index, class Offset>
SpmvProfile profile_pattern(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                            std::size_t scalar_bytes, bool for_copies) {
  SpmvProfile profile{.longest_row = longest_row(exec, pattern)};
  if (!for_copies || profile.longest_row > longest_padded_row) return profile;

  const auto at_most = [&](std::int64_t slots, double fill) {
    return static_cast<double>(slots) <= fill * static_cast<double>(pattern.nnz);
  };
  const auto sliced_slots = [&](int period) {
    // A slice with this many diagonals is mostly padding, so counting on would tell nothing.
    const std::int64_t limit = 3 * profile.longest_row;
    return RowGroups<Space, Index, Offset>{exec, pattern, Grouping::diagonals(period)}.estimate(limit) *
           dia_slice_height;
  };
  const Outlines<Space, Index, Offset> outlines{"SpmvPlan", exec, pattern, scalar_bytes, {.sort_window = 1}};
  profile.sell_slots = outlines.sell().stored;
  profile.sliced_dia_slots = sliced_slots(1);
  if (at_most(profile.sliced_dia_slots, promising_fill)) {
    profile.diagonals = static_cast<std::int64_t>(find_diagonals(exec, pattern, summarize_rows(exec, pattern)).size());
  }
  if (at_most(profile.sliced_dia_slots, unbeatable_fill)) return profile;

  const BlockEstimate blocks = estimate_blocks<Space>(exec, pattern, scalar_bytes);
  profile.block_size = blocks.size;
  profile.blocks = blocks.blocks;
  if (!at_most(blocks.blocks * blocks.size * blocks.size, promising_fill)) return profile;
  if (const std::int64_t slots = sliced_slots(blocks.size); slots < profile.sliced_dia_slots) {
    profile.sliced_dia_slots = slots;
    profile.period = blocks.size;
  }
  return profile;
}

}  // namespace lacuna::detail
