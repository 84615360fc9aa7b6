// The `row_blocks` variant of the formats whose slots lie at equal distances. A CPU thread takes the rows that share a
// cache line together, which gives it independent sums, and whole vector instructions where a slot is a diagonal.
#pragma once

#include "spmv/mirror.hpp"
#include "spmv/row_per_thread.hpp"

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
        if (column >= 0) sums[i] += Scalar(values[position + i]) * x[column];
      }
    }
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void sum_group(const DiagonalRow<Index>& row, Scalar (&sums)[group]) const {
    if (row.count == 0) return;
    // Away from the edges of the matrix, each slot of the group multiplies consecutive elements of x.
    if (slots.period == 1 && row.row + row.offsets[0] >= 0 &&
        row.row + row.offsets[row.count - 1] + group <= row.cols) {
      Scalar in_registers[group] = {};
      Index slot = 0;
      for (; mirror != Mirror::none && slot < row.count / 2; ++slot) {
        const std::int64_t column = row.row + row.offsets[slot];
        const Value* const upper = values + ((row.count - 1 - slot) * row.stride + column);
        for (int i = 0; i < group; ++i) in_registers[i] += Scalar(mirrored(mirror, upper[i])) * x[column + i];
      }
      for (const Value* stored = values + row.position(slot); slot < row.count; ++slot, stored += row.stride) {
        const Scalar* const factors = x + (row.row + row.offsets[slot]);
        prefetch(values, row.to_prefetch(slot, group));
        for (int i = 0; i < group; ++i) in_registers[i] += Scalar(stored[i]) * factors[i];
      }
      for (int i = 0; i < group; ++i) sums[i] = in_registers[i];
      return;
    }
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
      const bool whole = first + group <= end && slots.side_by_side(group);
      Scalar sums[group] = {};
      if (whole) sum_group(row, sums);
      for (int i = 0; i < group && first + i < end; ++i) {
        const bool again = !whole || has_nan(sums[i]);
        own_finish(slots.row_at(first + i), again ? sum_without_padding(slots.at(first + i), values, x) : sums[i],
                   dots);
      }
    }
    finish.store(item, dots);
  }
};

template <class Slots, class Value, class Scalar, class Space>
void launch_slot_blocks(const ExecutionSpaceOf<Space>& exec, const Slots& slots, const Value* values,
                        const Product<Scalar, Space>& product, Mirror mirror = Mirror::none) {
  using Kernel = SlotBlockProduct<Slots, Value, Scalar>;
  static const std::string label = "lacuna::spmv::slot_blocks";
  const std::int64_t count = divide_up(slots.rows, Kernel::block);
  product.run(exec, count, [&](const Finish<Scalar>& finish) {
    for_each_uneven(label, exec, count, 1, Kernel{slots, values, product.x, finish, mirror});
  });
}

}  // namespace lacuna::detail
