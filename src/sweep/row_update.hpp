// The last step of a row, with all that can be done before the row's wait kept out of it.
#pragma once

#include <lacuna/types.hpp>

namespace lacuna::detail {

/// (1 - relaxation) * old + relaxation * remainder / diagonal.
template <class Scalar>
class RowUpdate {
 public:
  using Real = RealOf<Scalar>;

  /// `old` is read only if it has a share, and counts as 0 if it is null.
  KOKKOS_FORCEINLINE_FUNCTION RowUpdate(const Scalar& diagonal, Real relaxation, const Scalar* old)
      : kept_(relaxation != 1 && old != nullptr ? (1 - relaxation) * *old : Scalar(0)),
        factor_(Scalar(relaxation) / diagonal) {
    // The reciprocal of a diagonal at either end of the range would overflow or lose digits.
    const Real size = Kokkos::abs(Kokkos::real(factor_)) + Kokkos::abs(Kokkos::imag(factor_));
    divides_ = !(size >= Kokkos::Experimental::norm_min_v<Real> && size <= Kokkos::Experimental::finite_max_v<Real>);
    if (divides_) factor_ = diagonal;
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(const Scalar& remainder, Real relaxation) const {
    if (divides_) [[unlikely]] {
      return kept_ + relaxation * (remainder / factor_);
    }
    return kept_ + remainder * factor_;
  }

 private:
  Scalar kept_;
  Scalar factor_;
  bool divides_;
};

}  // namespace lacuna::detail
