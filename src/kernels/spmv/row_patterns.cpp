#include "kernels/spmv/row_patterns.hpp"

#include "device/backend/polling.hpp"
#include "device/hash.hpp"
#include "device/instantiate.hpp"

#include <bit>

namespace lacuna::detail {

/// A hash table of patterns, each of which is represented by a row that has it. Rows are compared entry by entry, so a
/// collision of hashes does no harm. The numbers of the patterns may differ from run to run; no product depends on
/// them.
template <class Index, class Offset>
struct PatternSet {
  Pattern<Index, Offset> pattern;
  std::int32_t* holders;  ///< For each slot, one more than its row, or 0 while it is vacant.
  std::int32_t* numbers;  ///< For each slot that is held.
  std::int32_t* count;
  std::uint32_t mask;
  std::int32_t most;

  KOKKOS_FUNCTION std::uint32_t home(Index row) const {
    std::uint64_t hash = pattern.length(row);
    for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
      hash = (hash + static_cast<std::uint32_t>(pattern.columns[k] - row)) * 0xd1342543de82ef95U;
    }
    return static_cast<std::uint32_t>(scramble(hash)) & mask;
  }

  /// Whether the columns of `row` are those of `other` plus `shift`.
  KOKKOS_FUNCTION bool alike(Index row, Index other, Index shift) const {
    const Offset length = pattern.length(row);
    if (length != pattern.length(other)) return false;
    const Index* const own = pattern.columns + pattern.offsets[row];
    const Index* const others = pattern.columns + pattern.offsets[other];
    if (length > 0 && own[0] - others[0] != shift) return false;
    int differences = 0;
    for (Offset k = 0; k < length; ++k) differences += own[k] - others[k] != shift ? 1 : 0;
    return differences == 0;
  }

  /// The slot of a row's pattern. It means nothing once there are too many patterns.
  KOKKOS_FUNCTION std::uint32_t insert(Index row) const {
    if (load_fresh(count) > most) return 0;
    for (std::uint32_t slot = home(row);; slot = (slot + 1) & mask) {
      std::int32_t holder = load_fresh(holders + slot);
      if (holder == 0) holder = Kokkos::atomic_compare_exchange(holders + slot, 0, row + 1);
      if (holder == 0) numbers[slot] = Kokkos::atomic_fetch_add(count, 1);
      if (holder == 0 || alike(row, holder - 1, row - (holder - 1)) || load_fresh(count) > most) return slot;
    }
  }
};

template <class Space, class Index, class Offset>
std::optional<RowPatterns<Space>> find_row_patterns(const ExecutionSpaceOf<Space>& exec,
                                                    const Pattern<Index, Offset>& pattern, const PatternTiles& tiles,
                                                    std::int64_t most, const std::function<void(double)>& admit) {
  using Result = RowPatterns<Space>;
  most = std::min({most, Result::most_patterns, std::int64_t{pattern.rows}});
  const double code_bytes = static_cast<double>(pattern.rows) * sizeof(std::uint32_t);
  admit(code_bytes);
  const auto codes = allocate<std::uint32_t>(exec, "lacuna::row_patterns::codes", pattern.rows);
  const auto slots = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * most + 2)));
  const auto table = allocate_zeros<std::int32_t, Space>(exec, "lacuna::row_patterns::set", 2 * slots + 1);
  const PatternSet<Index, Offset> set{pattern,
                                      table.data(),
                                      table.data() + slots,
                                      table.data() + 2 * slots,
                                      static_cast<std::uint32_t>(slots - 1),
                                      static_cast<std::int32_t>(most)};
  for_each_index(
      "lacuna::row_patterns::insert", exec, pattern.rows,
      KOKKOS_LAMBDA(std::int64_t row) { codes(row) = set.insert(static_cast<Index>(row)); });
  const std::int64_t count = fetch(exec, set.count);
  if (count > most) return std::nullopt;

  const int width = tiles.width;
  const int rows_per_tile = tiles.rows;
  admit(code_bytes + static_cast<double>(count * width) * sizeof(std::int32_t));
  const auto distances = allocate<std::int32_t>(exec, "lacuna::row_patterns::distances", count * width);
  for_each_index(
      "lacuna::row_patterns::encode", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t item) {
        const auto row = static_cast<Index>(item);
        const std::uint32_t slot = codes(row);
        const auto number = static_cast<std::uint32_t>(set.numbers[slot]);
        const Offset first = pattern.offsets[row];
        const bool repeats = !is_gpu<ExecutionSpaceOf<Space>> && row > 0 && set.alike(row, row - 1, 0);
        codes(row) = number << Result::start_bits | (repeats ? Result::repeats_columns : 0) |
                     static_cast<std::uint32_t>(first - pattern.offsets[row / rows_per_tile * rows_per_tile]);
        if (set.holders[slot] != row + 1) return;
        for (int k = 0; k < width; ++k) {
          distances(std::int64_t{number} * width + k) =
              k < pattern.length(row) ? pattern.columns[first + k] - row : +no_distance;
        }
      });
  exec.fence("lacuna::row_patterns");
  return Result{tiles, codes, distances};
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(find_row_patterns<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
