// Arithmetic that reads the same for real and complex scalars.
#pragma once

#include "platform/fused.hpp"

#include <lacuna/matrix_market.hpp>
#include <lacuna/types.hpp>

namespace lacuna::detail {

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar conjugate(const Scalar& value) {
  return value;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> conjugate(const Kokkos::complex<Real>& value) {
  return Kokkos::conj(value);
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool has_nan(const Scalar& value) {
  return Kokkos::isnan(Kokkos::real(value)) || Kokkos::isnan(Kokkos::imag(value));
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
