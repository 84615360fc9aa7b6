#include "kernels/spmv/partitioned_csr.hpp"

#include "device/instantiate.hpp"
#include "kernels/spmv/product.hpp"
#include "kernels/spmv/row_blocks.hpp"
#include "kernels/spmv/tiled.hpp"

namespace lacuna::detail {

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply_values(const ExecutionSpaceOf<Space>& exec, const CsrWork<Space, Index, Offset>& work,
                     const Pattern<Index, Offset>& pattern, const Value* values,
                     const Product<Scalar, Space>& product) {
  using Operands = CsrOperands<Value, Scalar, Index, Offset>;
  const auto& partition = work.partition;
  const auto tiles = static_cast<std::int64_t>(partition.tiles.size());
  const auto pieces = static_cast<std::int64_t>(partition.pieces.size());
  const SplitRows<Scalar, Index> splits{partition.split_rows.data(),
                                        static_cast<std::int64_t>(partition.split_rows.size()),
                                        work.template hold_piece_sums<Scalar>(exec), tiles};

  product.run(exec, tiles + splits.count, [&](const Finish<Scalar>& finish) {
    const Operands operands{pattern, values, product.x, finish};
    if (work.schedule.variant == SpmvVariant::row_blocks) {
      launch_row_blocks(exec, operands, partition, splits.piece_sums, work.schedule.streams_from_memory);
    } else {
      TiledProduct<Operands> kernel{operands,
                                    {partition.tiles.data(), work.short_columns.view()},
                                    {partition.pieces.data(), pieces, splits, work.arrivals.data()},
                                    product.order};
      const std::int64_t piece_teams = divide_up(pieces, TiledProduct<Operands>::pieces_per_team);
      const bool apart = sums_pieces_apart(work.schedule, pattern.cols * sizeof(Scalar), pattern.nnz * sizeof(Value),
                                           tiles, piece_teams);
      kernel.launch(exec, tiles, apart ? 0 : piece_teams);
      if (apart) kernel.launch(exec, 0, piece_teams);
    }
    if (work.arrivals.size() == 0) finish_split_rows(exec, splits, finish);
  });
}

#define INSTANTIATE(Value, Scalar, Space, Index, Offset)                                              \
  template void multiply_values(const ExecutionSpaceOf<Space>&, const CsrWork<Space, Index, Offset>&, \
                                const Pattern<Index, Offset>&, const Value*, const Product<Scalar, Space>&);
LACUNA_FOR_EACH_CSR_KERNEL(INSTANTIATE)

}  // namespace lacuna::detail
