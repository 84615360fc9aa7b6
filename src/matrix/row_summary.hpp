// What one pass over the ends of the rows can tell, and the diagonals that the entries lie on.
#pragma once

#include "matrix/formats/pattern.hpp"

#include <cstdint>

namespace lacuna::detail {

struct RowSummary {
  std::int64_t empty = 0;
  std::int64_t shortest = INT64_MAX;
  std::int64_t longest = 0;
  std::int64_t lower_bandwidth = 0;
  std::int64_t upper_bandwidth = 0;
  std::uint64_t squared_lengths = 0;  // An integer, so that it is the same in any order of summation.

  KOKKOS_FUNCTION void merge(const RowSummary& other) {
    empty += other.empty;
    shortest = Kokkos::min(shortest, other.shortest);
    longest = Kokkos::max(longest, other.longest);
    lower_bandwidth = Kokkos::max(lower_bandwidth, other.lower_bandwidth);
    upper_bandwidth = Kokkos::max(upper_bandwidth, other.upper_bandwidth);
    squared_lengths += other.squared_lengths;
  }
};

// The pattern must be valid. Each waits for `exec`.

template <class Exec, class Index, class Offset>
RowSummary summarize_rows(const Exec& exec, const Pattern<Index, Offset>& pattern);

/// Reads the offsets alone.
template <class Exec, class Index, class Offset>
std::int64_t longest_row(const Exec& exec, const Pattern<Index, Offset>& pattern);

/// Each column minus row that occurs, in ascending order.
template <class Exec, class Index, class Offset>
Vector<Index, typename Exec::memory_space> find_diagonals(const Exec& exec, const Pattern<Index, Offset>& pattern,
                                                          const RowSummary& rows);

}  // namespace lacuna::detail
