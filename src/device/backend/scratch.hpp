// Addresses in scratch memory, and updates of it that several lanes may make at once. A CPU thread has its scratch to
// itself.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <utility>

namespace lacuna::detail {

/// Shows the compiler that a pointer leads to scratch, which spares each access a test of its address.
KOKKOS_FORCEINLINE_FUNCTION char* in_scratch(void* address) {
#ifdef __CUDA_ARCH__
  address = __cvta_shared_to_generic(__cvta_generic_to_shared(address));
#endif
  return static_cast<char*>(address);
}

/// Keeps an address in scratch in a register. nvcc would otherwise compute it anew at each use.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value* settled(Value* address) {
#ifdef __CUDA_ARCH__
  auto offset = static_cast<unsigned>(__cvta_generic_to_shared(address));
  asm volatile("" : "+r"(offset));
  address = static_cast<Value*>(__cvta_shared_to_generic(offset));
#endif
  return address;
}

/// A place in scratch, or else a number from -1 on. On a GPU both share a register, and the address is worked out at
/// once, so that a use after a wait takes one instruction.
template <class Value>
class ScratchSlot {
 public:
  ScratchSlot() = default;

#ifdef __CUDA_ARCH__
  __device__ __forceinline__ ScratchSlot(bool exists, Value* address, std::int32_t otherwise = -1)
      : code_(exists ? static_cast<std::int32_t>(__cvta_generic_to_shared(address)) : -2 - otherwise) {
    asm volatile("" : "+r"(code_));
  }
  __device__ __forceinline__ Value& operator*() const {
    return *static_cast<Value*>(__cvta_shared_to_generic(static_cast<unsigned>(code_)));
  }
#else
  KOKKOS_FORCEINLINE_FUNCTION ScratchSlot(bool exists, Value* address, std::int32_t otherwise = -1)
      : code_(exists ? 0 : -2 - otherwise), address_(address) {}
  KOKKOS_FORCEINLINE_FUNCTION Value& operator*() const { return *address_; }
#endif

  KOKKOS_FORCEINLINE_FUNCTION explicit operator bool() const { return code_ >= 0; }

  /// Leaves `value` as it is if there is no place.
  KOKKOS_FORCEINLINE_FUNCTION void load_into(Value& value) const {
#ifdef __CUDA_ARCH__
    // With a branch here, nvcc 13.0 did not finish compiling a batch of complex numbers in 24 minutes.
    load_part<0>(value);
#else
    if (*this) value = **this;
#endif
  }

  /// Negative for a place.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t number() const { return -2 - code_; }

 private:
#ifdef __CUDA_ARCH__
  template <int Bytes>
  __device__ __forceinline__ void load_part(double& part) const {
    asm volatile("{ .reg .pred held; setp.ge.s32 held, %1, 0; @held ld.shared.f64 %0, [%1 + %2]; }"
                 : "+d"(part)
                 : "r"(code_), "n"(Bytes)
                 : "memory");
  }
  template <int Bytes>
  __device__ __forceinline__ void load_part(float& part) const {
    asm volatile("{ .reg .pred held; setp.ge.s32 held, %1, 0; @held ld.shared.f32 %0, [%1 + %2]; }"
                 : "+f"(part)
                 : "r"(code_), "n"(Bytes)
                 : "memory");
  }
  template <int Bytes, class Real>
  __device__ __forceinline__ void load_part(Kokkos::complex<Real>& number) const {
    load_part<Bytes>(number.real());
    load_part<Bytes + sizeof(Real)>(number.imag());
  }
#endif

  std::int32_t code_ = -1;
  [[maybe_unused]] Value* address_ = nullptr;
};

/// Also for workspace that only one team uses. Kokkos's atomics would first test where the address leads.
KOKKOS_FORCEINLINE_FUNCTION void set_bits(unsigned* word, unsigned bits) {
#ifdef __CUDA_ARCH__
  atomicOr(word, bits);
#else
  KOKKOS_IF_ON_DEVICE((Kokkos::atomic_or(word, bits);))
  KOKKOS_IF_ON_HOST((*word |= bits;))
#endif
}

/// These two are for scratch that only the lanes of one warp share.
KOKKOS_FORCEINLINE_FUNCTION void add_to(unsigned* word, unsigned amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(word, amount);
#else
  KOKKOS_IF_ON_DEVICE((Kokkos::atomic_add(word, amount);))
  KOKKOS_IF_ON_HOST((*word += amount;))
#endif
}

/// Stores `value` if the word holds `vacant`, and returns what it held.
KOKKOS_FORCEINLINE_FUNCTION unsigned claim(unsigned* word, unsigned vacant, unsigned value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(word, vacant, value);
#else
  KOKKOS_IF_ON_DEVICE((return Kokkos::atomic_compare_exchange(word, vacant, value);))
  KOKKOS_IF_ON_HOST((return *word == vacant ? std::exchange(*word, value) : *word;))
#endif
}

}  // namespace lacuna::detail
