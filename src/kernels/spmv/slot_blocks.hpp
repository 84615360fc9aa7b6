// The `row_blocks` variant of the formats whose slots lie at equal distances. A CPU thread takes the rows that share a
// cache line together, which gives it independent sums, and whole vector instructions where a slot is a diagonal.
#pragma once

#include "kernels/spmv/mirror.hpp"
#include "kernels/spmv/row_per_thread.hpp"

namespace lacuna::detail {

template <class Slots, class Value, class Scalar>
struct SlotBlockProduct {
  static constexpr int group = 64 / sizeof(Value);
  static constexpr int block = 1024;

  Slots slots;
  const Value* values;
  const Scalar* x;
  Finish<Scalar> finish;
  Mirror mirror;  ///< Of a Dia.

  /// `row` is the first of a group, whose slots lie side by side.
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void sum_group(const ListedRow<Index>& row, Scalar (&sums)[group]) const {
    for (Index slot = 0; slot < row.count; ++slot) {
      const std::int64_t position = row.position(slot);
      prefetch(values, row.to_prefetch(slot, group));
      prefetch(row.columns, row.to_prefetch(slot, group));
      for (int i = 0; i < group; ++i) {
        const Index column = row.columns[position + i];
        if (in_range(column, row.cols)) {
          sums[i] += Scalar(values[position + i]) * x[column];
        } else if (column != -1) {
          sums[i] = not_a_number<Scalar>();
        }
      }
    }
  }

  /// Each slot of the group multiplies consecutive elements of x, or lies outside the matrix and is passed over.
  /// Returns false, with nothing done, if a diagonal enters or leaves the matrix within the group.
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION bool sum_whole_diagonals(const DiagonalRow<Index>& row, Scalar (&sums)[group]) const {
    const auto column_at = [&](Index slot) { return row.row + row.offsets[slot]; };
    Index slot = 0;
    Index end = row.count;
    while (slot < end && column_at(slot) + group <= 0) ++slot;
    while (slot < end && column_at(end - 1) >= row.cols) --end;
    if (slot < end && (column_at(slot) < 0 || column_at(end - 1) + group > row.cols)) return false;

    Scalar in_registers[group] = {};
    for (const Index lower = mirror == Mirror::none ? 0 : row.count / 2; slot < lower; ++slot) {
      const Value* const upper = values + ((row.count - 1 - slot) * row.stride + column_at(slot));
      const Scalar* const factors = x + column_at(slot);
      for (int i = 0; i < group; ++i) in_registers[i] += Scalar(mirrored(mirror, upper[i])) * factors[i];
    }
    for (const Value* stored = values + row.position(slot); slot < end; ++slot, stored += row.stride) {
      // Only diagonals that are out of order fail this.
      if (column_at(slot) < 0 || column_at(slot) + group > row.cols) return false;
      const Scalar* const factors = x + column_at(slot);
      prefetch(values, row.to_prefetch(slot, group));
      for (int i = 0; i < group; ++i) in_registers[i] += Scalar(stored[i]) * factors[i];
    }
    for (int i = 0; i < group; ++i) sums[i] = in_registers[i];
    return true;
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void sum_group(const DiagonalRow<Index>& row, Scalar (&sums)[group]) const {
    if (slots.period == 1 && sum_whole_diagonals(row, sums)) return;
    std::int64_t anchors[group];
    for (int i = 0; i < group; ++i) anchors[i] = slots.at(row.row + i).anchor;
    for (Index slot = 0; slot < row.count; ++slot) {
      const Value* const stored = values + row.position(slot);
      prefetch(values, row.to_prefetch(slot, group));
      for (int i = 0; i < group; ++i) {
        const auto column = static_cast<std::uint64_t>(anchors[i] + row.offsets[slot]);
        if (column < row.cols) sums[i] += Scalar(stored[i]) * x[column];
      }
    }
  }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto own_finish = finish;
    const auto end = Kokkos::min<std::int64_t>((item + 1) * block, slots.rows);
    Dots<Scalar> dots;
    for (std::int64_t first = item * block; first < end; first += group) {
      const auto row = slots.at(first);
      const bool whole = first + group <= end && slots.side_by_side(group) && row.count >= 0;
      Scalar sums[group] = {};
      if (whole) sum_group(row, sums);
      for (int i = 0; i < group && first + i < end; ++i) {
        const bool again = !whole || has_nan(sums[i]);
        const std::int64_t target = slots.row_at(first + i);
        if (!in_range(target, slots.rows)) continue;
        own_finish(target, again ? sum_without_padding(slots.at(first + i), values, x) : sums[i], dots);
      }
    }
    finish.store(item, dots);
  }
};

template <class Slots, class Value, class Scalar, class Space>
void launch_slot_blocks(const ExecutionSpaceOf<Space>& exec, const Slots& slots, const Value* values,
                        const Product<Scalar, Space>& product, Mirror mirror) {
  using Kernel = SlotBlockProduct<Slots, Value, Scalar>;
  static const std::string label = "lacuna::spmv::slot_blocks";
  const std::int64_t count = divide_up(slots.rows, Kernel::block);
  product.run(exec, count, [&](const Finish<Scalar>& finish) {
    for_each_uneven(label, exec, count, 1, Kernel{slots, values, product.x, finish, mirror});
  });
}

}  // namespace lacuna::detail
