// Work on the rows and columns that a caller lists by their global indices, in one process or on several ranks. All
// ranks make each call, which waits for `exec` and whose errors start with `call`.
#pragma once

#include "distributed/local_rows.hpp"

namespace lacuna::detail {

/// A's columns are spread as its rows are.
template <class Scalar, class Space, class Index, class Offset>
void fix_unknowns(const char* call, const ExecutionSpaceOf<Space>& exec,
                  const LocalRows<Scalar, Space, Index, Offset>& A, const Vector<const std::int64_t, Space>& fixed,
                  const Vector<const Scalar, Space>& x, const Vector<Scalar, Space>& b);

template <class Scalar, class Space, class Index, class Offset>
LocalRows<Scalar, Space, Index, Offset> take_submatrix(const char* call, const ExecutionSpaceOf<Space>& exec,
                                                       const LocalRows<Scalar, Space, Index, Offset>& A,
                                                       const Vector<const std::int64_t, Space>& rows,
                                                       const Vector<const std::int64_t, Space>& columns);

/// A caller's list, in which anything may stand. Enqueues on `exec`.
template <class Exec>
static Vector<std::int64_t, typename Exec::memory_space> as_global(
    const Exec& exec, const Vector<const std::int32_t, typename Exec::memory_space>& list) {
  const auto wide = allocate<std::int64_t>(exec, "lacuna::distributed::global_indices", list.size());
  for_each_index(
      "lacuna::distributed::widen", exec, list.size(), KOKKOS_LAMBDA(std::int64_t k) { wide(k) = list(k); });
  return wide;
}

}  // namespace lacuna::detail
