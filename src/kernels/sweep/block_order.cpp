// The rows are cut into blocks, each block is given the earliest time at which it could start if there were threads
// enough, and the blocks are sorted by that time. Time and work are counted in entries.
#include "kernels/sweep/block_order.hpp"

#include "device/instantiate.hpp"

#include <algorithm>

namespace lacuna::detail {
namespace {

struct TimedBlock {
  RowBlock places;
  std::int64_t work;
  std::int64_t start;
};

struct Timetable {
  std::vector<TimedBlock> blocks;
  std::int64_t work = 0;
  std::int64_t path = 0;

  std::int64_t time_on(int threads) const { return std::max(path, work / threads); }
};

/// A block that went on past a drop in level, such as the end of a grid line, would chain rows that are independent. So
/// a block ends at any drop below its own start, and once it is large enough, at a drop of half its rise.
template <class Index, class Offset>
std::vector<TimedBlock> cut_blocks(const RowParts<Index, Offset>& parts, Part part, const Index* levels,
                                   const BlockSize& size) {
  std::vector<TimedBlock> blocks;
  Index first_level = 0;
  Index highest = 0;
  for (Index place = 0; place < parts.pattern.rows; ++place) {
    const Index row = parts.row_at(part, place);
    // A stray row of low level is no drop.
    Index level = 0;
    for (Index i = place; i < parts.pattern.rows && i - place < 4; ++i)
      level = std::max(level, levels[parts.row_at(part, i)]);
    if (place == 0 || level < first_level || blocks.back().work >= size.most ||
        (blocks.back().work >= size.least && level - first_level <= highest - level)) {
      blocks.push_back({{place, place}, 0, 0});
      first_level = highest = level;
    }
    highest = std::max(highest, level);
    ++blocks.back().places.end;
    blocks.back().work += parts.count(part, row) + row_work;
  }
  return blocks;
}

template <class Index, class Offset>
Timetable time_blocks(const RowParts<Index, Offset>& parts, Part part, std::vector<TimedBlock> blocks) {
  // A row holds the number of its block, counted from 1, once that has a time.
  const auto block_of = allocate_on_host<Index>("lacuna::row_blocks::owners", parts.pattern.rows);
  std::fill_n(block_of.data(), block_of.size(), 0);
  std::vector<std::int64_t> ends = {0};
  Timetable table{std::move(blocks)};
  for (TimedBlock& block : table.blocks) {
    std::int64_t start = 0;
    for (Index place = block.places.begin; place < block.places.end; ++place) {
      const auto span = parts.span(part, parts.row_at(part, place));
      for (Index entry = 0; entry < span.count; ++entry) {
        start = std::max(start, ends[block_of(parts.pattern.columns[span[entry]])]);
      }
    }
    for (Index place = block.places.begin; place < block.places.end; ++place) {
      block_of(parts.row_at(part, place)) = static_cast<Index>(ends.size());
    }
    block.start = start;
    ends.push_back(start + block.work + block_overhead);
    table.work += block.work + block_overhead;
    table.path = std::max(table.path, ends.back());
  }
  return table;
}

}  // namespace

template <class Index, class Offset>
BlockOrder order_blocks(const RowParts<Index, Offset>& parts, Part part, const Index* levels, std::int64_t level_count,
                        int threads) {
  BlockOrder order{{{0, parts.pattern.rows}}, 1};
  if (threads == 1 || parts.pattern.rows == 0) return order;
  const auto plan = [&](const BlockSize& size) {
    return time_blocks(parts, part, cut_blocks(parts, part, levels, size));
  };
  const auto plan_widest = [&] {
    for (const BlockSize& size :
         wide_blocks(parts.pattern.nnz + std::int64_t{row_work} * parts.pattern.rows, level_count, threads)) {
      if (Timetable wide = plan(size); wide.path * ample_parallelism <= wide.work / threads) return wide;
    }
    return plan(large_blocks);
  };
  Timetable table = plan_widest();
  if (table.path > table.work / threads) {
    Timetable finer = plan(small_blocks);
    if (finer.time_on(threads) < table.time_on(threads)) table = std::move(finer);
  }
  order.threads =
      block_threads(table.work - std::ssize(table.blocks) * block_overhead, table.work, table.path, threads);
  if (order.threads == 1) return order;
  std::ranges::stable_sort(table.blocks, {}, &TimedBlock::start);
  order.blocks.resize(table.blocks.size());
  std::ranges::transform(table.blocks, order.blocks.begin(), &TimedBlock::places);
  return order;
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(order_blocks<Index, Offset>);
LACUNA_DETAIL_PATTERN_TYPES(INSTANTIATE, Kokkos::HostSpace)

}  // namespace lacuna::detail
