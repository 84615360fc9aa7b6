// Arithmetic that reads the same for real and complex scalars.
#pragma once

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

/// The element (j, i) of a matrix that has this symmetry and `value` at (i, j).
template <class Scalar>
Scalar mirror_value(FileSymmetry symmetry, const Scalar& value) {
  if (symmetry == FileSymmetry::skew_symmetric) return -value;
  return symmetry == FileSymmetry::hermitian ? conjugate(value) : value;
}

}  // namespace lacuna::detail
