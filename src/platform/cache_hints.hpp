// Hints to the memory system. None changes a result, and each does nothing where it is not known.
#pragma once

#include <Kokkos_Core.hpp>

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

/// Loads data that the kernel does not write and that other threads are likely to want too.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value load_shared(const Value* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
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

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> load_shared(const Kokkos::complex<Real>* address) {
  const auto pair = __ldg(reinterpret_cast<const RealPair<Real>*>(address));
  return {pair.x, pair.y};
}
#else
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> load_once(const Kokkos::complex<Real>* address) {
  return *address;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> load_shared(const Kokkos::complex<Real>* address) {
  return *address;
}
#endif

/// Starts to bring an address into a CPU's cache.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  // The empty statement is a side effect. Without one, GCC deletes calls to a function that does nothing but prefetch.
  KOKKOS_IF_ON_HOST((__builtin_prefetch(address); asm volatile("");))
#endif
}

}  // namespace lacuna::detail
