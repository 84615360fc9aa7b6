// The product in BSR.
#include "device/instantiate.hpp"
#include "kernels/spmv/multiply.hpp"
#include "kernels/spmv/row_per_thread.hpp"

namespace lacuna::detail {

/// The `row_per_thread` variant. The rows of a block row follow one another, so its blocks are still in cache.
template <class Value, class Scalar, class Index, class Offset>
struct BlockedRowSum {
  BsrSlots<Index, Offset> slots;
  const Value* values;
  const Scalar* x;

  /// `Size` is the block size if that is known at compile time, and otherwise 0.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION RowSum<Scalar> sum_row(std::int64_t row) const {
    const int size = Size > 0 ? Size : slots.size;
    const std::uint32_t block_row = static_cast<std::uint32_t>(row) / size;
    const auto [begin, length] = CheckedRow::of(slots.blocks, block_row);
    Scalar sum(0);
    bool ragged = length < 0;
    for (std::int64_t block = begin; block < begin + length; ++block) {
      const std::int64_t column = std::int64_t{slots.blocks.columns[block]} * size;
      ragged = column < 0 || column + size > slots.cols;
      if (ragged) break;
      const std::int64_t first = (block * size + (row - block_row * size)) * size;
      prefetch(values, first + 2 * long_lead);
      Scalar part = Scalar(values[first]) * x[column];
      for (int j = 1; j < size; ++j) part += Scalar(values[first + j]) * x[column + j];
      sum += part;
    }
    return {row, ragged || has_nan(sum) ? sum_without_padding(slots.at(row), values, x) : sum};
  }

  KOKKOS_FUNCTION RowSum<Scalar> operator()(std::int64_t row) const {
    switch (slots.size) {
      case 2: return sum_row<2>(row);
      case 3: return sum_row<3>(row);
      case 4: return sum_row<4>(row);
      case 5: return sum_row<5>(row);
      case 6: return sum_row<6>(row);
      default: return sum_row<0>(row);
    }
  }
};

/// The `lane_per_element` variant. The lanes of a block row cover `abreast` blocks at a time, so they read consecutive
/// values, and each keeps to one element of its blocks, so it needs a single sum whatever the block size.
template <class Value, class Scalar, class Index, class Offset>
struct LanePerElement {
  static constexpr int lanes = largest_block_for_lanes * largest_block_for_lanes;
  static constexpr int resident = is_complex<Scalar> ? 3 : 5;
  static constexpr int batch = is_complex<Scalar> ? 4 : 8;

  struct Scratch {
    Scalar sums[lanes];
  };

  BsrSlots<Index, Offset> slots;
  const Value* values;
  const Scalar* x;
  Finish<Scalar> finish;
  int abreast;
  int block_rows_per_team;

  /// Over the blocks of a row from number `skipped` on, of the element `element`.
  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_element(std::int64_t block_row, int skipped, int element) const {
    const int area = slots.size * slots.size;
    const std::uint32_t inner_column = element % slots.size;
    const auto [begin, length] = CheckedRow::of(slots.blocks, block_row);
    const std::int64_t first = begin + skipped;
    const Index* columns = slots.blocks.columns + first;
    const Value* stored = values + first * area + element;
    Scalar sum(0);
    bool valid = length >= 0;
    LACUNA_NO_UNROLL
    for (auto left = static_cast<Index>(length - skipped); left > 0; left -= batch * abreast) {
      std::uint32_t wanted[batch];
      Value loaded[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        const bool inside = step * abreast < left;
        wanted[step] = load_if(inside, columns, step * abreast, slots.blocks.cols);
        loaded[step] = load_once_if(inside, stored, step * abreast * area);
      }
      Scalar factors[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        valid &= step * abreast >= left || in_range(wanted[step], slots.blocks.cols);
        const std::uint32_t column = wanted[step] * slots.size + inner_column;
        factors[step] = load_if(column < static_cast<std::uint32_t>(slots.cols), x, column);
      }
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) sum += Scalar(loaded[step]) * factors[step];
      columns += batch * abreast;
      stored += batch * abreast * area;
    }
    return valid ? sum : not_a_number<Scalar>();
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& scratch = scratch_of<Scratch>(team);
    const int size = slots.size;
    const int area = size * size;
    const int lanes_per_block_row = abreast * area;
    const std::int64_t first = std::int64_t{team.league_rank()} * block_rows_per_team;
    for_each_lane<lanes>(team, [&](int lane) {
      const int own = lane / lanes_per_block_row;
      const int within = lane - own * lanes_per_block_row;
      if (own >= block_rows_per_team || first + own >= slots.blocks.rows) return;
      scratch.sums[lane] = sum_element(first + own, within / area, within % area);
    });
    team.team_barrier();

    Dots<Scalar> dots;
    for_each_lane<lanes>(team, [&](int lane) {
      const std::int64_t row = first * size + lane;
      if (lane >= block_rows_per_team * size || row >= slots.rows) return;
      const Scalar* terms = scratch.sums + lane / size * lanes_per_block_row + lane % size * size;
      Scalar sum(0);
      LACUNA_NO_UNROLL
      for (int block = 0; block < abreast; ++block, terms += area) {
        for (int j = 0; j < size; ++j) sum += terms[j];
      }
      finish(row, has_nan(sum) ? sum_without_padding(slots.at(row), values, x) : sum, dots);
    });
    finish.template store<lanes>(team, team.league_rank(), dots);
  }
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply(const ExecutionSpaceOf<Space>& exec, const Bsr<Value, Space, Index, Offset>& A,
              const Product<Scalar, Space>& product) {
  if (bsr_variant(product.variant, A.block_size(), is_gpu<ExecutionSpaceOf<Space>>) == SpmvVariant::row_per_thread) {
    static const std::string label = "lacuna::spmv::blocked_row_per_thread";
    const BlockedRowSum<Value, Scalar, Index, Offset> sum{slots_of(A), A.values().data(), product.x};
    return launch_row_per_thread(label, exec, A.rows(), sum, product);
  }
  using Kernel = LanePerElement<Value, Scalar, Index, Offset>;
  static const std::string label = "lacuna::spmv::lane_per_element";
  const int abreast = blocks_abreast(A.block_rows(), A.blocks(), A.block_size());
  const int block_rows_per_team = Kernel::lanes / (abreast * A.block_size() * A.block_size());
  const std::int64_t count = divide_up(A.block_rows(), block_rows_per_team);
  product.run(exec, count, [&](const Finish<Scalar>& finish) {
    Kokkos::parallel_for(label, teams<Kernel::lanes, Kernel::resident, typename Kernel::Scratch>(exec, count),
                         Kernel{slots_of(A), A.values().data(), product.x, finish, abreast, block_rows_per_team});
  });
}

#define INSTANTIATE(Value, Scalar, Space, Index, Offset)                                          \
  template void multiply(const ExecutionSpaceOf<Space>&, const Bsr<Value, Space, Index, Offset>&, \
                         const Product<Scalar, Space>&);
LACUNA_FOR_EACH_CSR_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
