// The variants `row_blocks` and `tiled`: a pass over one triangle, by blocks of consecutive rows of the matrix itself.
#pragma once

#include "graph/stages.hpp"
#include "kernels/sweep/block_order.hpp"
#include "kernels/sweep/split_matrix.hpp"

namespace lacuna::detail {

template <class Scalar, class Space>
struct BlockPass {
  AnyVectors<const Scalar, Space> b;
  AnyVectors<Scalar, Space> x;  ///< Apart from b and from `old`, unless the pass is sequential.
  /// The values that the other triangle multiplies. If null, they are zeros.
  const Scalar* old = nullptr;
  RealOf<Scalar> relaxation = 1;
};

/// What both kernels read.
template <class Scalar, class Space, class Index, class Offset>
struct BlockOperands {
  BlockPass<Scalar, Space> pass;
  RowParts<Index, Offset> parts;
  const Scalar* values;
  bool unit_diagonal;
  std::int32_t* counter;

  /// One of the equal blocks in their natural order.
  KOKKOS_FORCEINLINE_FUNCTION RowBlock tile(std::int64_t number) const {
    const auto end = Kokkos::min<std::int64_t>((number + 1) * tile_rows, parts.pattern.rows);
    return {static_cast<Index>(number * tile_rows), static_cast<Index>(end)};
  }
};

template <class Scalar, class Space, class Index, class Offset>
void sweep_tiles(const ExecutionSpaceOf<Space>& exec, const BlockOperands<Scalar, Space, Index, Offset>& operands,
                 Part part, int team_count);

template <class Scalar, class Space, class Index, class Offset>
class RowBlocks {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = SplitMatrix<Scalar, Space, Index, Offset>;

  RowBlocks() = default;
  RowBlocks(const Exec& exec, const Matrix& A, Part part, const Stages<Space, Index>& levels, SweepVariant variant);

  /// Enqueues. There must be at least one row.
  void solve(const Exec& exec, const Matrix& A, const BlockPass<Scalar, Space>& pass) const;

  /// Whether one thread takes all the rows in order.
  bool is_sequential() const { return !tiled_ && team_count_ == 1; }
  std::int64_t bytes() const { return bytes_of(blocks_, ticket_); }

 private:
  Part part_ = Part::lower;
  bool tiled_ = false;
  bool forwards_ = false;
  Vector<RowBlock, Space> blocks_;  ///< If empty, the blocks are the tiles.
  Vector<std::int32_t, Space> ticket_;
  int team_count_ = 1;
};

}  // namespace lacuna::detail
