// Multiplying and adding with a rounding that does not depend on the code around it.
#pragma once

#include <Kokkos_Core.hpp>

#include <cmath>

namespace lacuna::detail {

/// sum + a * b. A compiler that can fuse the two does so in some places only, as it may move the product out of a loop.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real multiply_add(const Real& a, const Real& b, const Real& sum) {
  KOKKOS_IF_ON_DEVICE((return Kokkos::fma(a, b, sum);))
#ifdef FP_FAST_FMA
  KOKKOS_IF_ON_HOST((return std::fma(a, b, sum);))
#else
  KOKKOS_IF_ON_HOST((return sum + a * b;))
#endif
}

}  // namespace lacuna::detail
