#include "graph/row_parts.hpp"

#include "device/instantiate.hpp"

namespace lacuna::detail {

struct TriangleTally {
  TriangleProfile parts[2];

  KOKKOS_FUNCTION void merge(const TriangleTally& other) {
    for (int side = 0; side < 2; ++side) {
      parts[side].entries += other.parts[side].entries;
      parts[side].longest = Kokkos::max(parts[side].longest, other.parts[side].longest);
      parts[side].squared_lengths += other.parts[side].squared_lengths;
      parts[side].near_entries += other.parts[side].near_entries;
    }
  }
};

template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION TriangleProfile profile_row(const RowParts<Index, Offset>& parts, Part part, Index row,
                                                        std::int64_t rows_in_flight) {
  const auto span = parts.span(part, row);
  const std::int64_t length = span.count;
  TriangleProfile profile{length, length, static_cast<std::uint64_t>(length * length), 0};
  const Index place = parts.row_at(part, row);
  for (Index entry = 0; entry < span.count && span.count <= longest_tiled_row; ++entry) {
    const Index distance = place - parts.row_at(part, parts.pattern.columns[span[entry]]);
    profile.near_entries += distance > place % tile_rows && distance < rows_in_flight ? 1 : 0;
  }
  return profile;
}

template <class Space, class Index, class Offset>
SplitPattern<Space, Index, Offset> SplitPattern<Space, Index, Offset>::of(const ExecutionSpaceOf<Space>& exec,
                                                                          const Pattern<Index, Offset>& pattern) {
  const auto found = allocate<Offset>(exec, "lacuna::row_parts::splits", pattern.rows);
  const std::int64_t rows_in_flight = exec.concurrency();
  const auto tally = tally_indices<TriangleTally>(
      "lacuna::row_parts::split", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t i, TriangleTally & sum) {
        const auto row = static_cast<Index>(i);
        const Offset end = pattern.offsets[row + 1];
        const Offset split =
            partition_point(pattern.offsets[row], end, [&](Offset k) { return pattern.columns[k] < row; });
        found(row) = split < end && pattern.columns[split] == row ? split : ~split;
        const RowParts<Index, Offset> parts{pattern, found.data()};
        sum.merge(TriangleTally{{profile_row(parts, Part::lower, row, rows_in_flight),
                                 profile_row(parts, Part::upper, row, rows_in_flight)}});
      });
  return {found, tally.parts[0], tally.parts[1]};
}

#define INSTANTIATE(Space, Index, Offset) template struct SplitPattern<Space, Index, Offset>;
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
