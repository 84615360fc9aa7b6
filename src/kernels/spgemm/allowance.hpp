// Workspace that is counted against a caller's cap.
#pragma once

#include "device/backend/free_memory.hpp"

#include <lacuna/detail/matrix_base.hpp>
#include <lacuna/detail/memory.hpp>

#include <algorithm>
#include <cstdint>

namespace lacuna::detail {

template <class Space>
class Allowance {
 public:
  Allowance(const char* call, std::int64_t limit) : call_(call), limit_(limit) {}

  std::int64_t room() const { return limit_ - held_; }
  std::int64_t held() const { return held_; }
  std::int64_t peak() const { return peak_; }

  /// Notes memory that was allocated elsewhere, by work that took `peak_bytes` on its way.
  void charge(std::int64_t bytes, std::int64_t peak_bytes) {
    peak_ = std::max(peak_, held_ + peak_bytes);
    held_ += bytes;
  }

  /// Throws MemoryError if there is no room.
  template <class Value>
  Vector<Value, Space> require(const ExecutionSpaceOf<Space>& exec, const char* label, std::int64_t count) {
    require_memory(exec, MemoryRequest{call_, "the workspace", static_cast<double>(count) * sizeof(Value), room()});
    return offer<Value>(exec, label, count);
  }

  /// For what only buys speed. Empty if there is no room.
  template <class Value>
  Vector<Value, Space> offer(const ExecutionSpaceOf<Space>& exec, const char* label, std::int64_t count) {
    if (count == 0 || count > room() / static_cast<std::int64_t>(sizeof(Value))) return {};
    const auto array = allocate<Value>(exec, label, count);
    charge(bytes_of(array), bytes_of(array));
    return array;
  }

  template <class Value>
  void release(Vector<Value, Space>& array) {
    held_ -= bytes_of(array);
    array = {};
  }

 private:
  const char* call_;
  std::int64_t limit_;
  std::int64_t held_ = 0;
  std::int64_t peak_ = 0;
};

}  // namespace lacuna::detail
