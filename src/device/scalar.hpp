// Arithmetic that reads the same for real and complex scalars.
#pragma once

#include "device/backend/fused.hpp"

#include <lacuna/matrix_market.hpp>
#include <lacuna/types.hpp>

#include <cstdint>
#include <type_traits>

namespace lacuna::detail {

template <class Scalar>
using SingleOf = std::conditional_t<is_complex<Scalar>, Kokkos::complex<float>, float>;

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar conjugate(const Scalar& value) {
  return value;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> conjugate(const Kokkos::complex<Real>& value) {
  return Kokkos::conj(value);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION auto bits_of(Real value) {
  using Bits = std::conditional_t<sizeof(Real) == sizeof(float), std::uint32_t, std::uint64_t>;
  return Kokkos::Experimental::bit_cast_builtin<Bits>(value);
}

/// It looks at the bits, since a program that is linked with fast math compares subnormal numbers as zeros.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_zero(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return is_zero(value.real()) && is_zero(value.imag());
  } else {
    return bits_of(value) << 1U == 0;
  }
}

/// It does not call std::isnan, for which the linker may take the copy of an application that is built with fast math.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool has_nan(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return has_nan(value.real()) || has_nan(value.imag());
  } else {
    return value != value;  // NOLINT(misc-redundant-expression)
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar not_a_number() {
  constexpr auto nan = Kokkos::Experimental::quiet_NaN_v<RealOf<Scalar>>;
  return Scalar(nan);
}

/// sum + a * b, in fixed steps, so that every kernel rounds alike.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> multiply_add(const Kokkos::complex<Real>& a,
                                                               const Kokkos::complex<Real>& b,
                                                               const Kokkos::complex<Real>& sum) {
  return {multiply_add(-a.imag(), b.imag(), multiply_add(a.real(), b.real(), sum.real())),
          multiply_add(a.imag(), b.real(), multiply_add(a.real(), b.imag(), sum.imag()))};
}

/// The element (j, i) of a matrix that has this symmetry and `value` at (i, j).
template <class Scalar>
Scalar mirror_value(FileSymmetry symmetry, const Scalar& value) {
  if (symmetry == FileSymmetry::skew_symmetric) return -value;
  return symmetry == FileSymmetry::hermitian ? conjugate(value) : value;
}

}  // namespace lacuna::detail
