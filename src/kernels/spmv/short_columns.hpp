// The indices behind Format::short_csr. A tile's columns mostly fall on a few pages of 512, however far apart those
// are, so an entry needs 7 bits for one of its tile's pages and 9 for its place on that page. Where all lie within 2^16
// of each other, the tile has one wide page, and needs no table.
#pragma once

#include "kernels/spmv/partition.hpp"

#include <cstdint>

namespace lacuna::detail {

inline constexpr int page_bits = 9;
inline constexpr int pages_per_tile = 128;

/// As a kernel sees them. All are null for plain CSR.
template <class Index>
struct ColumnCodes {
  const std::uint16_t* page_counts;  ///< Of each tile; 0 if it has too many, and then it uses the CSR indices.
  const Index* pages;  ///< `pages_per_tile` a tile. A column is `code + pages[code >> page_bits]`, or with one page,
                       ///< `code + pages[0]`.
  const std::uint16_t* codes;       ///< Of each entry.
  const std::uint16_t* row_starts;  ///< Of each row, from its tile's aligned first entry.
};

template <class Space, class Index>
struct ShortColumns {
  Vector<std::uint16_t, Space> page_counts;
  Vector<Index, Space> pages;
  Vector<std::uint16_t, Space> codes;
  Vector<std::uint16_t, Space> row_starts;
  std::int64_t coded_entries = 0;

  ColumnCodes<Index> view() const { return {page_counts.data(), pages.data(), codes.data(), row_starts.data()}; }
  std::int64_t bytes() const { return bytes_of(page_counts, pages, codes, row_starts); }

  static std::int64_t bytes_for(std::int64_t rows, std::int64_t nnz, std::int64_t tiles) {
    return (tiles + nnz + rows) * sizeof(std::uint16_t) + tiles * pages_per_tile * sizeof(Index);
  }
};

/// The tiles must be those of the `tiled` variant. Waits for `exec`. The order of a tile's pages may differ from run to
/// run; the columns that they decode to do not.
template <class Space, class Index, class Offset>
ShortColumns<Space, Index> shorten_columns(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                                           const Vector<Tile<Index, Offset>, Space>& tiles);

}  // namespace lacuna::detail
