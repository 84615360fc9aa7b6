// Workspace that is allocated when it is first needed and then kept.
#pragma once

#include <lacuna/detail/memory.hpp>

#include <cstdint>

namespace lacuna::detail {

template <class Space>
class Buffer {
 public:
  /// Room for `count` uninitialised values. Allocates, and then may wait for the device, only if there is less.
  template <class Value>
  Value* hold(const ExecutionSpaceOf<Space>& exec, const char* label, std::int64_t count) {
    if (const auto wanted = count * static_cast<std::int64_t>(sizeof(Value)); wanted > bytes()) {
      memory_ = allocate<char>(exec, label, wanted);
    }
    return reinterpret_cast<Value*>(memory_.data());
  }

  std::int64_t bytes() const { return static_cast<std::int64_t>(memory_.size()); }

 private:
  Vector<char, Space> memory_;
};

}  // namespace lacuna::detail
