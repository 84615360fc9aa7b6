// Allocation that fails with a lacuna::Error, and raw copies between spaces.
#pragma once

#include <lacuna/types.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <string>

namespace lacuna::detail {

[[noreturn]] void throw_out_of_memory(const char* label, const char* space, double bytes);
/// Throws MemoryError for more than is free, which the system would promise and later end the process for.
void prepare_host_pages(const char* label, void* data, std::size_t bytes);

/// An uninitialised View, ordered on `exec`. Every allocation of the library passes through here. Throws MemoryError.
template <class Result, class Exec, class... Extents>
Result allocate_view(const Exec& exec, const char* label, Extents... extents) {
  using Space = typename Result::memory_space;
  const double bytes = (static_cast<double>(extents) * ... * sizeof(typename Result::value_type));
  if (bytes >= static_cast<double>(std::numeric_limits<std::ptrdiff_t>::max())) {
    throw_out_of_memory(label, Space::name(), bytes);
  }
  Result result;
  try {
    // Memory of another kind, such as the host's for a GPU's copies, has no order to keep with the instance.
    if constexpr (std::is_same_v<typename Exec::memory_space, Space>) {
      result = Result(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)), extents...);
    } else {
      result = Result(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), extents...);
    }
  } catch (const std::exception&) {
    throw_out_of_memory(label, Space::name(), bytes);
  }
  if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) {
    prepare_host_pages(label, result.data(), static_cast<std::size_t>(bytes));
  }
  return result;
}

template <class Value, class Exec>
Vector<Value, typename Exec::memory_space> allocate(const Exec& exec, const char* label, std::int64_t count) {
  return allocate_view<Vector<Value, typename Exec::memory_space>>(exec, label, static_cast<std::size_t>(count));
}

/// For work on the host that has no instance of the caller's, such as parsing.
template <class Value>
Vector<Value, Kokkos::HostSpace> allocate_on_host(const char* label, std::int64_t count) {
  return allocate<Value>(Kokkos::DefaultHostExecutionSpace(), label, count);
}

template <class Exec, class Space>
inline constexpr bool can_copy = std::is_same_v<Space, Kokkos::HostSpace> || std::is_same_v<Space, MemorySpaceOf<Exec>>;

/// Copies on `exec` and waits for it.
template <class To, class From, class Exec>
void copy_bytes(const Exec& exec, void* to, const void* from, std::size_t bytes);

/// A new array of zeros. Returns when they are written.
template <class Value, class Space>
Vector<Value, Space> allocate_zeros(const ExecutionSpaceOf<Space>& exec, const char* label, std::int64_t count);

}  // namespace lacuna::detail
