// Files are read and written on the host. These move data there and back only if it lives elsewhere.
#pragma once

#include <lacuna/copy.hpp>
#include <lacuna/error.hpp>

#include <new>
#include <string>
#include <type_traits>

namespace lacuna::detail {

using HostExec = Kokkos::DefaultHostExecutionSpace;

/// Returns `work()`, and turns a failure to allocate text buffers into a MemoryError.
template <class Work>
auto guard_buffers(const char* activity, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw MemoryError(std::string("out of host memory while ") + activity);
  }
}

/// `exec` itself if it is a host instance, and the default one otherwise.
template <class Exec>
HostExec host_instance([[maybe_unused]] const Exec& exec) {
  if constexpr (std::is_same_v<Exec, HostExec>) {
    return exec;
  } else {
    return {};
  }
}

/// `data` itself if it is in the space `To`, and a copy otherwise. Waits for `exec`.
template <class To, class Exec, class Data>
auto in_space(const Exec& exec, const Data& data) {
  if constexpr (std::is_same_v<typename Data::memory_space, To>) {
    exec.fence("lacuna::io");
    return data;
  } else {
    return copy_to<To>(exec, data);
  }
}

}  // namespace lacuna::detail
