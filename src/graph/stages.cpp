#include "graph/stages.hpp"

#include "device/instantiate.hpp"
#include "graph/frontier.hpp"
#include "graph/wavefront.hpp"
#include "matrix/assemble/assembly.hpp"

namespace lacuna::detail {

/// Waits for `exec`.
template <class Rule, class Exec, class Index, class Offset>
Stages<typename Exec::memory_space, Index> label_rows(const char* label, const Exec& exec,
                                                      const RowParts<Index, Offset>& parts, Part part,
                                                      const TriangleProfile& profile, ForwardProgress progress) {
  const Index rows = parts.pattern.rows;
  if (rows == 0) return {};
  const auto labels = allocate<Index>(exec, label, rows);
  Index* const stages = labels.data();
  if (progress == ForwardProgress::promised) {
    label_by_wavefront<Rule>(label, exec, parts, part, profile, stages);
  } else {
    label_by_frontier<Rule>(label, exec, parts, part, profile, stages);
  }
  const auto count = tally_indices<Greatest>(
      "lacuna::stages::count", exec, rows,
      KOKKOS_LAMBDA(std::int64_t row, Greatest & most) { most.merge(Greatest{stages[row] + 1}); });
  return {labels, static_cast<Index>(count.value)};
}

template <class Exec, class Index, class Offset>
Stages<typename Exec::memory_space, Index> find_levels(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                       Part part, const TriangleProfile& profile,
                                                       ForwardProgress progress) {
  return label_rows<LevelRule<Index>>("lacuna::levels", exec, parts, part, profile, progress);
}

template <class Exec, class Index, class Offset>
bool separates_neighbours(const Exec& exec, const Pattern<Index, Offset>& pattern, const Index* colors) {
  const auto clashes = tally_entries<Count>(
      "lacuna::colors::check", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k, Count & count) {
        const Index column = pattern.columns[k];
        count.value += column > row && colors[column] == colors[row] ? 1 : 0;
      });
  return clashes.value == 0;
}

/// The pattern of the lower triangle of A + A^T.
template <class Exec, class Index, class Offset>
Assembly<typename Exec::memory_space, Index, Offset> fold_onto_lower(const Exec& exec,
                                                                     const Pattern<Index, Offset>& pattern) {
  using Space = typename Exec::memory_space;
  const auto rows = allocate<Index>(exec, "lacuna::colors::folded_rows", pattern.nnz);
  const auto columns = allocate<Index>(exec, "lacuna::colors::folded_columns", pattern.nnz);
  for_each_entry(
      "lacuna::colors::fold", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        rows(k) = Kokkos::max(row, pattern.columns[k]);
        columns(k) = Kokkos::min(row, pattern.columns[k]);
      });
  return Assembly<Space, Index, Offset>::from_unsorted(
      exec, {pattern.rows, pattern.rows, pattern.nnz, rows.data(), columns.data()});
}

template <class Exec, class Index, class Offset>
Stages<typename Exec::memory_space, Index> find_colors(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                       const TriangleProfile& lower, ForwardProgress progress) {
  constexpr const char* label = "lacuna::colors";
  // If the colours of the lower triangle also suit the upper one, as they do for a symmetric pattern, then no row would
  // have chosen otherwise for knowing more neighbours.
  const auto colors = label_rows<ColorRule<Index>>(label, exec, parts, Part::lower, lower, progress);
  if (separates_neighbours(exec, parts.pattern, colors.of_row.data())) return colors;

  auto folded = fold_onto_lower(exec, parts.pattern);
  folded.sort_and_merge(exec);
  const Pattern<Index, Offset> pattern{folded.rows, folded.rows, static_cast<Offset>(folded.columns.size()),
                                       folded.offsets.data(), folded.columns.data()};
  const auto split = SplitPattern<typename Exec::memory_space, Index, Offset>::of(exec, pattern);
  return label_rows<ColorRule<Index>>(label, exec, RowParts<Index, Offset>{pattern, split.splits.data()}, Part::lower,
                                      split.lower, progress);
}

#define INSTANTIATE(Space, Index, Offset)                                  \
  LACUNA_INSTANTIATE(find_levels<ExecutionSpaceOf<Space>, Index, Offset>); \
  LACUNA_INSTANTIATE(find_colors<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
