// Counting a row of C by a hash table or a bitmap finds its columns too. They wait here until C has been allocated,
// which spares the row a second search. C's values come later still, so this takes memory that they will need anyway.
#pragma once

#include "kernels/spgemm/rows.hpp"

namespace lacuna::detail {

template <class Index>
struct Stash {
  std::int64_t* used = nullptr;  ///< Null if there is no stash.
  Index* starts = nullptr;       ///< Of each row in the bin `stashed`.
  Index* columns = nullptr;
  Index capacity = 0;

  /// One lane calls this for a row. Returns the start of its columns, or -1 if they do not fit. Which rows do may
  /// differ from run to run, and changes no result.
  KOKKOS_FORCEINLINE_FUNCTION Index reserve(const BinRows<Index>& rows, Index row, std::int64_t count) const {
    const std::int64_t start = Kokkos::atomic_fetch_add(used, count);
    if (start + count > capacity) return -1;
    rows.tags[row].bin = rows.bin == Bin::bitmap ? Bin::stashed_bitmap : Bin::stashed_hash;
    return starts[row] = static_cast<Index>(start);
  }
};

/// Enqueues the copy into C of the rows that are stashed.
template <class Exec, class Index, class Offset>
void unstash_rows(const Exec& exec, Index rows, const RowTag* tags, const Stash<Index>& stash,
                  const GrowingPattern<Index, Offset>& C, bool leaders_only);

}  // namespace lacuna::detail
