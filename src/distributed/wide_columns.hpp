// Columns that fit 32 bits, as the global ones that a distributed matrix takes.
#pragma once

#include "device/parallel.hpp"

namespace lacuna::detail {

/// Waits for `exec`.
template <class Exec>
static Vector<std::int64_t, typename Exec::memory_space> widen_columns(const Exec& exec, const std::int32_t* columns,
                                                                       std::int64_t count) {
  const auto wide = allocate<std::int64_t>(exec, "lacuna::distributed::columns", count);
  for_each_index(
      "lacuna::distributed::widen_columns", exec, count, KOKKOS_LAMBDA(std::int64_t k) { wide(k) = columns[k]; });
  exec.fence("lacuna::distributed::widen_columns");
  return wide;
}

}  // namespace lacuna::detail
