// New arrays that hold one value throughout.
#pragma once

#include "device/parallel.hpp"

namespace lacuna::detail {

/// Returns when it is written. Throws MemoryError.
template <class Value, class Space>
static Vector<Value, Space> allocate_filled(const ExecutionSpaceOf<Space>& exec, const char* label, std::int64_t count,
                                            Value value) {
  const auto array = allocate<Value>(exec, label, count);
  for_each_index(
      "lacuna::fill", exec, count, KOKKOS_LAMBDA(std::int64_t i) { array(i) = value; });
  exec.fence("lacuna::fill");
  return array;
}

}  // namespace lacuna::detail
