// The first look at a sparse product, which reads A's pattern and little of B's.
#pragma once

#include "kernels/spgemm/rows.hpp"
#include "kernels/spgemm/rules.hpp"

namespace lacuna::detail {

/// A tally of the rows in each bin.
struct Census {
  std::int32_t rows[bin_count] = {};

  KOKKOS_FUNCTION void note(Bin bin, std::int32_t count = 1) {
    // Indexing by a variable would move a GPU's tally out of registers.
    LACUNA_UNROLL
    for (int i = 0; i < bin_count; ++i) rows[i] += i == static_cast<int>(bin) ? count : 0;
  }
  KOKKOS_FUNCTION void merge(const Census& other) {
    LACUNA_UNROLL
    for (int i = 0; i < bin_count; ++i) rows[i] += other.rows[i];
  }
  std::int64_t operator[](Bin bin) const { return rows[static_cast<int>(bin)]; }
};

struct Survey {
  std::int64_t products = 0;
  std::int64_t repeated_products = 0;  ///< Those of the rows that follow another.
  std::int64_t least_entries = 0;      ///< A row of C is no shorter than any row of B that goes into it.
  std::int32_t repeated_rows = 0;
  std::int32_t unseen_rows = 0;
  Greatest longest_a_row;
  Greatest widest_dense_row;
  Census census;

  KOKKOS_FUNCTION void merge(const Survey& other) {
    products += other.products;
    repeated_products += other.repeated_products;
    least_entries += other.least_entries;
    repeated_rows += other.repeated_rows;
    unseen_rows += other.unseen_rows;
    longest_a_row.merge(other.longest_a_row);
    widest_dense_row.merge(other.widest_dense_row);
    census.merge(other.census);
  }
};

/// Tags each row, and waits for `exec`. Rows follow others only if there is a workspace `shifts` for each row of B.
template <class Exec, class Index, class Offset>
Survey survey_rows(const Exec& exec, const Factors<Index, Offset>& factors, const BinLimits& limits, Index* shifts,
                   RowTag* tags);

}  // namespace lacuna::detail
