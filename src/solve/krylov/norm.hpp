// A Euclidean norm that neither overflows nor underflows, after Blue: small, middling and large elements are summed
// apart, each at a scale that suits it. The parts are plain sums, so a dot hook can add them up.
#pragma once

#include "device/scalar.hpp"

#include <cmath>

namespace lacuna::detail {

inline constexpr int norm_parts = 3;

template <class Real>
class NormParts {
 public:
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Scalar& value) {
    add_real(Kokkos::real(value));
    if constexpr (is_complex<Scalar>) add_real(Kokkos::imag(value));
  }

  template <class Scalar>
  KOKKOS_FUNCTION void store(Scalar* parts) const {
    parts[0] = static_cast<Real>(small_);
    parts[1] = static_cast<Real>(middling_);
    parts[2] = static_cast<Real>(large_);
  }

  /// From the totals of what was stored.
  template <class Scalar>
  static double norm(const Scalar* parts) {
    const auto root = [&](int k) { return std::sqrt(static_cast<double>(Kokkos::real(parts[k]))); };
    return std::hypot(std::hypot(root(0) / shift, root(1)), root(2) * shift);
  }

 private:
  static constexpr bool single = sizeof(Real) == sizeof(float);
  /// Both leave room for a sum of 2^40 squares.
  static constexpr Real bound = static_cast<Real>(single ? 0x1p40 : 0x1p400);
  static constexpr Real shift = static_cast<Real>(single ? 0x1p86 : 0x1p600);

  KOKKOS_FORCEINLINE_FUNCTION void add_real(Real value) {
    const Real size = Kokkos::abs(value);
    if (size < 1 / bound) {
      small_ += (size * shift) * (size * shift);
    } else if (size > bound) {
      large_ += (size * (1 / shift)) * (size * (1 / shift));
    } else {
      middling_ += size * size;
    }
  }

  // A CPU thread adds millions of squares one by one, which in single precision would be wrong by percents.
  double small_ = 0;
  double middling_ = 0;
  double large_ = 0;
};

}  // namespace lacuna::detail
