// Copies between a device and the host that keep their place in the order of an instance's work, and yet run beside
// the kernels that follow them.
#pragma once

#include "device/backend/backend.hpp"

#include <lacuna/detail/memory.hpp>
#include <lacuna/error.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

namespace lacuna::detail {

/// Host memory that `Exec` can copy to and from without waiting.
template <class Exec>
using StagingSpace = std::conditional_t<is_gpu<Exec>, Kokkos::SharedHostPinnedSpace, Kokkos::HostSpace>;

/// The portable form does each copy at once.
template <class Exec>
class SideCopies {
 public:
  static constexpr bool asynchronous = false;

  explicit SideCopies(const Exec&) {}

  /// Follows the work that is on `exec` now, even if there are no bytes.
  void to_host(const Exec& exec, void* to, const void* from, std::size_t bytes) {
    exec.fence("lacuna::side_copies");
    copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, to, from, bytes);
  }
  /// For all copies so far.
  void wait() {}
  /// Precedes the work that is put on `exec` later.
  void to_device(const Exec& exec, void* to, const void* from, std::size_t bytes) {
    copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(exec, to, from, bytes);
  }
};

#ifdef LACUNA_GPU
template <>
class SideCopies<Kokkos::DefaultExecutionSpace> {
  using Stream = LACUNA_GPU(Stream_t);
  using Event = LACUNA_GPU(Event_t);

 public:
  static constexpr bool asynchronous = true;

  explicit SideCopies(const Kokkos::DefaultExecutionSpace& exec) {
    check(LACUNA_GPU(SetDevice)(device_of(exec)));
    Stream stream = nullptr;
    check(LACUNA_GPU(StreamCreateWithFlags)(&stream, LACUNA_GPU(StreamNonBlocking)));
    stream_.reset(stream);
    Event event = nullptr;
    check(LACUNA_GPU(EventCreateWithFlags)(&event, LACUNA_GPU(EventDisableTiming)));
    event_.reset(event);
  }

  void to_host(const Kokkos::DefaultExecutionSpace& exec, void* to, const void* from, std::size_t bytes) {
    order(stream_of(exec), stream_.get());
    if (bytes > 0) check(LACUNA_GPU(MemcpyAsync)(to, from, bytes, LACUNA_GPU(MemcpyDeviceToHost), stream_.get()));
  }
  void wait() { check(LACUNA_GPU(StreamSynchronize)(stream_.get())); }
  void to_device(const Kokkos::DefaultExecutionSpace& exec, void* to, const void* from, std::size_t bytes) {
    if (bytes == 0) return;
    check(LACUNA_GPU(MemcpyAsync)(to, from, bytes, LACUNA_GPU(MemcpyHostToDevice), stream_.get()));
    order(stream_.get(), stream_of(exec));
  }

 private:
  static void check(LACUNA_GPU(Error_t) status) {
    if (status != LACUNA_GPU(Success))
      throw Error(std::string("a copy between the GPU and the host failed: ") + LACUNA_GPU(GetErrorString)(status));
  }

  void order(Stream earlier, Stream later) {
    check(LACUNA_GPU(EventRecord)(event_.get(), earlier));
    check(LACUNA_GPU(StreamWaitEvent)(later, event_.get(), 0));
  }

  struct Release {
    void operator()(Event event) const { static_cast<void>(LACUNA_GPU(EventDestroy)(event)); }
    void operator()(Stream stream) const {
      static_cast<void>(LACUNA_GPU(StreamSynchronize)(stream));
      static_cast<void>(LACUNA_GPU(StreamDestroy)(stream));
    }
  };

  std::unique_ptr<std::remove_pointer_t<Stream>, Release> stream_;
  std::unique_ptr<std::remove_pointer_t<Event>, Release> event_;
};
#endif

}  // namespace lacuna::detail
