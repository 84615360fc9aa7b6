// What a thread needs in order to wait for a word that another thread of the same launch writes.
#pragma once

#include "device/backend/backend.hpp"
#include "device/forward_progress.hpp"

#include <atomic>
#include <cstdint>
#include <thread>

namespace lacuna::detail {

/// A CPU's threads are the system's, and CUDA guarantees progress to a team that has started. HIP documents no such
/// thing, though AMD's own libraries rely on it, and SYCL allows a device to run one sub-group at a time.
template <class Exec>
inline constexpr ForwardProgress progress_of = is_gpu<Exec> ? ForwardProgress::in_order : ForwardProgress::promised;
#if defined(KOKKOS_ENABLE_CUDA)
template <>
inline constexpr ForwardProgress progress_of<Kokkos::Cuda> = ForwardProgress::promised;
#elif defined(KOKKOS_ENABLE_HIP)
template <>
inline constexpr ForwardProgress progress_of<Kokkos::HIP> = ForwardProgress::side_by_side;
#endif

#ifdef __SYCL_DEVICE_ONLY__
template <class Word>
using FreshWord = sycl::atomic_ref<Word, sycl::memory_order::relaxed, sycl::memory_scope::device>;
#endif

/// A load and a store that are whole and pass every private cache, but order nothing else. Kokkos's atomic_load and
/// atomic_store are compare-and-swap loops.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_fresh(const Word* address) {
#if defined(__CUDA_ARCH__)
  return *static_cast<const volatile Word*>(address);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#elif defined(__SYCL_DEVICE_ONLY__)
  return FreshWord<Word>(*const_cast<Word*>(address)).load();
#else
  return std::atomic_ref<Word>(*const_cast<Word*>(address)).load(std::memory_order_relaxed);
#endif
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void store_fresh(Word* address, Word value) {
#if defined(__CUDA_ARCH__)
  *static_cast<volatile Word*>(address) = value;
#elif defined(__HIP_DEVICE_COMPILE__)
  __hip_atomic_store(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#elif defined(__SYCL_DEVICE_ONLY__)
  FreshWord<Word>(*address).store(value);
#else
  std::atomic_ref<Word>(*address).store(value, std::memory_order_relaxed);
#endif
}

/// Paces one wait. A CPU thread soon gives up its core, which the thread that it waits for may need.
class Patience {
 public:
  KOKKOS_FORCEINLINE_FUNCTION void pause() { KOKKOS_IF_ON_HOST((pause_thread();)) }

  /// For a loop with so much to do between its loads that a GPU's waiting warps could take every issue slot. Its
  /// scheduler is not fair, and has been seen to slow the one warp that all were waiting for a hundredfold.
  KOKKOS_FORCEINLINE_FUNCTION void back_off([[maybe_unused]] int longest_nanoseconds) {
    pause();
#if defined(__CUDA_ARCH__)
    nap_ = Kokkos::min(2 * nap_ + 16, longest_nanoseconds);
    __nanosleep(nap_);
#elif defined(__HIP_DEVICE_COMPILE__)
    __builtin_amdgcn_s_sleep(1);
#endif
  }

 private:
  void pause_thread() {
    if (spins_left_ == 0) return std::this_thread::yield();
    --spins_left_;
#if defined(__x86_64__) && defined(__GNUC__)
    KOKKOS_IF_ON_HOST((asm volatile("pause");))
#endif
  }

  int spins_left_ = 256;
  [[maybe_unused]] int nap_ = 0;
};

}  // namespace lacuna::detail
