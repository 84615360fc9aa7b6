// How --check weighs a result against its reference.
#pragma once

#include <lacuna/types.hpp>

#include <algorithm>
#include <cmath>
#include <complex>

namespace lacuna::apps {

/// References are computed in double precision with the standard library's arithmetic.
template <class Scalar>
auto widen(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return std::complex<double>(value.real(), value.imag());
  } else {
    return static_cast<double>(value);
  }
}

template <class Number>
bool is_finite(const Number& number) {
  return std::isfinite(std::real(number)) && std::isfinite(std::imag(number));
}

struct Comparison {
  bool any_not_finite = false;  ///< Whether real infinities and NaNs all match each other.
  std::int64_t differing = 0;
  double max_error = 0;

  bool passed() const { return differing == 0; }

  void add_mismatch() {
    ++differing;
    max_error = INFINITY;
  }

  /// A real infinity or NaN must be matched in kind. Complex arithmetic has no one rule for them, so any will do there.
  template <class Number>
  void add(const Number& result, const Number& reference, double tolerance) {
    const bool both_nan = std::isnan(std::real(result)) && std::isnan(std::real(reference));
    const bool alike = result == reference || both_nan || any_not_finite || !std::is_floating_point_v<Number>;
    if (!is_finite(result) && !is_finite(reference) && alike) return;
    const double error = is_finite(result) && is_finite(reference) ? std::abs(result - reference) : INFINITY;
    // A tolerance that has overflowed would pass anything.
    differing += error <= (std::isfinite(tolerance) ? tolerance : 0) ? 0 : 1;
    max_error = std::max(max_error, error);
  }
};

}  // namespace lacuna::apps
