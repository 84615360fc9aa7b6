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

/// Calls `make`, which returns a new View of `count` elements.
template <class Result, class Make>
Result guard_allocation(const char* label, double count, const Make& make) {
  using Space = typename Result::memory_space;
  const double bytes = count * sizeof(typename Result::value_type);
  if (bytes >= static_cast<double>(std::numeric_limits<std::ptrdiff_t>::max())) {
    throw_out_of_memory(label, Space::name(), bytes);
  }
  Result result;
  try {
    result = make(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)));
  } catch (const std::exception&) {
    throw_out_of_memory(label, Space::name(), bytes);
  }
  if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) {
    prepare_host_pages(label, result.data(), static_cast<std::size_t>(bytes));
  }
  return result;
}

/// An uninitialised array. Throws MemoryError.
template <class Value, class Space>
Vector<Value, Space> allocate(const char* label, std::int64_t count) {
  using Result = Vector<Value, Space>;
  return guard_allocation<Result>(label, static_cast<double>(count),
                                  [count](const auto& how) { return Result(how, static_cast<std::size_t>(count)); });
}

/// An uninitialised dense matrix. Throws MemoryError.
template <class Scalar, class Space>
Dense<Scalar, Space> allocate_dense(const char* label, std::size_t rows, std::size_t cols) {
  using Result = Dense<Scalar, Space>;
  return guard_allocation<Result>(label, static_cast<double>(rows) * static_cast<double>(cols),
                                  [=](const auto& how) { return Result(how, rows, cols); });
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
