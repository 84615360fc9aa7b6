// Allocation that fails with a lacuna::Error, and raw copies between spaces.
#pragma once

#include <lacuna/detail/shared_view.hpp>
#include <lacuna/types.hpp>

#include <cstddef>
#include <cstdint>

namespace lacuna::detail {

[[noreturn]] void throw_out_of_memory(const char* label, const char* space, double bytes);

struct Allocation {
  Kokkos::Impl::SharedAllocationTracker tracker;
  void* data;
};

/// From the pool if that has a block, and otherwise from Kokkos. Throws MemoryError.
template <class Space, class Exec>
Allocation allocate_bytes(const Exec& exec, const char* label, std::int64_t wanted);

/// An uninitialised View, ordered on `exec`. Every allocation of the library passes through here. Throws MemoryError.
template <class Result, class Exec, class... Extents>
Result allocate_view(const Exec& exec, const char* label, Extents... extents) {
  using Space = typename Result::memory_space;
  const double bytes = (static_cast<double>(extents) * ... * sizeof(typename Result::value_type));
  if (bytes < 0 || bytes >= 0x1p53) throw_out_of_memory(label, Space::name(), bytes);
  const Allocation memory = allocate_bytes<Space>(exec, label, static_cast<std::int64_t>(bytes));
  return tracked_view(memory.tracker, Result(static_cast<typename Result::pointer_type>(memory.data), extents...));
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
