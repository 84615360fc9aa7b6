// The last step of a row, with all that can be done before the row's wait kept out of it.
#pragma once

#include "device/scalar.hpp"

namespace lacuna::detail {

/// A row's old value if it has a share in the new one, and otherwise 0, whatever `values` holds.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar old_if_kept(const Scalar* values, std::int64_t row, RealOf<Scalar> relaxation) {
  return values != nullptr && relaxation != 1 ? values[row] : Scalar(0);
}

/// (1 - relaxation) * old + relaxation * remainder / diagonal.
template <class Scalar>
class RowUpdate {
 public:
  using Real = RealOf<Scalar>;

  KOKKOS_FORCEINLINE_FUNCTION RowUpdate(const Scalar& diagonal, Real relaxation, const Scalar& old)
      : kept_((1 - relaxation) * old), diagonal_(diagonal), reciprocal_(reciprocal_of(diagonal)) {
    // At either end of the range the reciprocal would overflow or lose digits.
    using namespace Kokkos::Experimental;
    const Real size = Kokkos::abs(Kokkos::real(reciprocal_)) + Kokkos::abs(Kokkos::imag(reciprocal_));
    if (!(size >= norm_min_v<Real> && size <= finite_max_v<Real>)) reciprocal_ = Scalar(+quiet_NaN_v<Real>);
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(const Scalar& remainder, Real relaxation) const {
    Scalar quotient = is_complex<Scalar> ? multiply_add(remainder, reciprocal_, Scalar(0)) : remainder * reciprocal_;
    // One correction rounds it as a division would, so that 49 / 49 is 1.
    if constexpr (!is_complex<Scalar>) {
      quotient = Kokkos::fma(Kokkos::fma(-diagonal_, quotient, remainder), reciprocal_, quotient);
    }
    if (has_nan(quotient)) [[unlikely]] {
      quotient = remainder / diagonal_;
    }
    if constexpr (is_complex<Scalar>) {
      return {multiply_add(relaxation, quotient.real(), kept_.real()),
              multiply_add(relaxation, quotient.imag(), kept_.imag())};
    } else {
      return kept_ + relaxation * quotient;
    }
  }

 private:
  /// Complex arithmetic goes in fixed steps here, since nvcc fuses its products differently from kernel to kernel.
  KOKKOS_FORCEINLINE_FUNCTION static Scalar reciprocal_of(const Scalar& value) {
    if constexpr (is_complex<Scalar>) {
      const Real scale = Kokkos::abs(value.real()) + Kokkos::abs(value.imag());
      const Real re = value.real() / scale;
      const Real im = value.imag() / scale;
      const Real norm = multiply_add(re, re, im * im) * scale;
      return {re / norm, -im / norm};
    } else {
      return 1 / value;
    }
  }

  Scalar kept_;
  Scalar diagonal_;
  Scalar reciprocal_;
};

}  // namespace lacuna::detail
