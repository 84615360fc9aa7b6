// An address in scratch memory that may be absent.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace lacuna::detail {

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

}  // namespace lacuna::detail
