// The choice of a schedule for the triangles of a plan, and the making of what it needs.
#pragma once

#include "kernels/sweep/row_blocks.hpp"
#include "kernels/sweep/slices.hpp"

namespace lacuna::detail {

/// Of `blocks` and `slices`, only the one that the variant needs is filled.
template <class Scalar, class Space, class Index, class Offset>
struct ScheduledPart {
  LevelReport levels;
  RowBlocks<Scalar, Space, Index, Offset> blocks;
  Slices<Scalar, Space> slices;

  std::int64_t bytes() const { return blocks.bytes() + slices.bytes(); }
};

/// Fills an element of `triangles` for each of `parts`, all with one variant. Waits for `exec`.
template <std::size_t Count, class Scalar, class Space, class Index, class Offset>
SweepChoice schedule_triangles(const char* call, const ExecutionSpaceOf<Space>& exec,
                               const SplitMatrix<Scalar, Space, Index, Offset>& A, const Part (&parts)[Count],
                               SweepVariant asked, int vectors, bool fixed_values,
                               ScheduledPart<Scalar, Space, Index, Offset>* triangles) {
  const SweepDevice device = sweep_device(exec);
  TriangleProfile profiles[Count];
  for (std::size_t i = 0; i < Count; ++i) profiles[i] = A.split.profile(parts[i]);
  SweepChoice choice = choose_sweep(call, asked, device, profiles);

  Stages<Space, Index> levels[Count];
  std::vector<StripProfile> strips[Count];
  for (std::size_t i = 0; i < Count; ++i) {
    levels[i] = find_levels(exec, A.parts(), parts[i], profiles[i]);
    triangles[i].levels = report_levels(A.matrix.rows(), levels[i].count);
    if (works_on_blocks(choice.variant)) {
      triangles[i].blocks = {exec, A, parts[i], std::exchange(levels[i], {}), choice.variant};
    } else if (choice.variant == SweepVariant::pipelined) {
      const int count = count_strips(A.matrix.rows(), profiles[i], levels[i].count, device);
      strips[i] = survey_strips(exec, A.parts(), parts[i], levels[i], count);
    }
  }
  if (works_on_blocks(choice.variant)) return choice;

  if (asked == SweepVariant::automatic) choice = weigh_strips(choice, strips, sizeof(Scalar));
  const bool in_place = !fixed_values && reads_values_in_place(choice.variant, A.matrix.nnz());
  for (std::size_t i = 0; i < Count; ++i) {
    if (choice.variant != SweepVariant::pipelined) strips[i].clear();
    triangles[i].slices =
        Slices<Scalar, Space>::build(exec, A, parts[i], std::exchange(levels[i], {}), vectors, in_place, strips[i]);
  }
  return choice;
}

}  // namespace lacuna::detail
