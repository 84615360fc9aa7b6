// Hints to the memory system. None changes a result, and each does nothing where it is not known.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace lacuna::detail {

/// Loads data that is read once, so that it does not push reused data out of the caches.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value load_once(const Value* address) {
#ifdef __CUDA_ARCH__
  return __ldcs(address);
#else
  return *address;
#endif
}

#if defined(__CUDA_ARCH__) && defined(KOKKOS_ENABLE_COMPLEX_ALIGN)
template <class Real>
using RealPair = std::conditional_t<sizeof(Real) == sizeof(float), float2, double2>;

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> load_once(const Kokkos::complex<Real>* address) {
  const auto pair = __ldcs(reinterpret_cast<const RealPair<Real>*>(address));
  return {pair.x, pair.y};
}
#else
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> load_once(const Kokkos::complex<Real>* address) {
  return *address;
}
#endif

/// Computes an address whether or not it will be used. nvcc otherwise moves the whole computation under the condition
/// of each load, which doubles the instructions of a batch of loads.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION const Value* computed(const Value* address) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(address));
#endif
  return address;
}

/// Loads of `array[element]` if `wanted`, for the batches in which a GPU lane keeps several in flight.
template <class Value, class Integer>
KOKKOS_FORCEINLINE_FUNCTION Value load_once_if(bool wanted, const Value* array, Integer element,
                                               Value otherwise = Value(0)) {
  KOKKOS_IF_ON_DEVICE((array = computed(array + element); element = 0;))
  return wanted ? load_once(array + element) : otherwise;
}

template <class Value, class Integer>
KOKKOS_FORCEINLINE_FUNCTION Value load_if(bool wanted, const Value* array, Integer element,
                                          Value otherwise = Value(0)) {
  KOKKOS_IF_ON_DEVICE((array = computed(array + element); element = 0;))
  return wanted ? array[element] : otherwise;
}

/// Starts to bring an address into a CPU's cache.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  // The empty statement is a side effect. Without one, GCC deletes calls to a function that does nothing but prefetch.
  KOKKOS_IF_ON_HOST((__builtin_prefetch(address); asm volatile("");))
#endif
}

/// Starts to bring an address into the cache of a GPU's multiprocessor.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_device([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#endif
}

/// As `prefetch`, for an element that may lie beyond the end of its array.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void prefetch(const Value* array, std::int64_t element) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved beyond its array.
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(array) + element * sizeof(Value)));
}

}  // namespace lacuna::detail
