// From entries in any order to a sorted pattern, without looking at values.
#pragma once

#include "matrix/formats/pattern.hpp"

#include <lacuna/types.hpp>

namespace lacuna::detail {

/// Each step waits for `exec`. Indices must be in range, and their number must fit `Offset`.
template <class Space, class Index, class Offset>
struct Assembly {
  using Exec = ExecutionSpaceOf<Space>;

  Index rows = 0;
  Vector<Offset, Space> offsets;
  Vector<Index, Space> columns;
  /// The positions that the entries had in the input. Empty if the input was already sorted and free of repeats.
  Vector<Offset, Space> sources;
  /// Entry k is the sum of the inputs from sources[repeats[k]] up to sources[repeats[k + 1]], whose positions ascend.
  /// Empty if no position repeats.
  Vector<Offset, Space> repeats;

  /// From positions that strictly ascend. The result is complete.
  static Assembly from_sorted(const Exec& exec, const Coordinates<Index>& input);
  /// Both group the entries by row, after which the input is no longer needed. `sort_and_merge` must follow.
  static Assembly from_unsorted(const Exec& exec, const Coordinates<Index>& input);
  static Assembly from_rows(const Exec& exec, const Pattern<Index, Offset>& input);
  /// Row k lists the positions at which `keys` holds k, ascending. The result is complete.
  static Assembly from_keys(const Exec& exec, Index key_count, const Vector<Index, Space>& keys);

  void sort_and_merge(const Exec& exec);
  /// After that. A caller that skips entries puts them in one more row, which this takes away.
  void drop_last_row(const Exec& exec);
};

/// The row of each entry. The offsets must be valid. Waits for `exec`.
template <class Exec, class Index, class Offset>
Vector<Index, typename Exec::memory_space> expand_rows(const Exec& exec, const Pattern<Index, Offset>& pattern);

}  // namespace lacuna::detail
