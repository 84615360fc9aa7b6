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

#ifdef KOKKOS_ENABLE_CUDA
template <>
class SideCopies<Kokkos::Cuda> {
 public:
  static constexpr bool asynchronous = true;

  explicit SideCopies(const Kokkos::Cuda& exec) {
    check(cudaSetDevice(exec.cuda_device()));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    event_.reset(event);
  }

  void to_host(const Kokkos::Cuda& exec, void* to, const void* from, std::size_t bytes) {
    order(exec.cuda_stream(), stream_.get());
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_.get()));
  }
  void wait() { check(cudaStreamSynchronize(stream_.get())); }
  void to_device(const Kokkos::Cuda& exec, void* to, const void* from, std::size_t bytes) {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_.get()));
    order(stream_.get(), exec.cuda_stream());
  }

 private:
  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw Error(std::string("CUDA failed in a copy: ") + cudaGetErrorString(status));
  }

  void order(cudaStream_t earlier, cudaStream_t later) {
    check(cudaEventRecord(event_.get(), earlier));
    check(cudaStreamWaitEvent(later, event_.get(), 0));
  }

  struct Release {
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
    void operator()(cudaStream_t stream) const {
      cudaStreamSynchronize(stream);
      cudaStreamDestroy(stream);
    }
  };

  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Release> stream_;
  std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Release> event_;
};
#endif

}  // namespace lacuna::detail
