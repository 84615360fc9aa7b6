// A GPU lane's batch of products.
#pragma once

#include "device/backend/backend.hpp"
#include "device/backend/cache_hints.hpp"

namespace lacuna::detail {

/// The sum of `values[k] * x[columns[k]]`, in which a negative column stands for a zero of x.
template <int Count, class Value, class Index, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_products(const Value (&values)[Count], const Index (&columns)[Count],
                                                const Scalar* x) {
  // A multiplication under the same condition as its load would make each load wait for the one before.
  Scalar factors[Count];
  LACUNA_UNROLL
  for (int k = 0; k < Count; ++k) factors[k] = load_if(columns[k] >= 0, x, columns[k]);
  Scalar sum = Scalar(values[0]) * factors[0];
  LACUNA_UNROLL
  for (int k = 1; k < Count; ++k) sum += Scalar(values[k]) * factors[k];
  return sum;
}

}  // namespace lacuna::detail
