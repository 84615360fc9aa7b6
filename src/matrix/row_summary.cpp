#include "matrix/row_summary.hpp"

#include "device/instantiate.hpp"
#include "device/scan.hpp"

namespace lacuna::detail {

template <class Exec, class Index, class Offset>
RowSummary summarize_rows(const Exec& exec, const Pattern<Index, Offset>& pattern) {
  return tally_indices<RowSummary>(
      "lacuna::statistics::rows", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row, RowSummary & tally) {
        const std::int64_t length = pattern.length(row);
        const std::int64_t first = length > 0 ? pattern.columns[pattern.offsets[row]] : row;
        const std::int64_t last = length > 0 ? pattern.columns[pattern.offsets[row + 1] - 1] : row;
        tally.merge({length == 0 ? 1 : 0, length, length, row - first, last - row,
                     static_cast<std::uint64_t>(length * length)});
      });
}

template <class Exec, class Index, class Offset>
std::int64_t longest_row(const Exec& exec, const Pattern<Index, Offset>& pattern) {
  return tally_indices<Greatest>(
             "lacuna::statistics::longest_row", exec, pattern.rows,
             KOKKOS_LAMBDA(std::int64_t row, Greatest & longest) { longest.merge(Greatest{pattern.length(row)}); })
      .value;
}

template <class Exec, class Index, class Offset>
Vector<Index, typename Exec::memory_space> find_diagonals(const Exec& exec, const Pattern<Index, Offset>& pattern,
                                                          const RowSummary& rows) {
  using Space = typename Exec::memory_space;
  const std::int64_t lower = rows.lower_bandwidth;
  const std::int64_t words = divide_up(lower + rows.upper_bandwidth + 1, 32);
  const auto workspace = allocate_zeros<std::int32_t, Space>(exec, "lacuna::diagonals::marks", 2 * words + 1);
  std::int32_t* const marks = workspace.data();
  std::int32_t* const marks_before = marks + words;
  for_each_entry(
      "lacuna::diagonals::mark", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const auto diagonal = static_cast<std::uint32_t>(lower + pattern.columns[k] - row);
        const auto bit = static_cast<std::int32_t>(1U << (diagonal % 32));
        // A stale read only costs a needless atomic; skipping the read would queue every thread on a few words.
        if ((marks[diagonal / 32] & bit) == 0) Kokkos::atomic_or(marks + diagonal / 32, bit);
      });
  for_each_index(
      "lacuna::diagonals::count", exec, words, KOKKOS_LAMBDA(std::int64_t word) {
        marks_before[word] = Kokkos::popcount(static_cast<std::uint32_t>(marks[word]));
      });
  const std::int64_t count = counts_to_offsets(exec, marks_before, words);

  const auto offsets = allocate<Index>(exec, "lacuna::dia::offsets", count);
  for_each_index(
      "lacuna::diagonals::list", exec, words, KOKKOS_LAMBDA(std::int64_t word) {
        // There may be more than 2^31 diagonals, but never 2^32.
        auto place = static_cast<std::uint32_t>(marks_before[word]);
        for (auto bits = static_cast<std::uint32_t>(marks[word]); bits != 0; bits &= bits - 1) {
          offsets(place++) = static_cast<Index>(word * 32 + Kokkos::countr_zero(bits) - lower);
        }
      });
  exec.fence("lacuna::diagonals");
  return offsets;
}

#define INSTANTIATE(Space, Index, Offset)                                     \
  LACUNA_INSTANTIATE(summarize_rows<ExecutionSpaceOf<Space>, Index, Offset>); \
  LACUNA_INSTANTIATE(longest_row<ExecutionSpaceOf<Space>, Index, Offset>);    \
  LACUNA_INSTANTIATE(find_diagonals<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
