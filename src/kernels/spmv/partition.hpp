// Cuts a CSR matrix into units of about equal work: tiles of whole rows, and pieces of rows too long for a tile.
#pragma once

#include "kernels/spmv/rules.hpp"
#include "matrix/formats/pattern.hpp"

#include <lacuna/types.hpp>

#include <cstdint>

namespace lacuna::detail {

/// 16 bytes, so that one load fetches it.
template <class Index, class Offset>
struct alignas(16) Tile {
  Offset first_entry;
  Index first_row;
  std::uint16_t entries;
  std::uint16_t rows : 15;
  std::uint16_t has_wide_row : 1;  ///< A row of more than TiledSizes::serial_row entries for each of its lanes.

  /// The 2^shift lanes that add up each row's products in the variant `tiled`.
  KOKKOS_FORCEINLINE_FUNCTION int row_shift() const {
    const int fitting =
        Kokkos::Experimental::countl_zero_builtin(rows - 1U) - Kokkos::countl_zero(TiledSizes::lanes - 1U);
    return Kokkos::clamp(fitting, 0, 4);
  }
};

template <class Offset>
struct Piece {
  Offset first_entry;
  std::int32_t entries;
  std::int32_t slot;   ///< Where its sum goes. The pieces of a row have consecutive slots, in column order.
  std::int32_t split;  ///< Its row's place among the split rows.
};

template <class Index>
struct SplitRow {
  Index row;
  std::int32_t first_slot;
  std::int32_t pieces;
};

/// Every row, empty or not, is in exactly one tile or is one of the split rows.
template <class Space, class Index, class Offset>
struct TilePartition {
  Vector<Tile<Index, Offset>, Space> tiles;
  Vector<SplitRow<Index>, Space> split_rows;
  /// Roughly sorted by first column, so that pieces that run together read the same part of x. The order may differ
  /// from run to run; the slots, and so the results, do not.
  Vector<Piece<Offset>, Space> pieces;

  std::int64_t bytes() const { return bytes_of(tiles, split_rows, pieces); }
};

/// The pattern must be valid. Waits for `exec`.
template <class Space, class Index, class Offset>
TilePartition<Space, Index, Offset> partition_rows(const ExecutionSpaceOf<Space>& exec,
                                                   const Pattern<Index, Offset>& pattern, const TileShape& shape);

}  // namespace lacuna::detail
