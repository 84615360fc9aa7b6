// The kernels of a sparse product, each for the rows of one bin. All enqueue on `exec` and return.
#pragma once

#include "kernels/spgemm/rows.hpp"
#include "kernels/spgemm/rules.hpp"
#include "kernels/spgemm/stash.hpp"

namespace lacuna::detail {

// These count the rows of C, or write their columns.

template <class Exec, class Index, class Offset>
void merge_pattern(const Exec& exec, const Factors<Index, Offset>& factors, const BinRows<Index>& rows,
                   const GrowingPattern<Index, Offset>& C);

/// While counting, it moves a row that overflows the table to a later bin.
template <class Exec, class Index, class Offset>
void hash_pattern(const Exec& exec, const Factors<Index, Offset>& factors, const BinRows<Index>& rows,
                  const GrowingPattern<Index, Offset>& C, const Stash<Index>& stash, std::int64_t narrow_columns);

/// `wide_bitmaps` is null, or has a word for each `entries_per_word` entries of A.
template <class Exec, class Index, class Offset>
void bitmap_pattern(const Exec& exec, const Factors<Index, Offset>& factors, const BinRows<Index>& rows,
                    const GrowingPattern<Index, Offset>& C, const Stash<Index>& stash, unsigned* wide_bitmaps,
                    std::int64_t longest_a_row);

/// `memory` holds the windows.
template <class Exec, class Index, class Offset>
void dense_pattern(const Exec& exec, const Factors<Index, Offset>& factors, const BinRows<Index>& rows,
                   const GrowingPattern<Index, Offset>& C, const DenseWindows& windows, char* memory);

/// Gives each row that follows another the length, or the shifted columns, of its leader.
template <class Exec, class Index, class Offset>
void copy_pattern(const Exec& exec, const Factors<Index, Offset>& factors, RowTag* tags,
                  const GrowingPattern<Index, Offset>& C);

/// In products, for one entry of A. It is negative where reading all of B's row costs less.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t saved_by_search(std::int64_t b_length, std::int64_t mask_length) {
  return b_length - products_per_search * (Kokkos::min(b_length, mask_length) + 1);
}

/// Moves the rows for which that pays to the bin `searched`.
template <class Exec, class Index, class Offset>
void find_searched_rows(const Exec& exec, const Factors<Index, Offset>& factors, const Pattern<Index, Offset>& mask,
                        std::int64_t longest_b_row, RowTag* tags);

// These compute the values.

template <class Exec, class Scalar, class Index, class Offset>
void searched_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows);

/// Writes the columns too, if it is given an array for them.
template <class Exec, class Scalar, class Index, class Offset>
void merge_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                  Index* columns);

/// No row of C may have more than `short_row_entries`.
template <class Exec, class Scalar, class Index, class Offset>
void short_row_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                      bool masked);

/// For the bins `long_row` and `shared_row`. Takes rows in the pieces that `RowCuts` makes with this `capacity`. A list
/// must name every piece.
template <class Exec, class Scalar, class Index, class Offset>
void long_row_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                     int capacity, bool masked);

template <class Exec, class Scalar, class Index, class Offset>
void dense_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                  const DenseWindows& windows, char* memory, bool masked);

/// For each product of a row, in order, its place within the row of C.
struct Places {
  Recording shape;
  const std::int64_t* starts;  ///< For each row.
  char* memory;

  /// The bytes of one place.
  int width() const { return shape.longest_row <= 256 ? 1 : 2; }
};

template <class Exec, class Index, class Offset>
void record_places(const Exec& exec, const Factors<Index, Offset>& factors, const Pattern<Index, Offset>& C,
                   const BinRows<Index>& rows, const Places& places);

template <class Exec, class Scalar, class Index, class Offset>
void recorded_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                     const Places& places);

}  // namespace lacuna::detail
