// The variant `row_blocks`: threads draw blocks from a counter, and each walks its block as the sequential loop would.
#include "kernels/sweep/row_blocks.hpp"

#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "kernels/sweep/unknowns.hpp"

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct BlockSweep {
  using Operands = BlockOperands<Scalar, Space, Index, Offset>;

  Operands operands;
  Part part;
  const RowBlock* blocks;
  std::int64_t count;
  bool sequential;
  bool prefetches;
  bool forwards;

  /// `sum` less the products of the entries from `first` up to `end`.
  template <int Step, class Read>
  KOKKOS_FORCEINLINE_FUNCTION static Scalar subtract(const Operands& on, Scalar sum, std::int64_t first,
                                                     std::int64_t end, const Read& read) {
    for (std::int64_t k = first; k != end; k += Step) sum -= on.values[k] * read(on.parts.pattern.columns[k]);
    return sum;
  }

  /// Reads the matrix in one direction throughout, which the hardware can prefetch. On short rows every instruction
  /// counts, so `Plain` is compiled for contiguous vectors and no relaxation, and the operands are a copy, which can
  /// stay in registers across the stores.
  template <int Step, bool Plain>
  KOKKOS_FUNCTION static void walk(const Operands on, RowBlock block, int vector, bool prefetches, bool forwards) {
    constexpr Part side = Step > 0 ? Part::lower : Part::upper;
    const Scalar* const b = &on.pass.b(0, vector);
    Scalar* const x = &on.pass.x(0, vector);
    const auto unknown = [&](std::int64_t i) { return x + (Plain ? i : i * on.pass.x.element_stride); };
    const auto old = [&](Index column) { return on.pass.old[column]; };
    const auto glance = [&](Index column) { return peek(unknown(column)); };
    // A row's first entry in the direction of the walk, which is also the end of the row before.
    const auto edge = [&](std::int64_t row) -> std::int64_t {
      return Step > 0 ? on.parts.pattern.offsets[row] : on.parts.pattern.offsets[row + 1] - 1;
    };
    const std::int64_t end = on.parts.row_at(side, block.end);
    // Most rows of a grid need the one before. Through memory, its unknown would take as long as the arithmetic does.
    Scalar latest(0);
    std::int64_t latest_row = -1;
    for (std::int64_t row = on.parts.row_at(side, block.begin); row != end; row += Step) {
      const std::int64_t first = edge(row);
      const Offset split = on.parts.splits[row];
      const std::int64_t middle = split >= 0 ? split : ~split - (Step > 0 ? 0 : 1);
      if (prefetches) {
        for (std::int64_t k = first; Step * (edge(row + Step) - k) > 0; k += Step * 16) {
          prefetch(on.values, k + Step * entries_ahead);
          prefetch(on.values, k + Step * (entries_ahead + 8));
          prefetch(on.parts.pattern.columns, k + Step * entries_ahead);
        }
      } else if (const std::int64_t ahead = first + Step * unknowns_ahead;
                 ahead >= 0 && ahead + 3 <= on.parts.pattern.nnz) {
        // As many as such a row has on average. A loop over its own entries would be mispredicted.
        for (int k = 0; k < 3; ++k) {
          const Index column = on.parts.pattern.columns[ahead + k];
          prefetch(unknown(column));
          if (on.pass.old != nullptr) prefetch(on.pass.old + column);
        }
      }
      const Scalar right_side = b[Plain ? row : row * on.pass.b.element_stride];
      const bool follows = forwards && first != middle && on.parts.pattern.columns[middle - Step] == latest_row;
      // An unknown that is still pending spoils the result, which is cheaper to notice than each of them.
      for (bool waited = false;; waited = true) {
        Scalar value = subtract<Step>(on, right_side, first, follows ? middle - Step : middle, glance);
        if (follows) value -= on.values[middle - Step] * latest;
        if (on.pass.old != nullptr) value += subtract<Step>(on, Scalar(0), middle + Step, edge(row + Step), old);
        if (!on.unit_diagonal) value /= on.values[middle];
        if (!Plain && on.pass.relaxation != 1) {
          value *= on.pass.relaxation;
          if (on.pass.old != nullptr) value += (1 - on.pass.relaxation) * on.pass.old[row];
        }
        if (!has_nan(value)) [[likely]] {
          poke(unknown(row), latest = value);
          break;
        }
        if (waited) {
          publish(unknown(row), latest = value);
          break;
        }
        for (std::int64_t k = first; k != middle; k += Step) wait_for(unknown(on.parts.pattern.columns[k]));
      }
      latest_row = row;
    }
  }

  template <int Step>
  KOKKOS_FUNCTION void solve(RowBlock block) const {
    const auto& pass = operands.pass;
    const bool plain = pass.b.element_stride == 1 && pass.x.element_stride == 1 && pass.relaxation == 1;
    for (int vector = 0; vector < pass.x.count; ++vector) {
      plain ? walk<Step, true>(operands, block, vector, prefetches, forwards)
            : walk<Step, false>(operands, block, vector, prefetches, forwards);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for (std::int64_t next = 0; next < count; ++next) {
      if (!sequential) next = draw_ticket(team, operands.counter);
      if (next >= count) return;
      const RowBlock block = blocks == nullptr ? operands.tile(next) : blocks[next];
      part == Part::lower ? solve<1>(block) : solve<-1>(block);
    }
  }
};

/// The rows that need the one just before them in the pass.
template <class Exec, class Index, class Offset>
std::int64_t count_chained_rows(const Exec& exec, const RowParts<Index, Offset>& parts, Part part) {
  const auto note = KOKKOS_LAMBDA(std::int64_t row, Count & chained) {
    const auto span = parts.span(part, static_cast<Index>(row));
    if (span.count > 0 && parts.pattern.columns[span[span.count - 1]] == row - span.step) ++chained.value;
  };
  return tally_indices<Count>("lacuna::row_blocks::count_chained", exec, parts.pattern.rows, note).value;
}

template <class Scalar, class Space, class Index, class Offset>
RowBlocks<Scalar, Space, Index, Offset>::RowBlocks(const Exec& exec, const Matrix& A, Part part,
                                                   const Stages<Space, Index>& levels, SweepVariant variant)
    : part_(part),
      tiled_(variant == SweepVariant::tiled),
      ticket_(allocate<std::int32_t>(exec, "lacuna::row_blocks::ticket", 1)),
      team_count_(tile_teams(A.matrix.rows(), levels.count, sweep_device(exec))) {
  if constexpr (!is_gpu<Exec>) {
    if (tiled_) return;
    const BlockOrder order = order_blocks(A.parts(), part, levels.of_row.data(), levels.count, exec.concurrency());
    forwards_ = forwards_latest(A.matrix.rows(), count_chained_rows(exec, A.parts(), part));
    blocks_ = allocate<RowBlock>(exec, "lacuna::row_blocks::blocks", std::ssize(order.blocks));
    std::ranges::copy(order.blocks, blocks_.data());
    team_count_ = order.threads;
  }
}

template <class Scalar, class Space, class Index, class Offset>
void RowBlocks<Scalar, Space, Index, Offset>::solve(const Exec& exec, const Matrix& A,
                                                    const BlockPass<Scalar, Space>& pass) const {
  static const std::string label = "lacuna::sweep::row_blocks";
  const BlockOperands<Scalar, Space, Index, Offset> operands{pass, A.parts(), A.matrix.values().data(), A.unit_diagonal,
                                                             ticket_.data()};
  if (!is_sequential()) mark_pending(exec, pass.x, ticket_.data());
  if (tiled_) return sweep_tiles(exec, operands, part_, team_count_);
  const auto listed = static_cast<std::int64_t>(blocks_.size());
  Kokkos::parallel_for(label, teams<1>(exec, team_count_, 1),
                       BlockSweep<Scalar, Space, Index, Offset>{
                           operands, part_, listed > 0 ? blocks_.data() : nullptr,
                           listed > 0 ? listed : divide_up(A.matrix.rows(), tile_rows), is_sequential(),
                           prefetches_blocks(A.matrix.rows(), A.matrix.nnz()), forwards_});
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class RowBlocks<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
