// A matrix's indices as kernels see them. Code written on this is compiled once for all scalar types.
#pragma once

#include "device/parallel.hpp"

#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>

#include <algorithm>
#include <cstdint>

namespace lacuna::detail {

/// Plain pointers, which own nothing and cost nothing to copy into a kernel.
template <class Index, class Offset>
struct Pattern {
  Index rows;
  Index cols;
  Offset nnz;
  const Offset* offsets;
  const Index* columns;

  /// Whether the two are the same arrays.
  bool operator==(const Pattern&) const = default;

  KOKKOS_FUNCTION Offset length(std::int64_t row) const { return offsets[row + 1] - offsets[row]; }

  /// The row that holds an entry, known to be `from` or later.
  KOKKOS_FUNCTION Index row_of(std::int64_t entry, Index from = 0) const {
    if (offsets[from + 1] > entry) return from;
    if (offsets[from + 2] > entry) return from + 1;
    return partition_point(from, rows, [&](Index row) { return offsets[row + 1] <= entry; });
  }

  /// The first entry of a sorted row that is in `column` or beyond it, or the row's end.
  KOKKOS_FUNCTION Offset first_from(Index row, Index column) const {
    return partition_point(offsets[row], offsets[row + 1], [&](Offset k) { return columns[k] < column; });
  }

  /// Where an element is stored in its sorted row, or -1.
  KOKKOS_FUNCTION Offset find(Index row, Index column) const {
    const Offset entry = first_from(row, column);
    return entry < offsets[row + 1] && columns[entry] == column ? entry : -1;
  }

  /// Calls `visit(row, entry)` for the entries of one of the runs of `run_length` that cover the matrix.
  template <class Visit>
  KOKKOS_FUNCTION void visit_run(std::int64_t run, std::int64_t run_length, const Visit& visit) const {
    const auto end = Kokkos::min<std::int64_t>(nnz, (run + 1) * run_length);
    Index row = 0;
    for (std::int64_t entry = run * run_length; entry < end; ++entry) {
      row = row_of(entry, row);
      visit(row, entry);
    }
  }
};

template <class Scalar, class Space, class Index, class Offset>
Pattern<Index, Offset> pattern_of(const Csr<Scalar, Space, Index, Offset>& A) {
  return {A.rows(), A.cols(), A.nnz(), A.offsets().data(), A.columns().data()};
}

/// The same for a coordinate list.
template <class Index>
struct Coordinates {
  Index rows;
  Index cols;
  std::int64_t nnz;
  const Index* row_indices;
  const Index* columns;
};

template <class Scalar, class Space, class Index>
Coordinates<Index> coordinates_of(const Coo<Scalar, Space, Index>& A) {
  return {A.rows(), A.cols(), A.nnz(), A.row_indices().data(), A.columns().data()};
}

/// A run is long enough to repay the search for its first row, and short enough that a GPU's loads stay close.
template <class Exec>
inline constexpr std::int64_t entry_run_length = is_gpu<Exec> ? 8 : 1024;

/// Shorter, if a GPU would otherwise have lanes to spare.
template <class Exec>
std::int64_t run_length_for(const Exec& exec, std::int64_t entries) {
  if (!is_gpu<Exec>) return entry_run_length<Exec>;
  return std::clamp<std::int64_t>(entries / exec.concurrency(), 1, entry_run_length<Exec>);
}

template <class Index, class Offset, class Body>
struct EntryRuns {
  Pattern<Index, Offset> pattern;
  std::int64_t run_length;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const { pattern.visit_run(run, run_length, body); }

  template <class Tally>
  KOKKOS_FUNCTION void operator()(std::int64_t run, Tally& tally) const {
    pattern.visit_run(run, run_length, [&](Index row, std::int64_t entry) { body(row, entry, tally); });
  }
};

/// Calls `body(row, entry)` for every entry, balanced whatever the row lengths. The offsets must be valid.
template <class Exec, class Index, class Offset, class Body>
void for_each_entry(const std::string& label, const Exec& exec, const Pattern<Index, Offset>& pattern,
                    const Body& body) {
  const std::int64_t length = run_length_for(exec, pattern.nnz);
  for_each_index(label, exec, divide_up(pattern.nnz, length), EntryRuns<Index, Offset, Body>{pattern, length, body});
}

/// The same as a reduction, with `body(row, entry, tally)`.
template <class Tally, class Exec, class Index, class Offset, class Body>
Tally tally_entries(const std::string& label, const Exec& exec, const Pattern<Index, Offset>& pattern,
                    const Body& body) {
  const std::int64_t length = run_length_for(exec, pattern.nnz);
  return tally_indices<Tally>(label, exec, divide_up(pattern.nnz, length),
                              EntryRuns<Index, Offset, Body>{pattern, length, body});
}

}  // namespace lacuna::detail
