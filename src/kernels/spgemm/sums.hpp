// Adding a batch of products to their sums, each sum in the order of A's entries.
#pragma once

#include "device/scalar.hpp"
#include "kernels/spgemm/batch.hpp"

namespace lacuna::detail {

/// The products whose loads a lane keeps in flight together.
template <int Lanes>
inline constexpr int products_in_flight = Lanes == 1 ? 1 : 4;

/// Adds the products of one step. Those of one row of B have distinct places; the others take turns, in order.
template <int Lanes, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void add_in_turn(Scalar* sums, int place, int stretch, const Scalar& a, const Scalar& b) {
  // Up to here, a turn for each row of B costs less than comparing the lanes' places.
  constexpr int few_stretches = 4;
  const int first = from_lane(stretch, 0);
  const int stretches = from_lane(stretch, Lanes - 1) - first + 1;
  int turn = stretches <= few_stretches ? stretch - first : count_equal_before(place);
  if (place < 0) turn = -1;
  do {
    if (turn-- == 0) sums[place] = multiply_add(a, b, sums[place]);
    sync_lanes();
  } while (any_lane(turn >= 0));
}

/// Each stretch's payload has its entry of A as `weight`. `locate(columns, payloads, places)` finds the products'
/// places in `sums`, or -1.
template <int Lanes, class Payload, class Locate, class Scalar, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION void add_products(const ProductValues<Scalar, Index, Offset>& product,
                                              const Batch<Lanes, Offset, Payload>& batch, const Locate& locate,
                                              Scalar* sums) {
  constexpr int depth = products_in_flight<Lanes>;
  for (std::make_unsigned_t<Offset> first = 0; first < batch.size(); first += depth * Lanes) {
    int stretches[depth];
    Index columns[depth];
    Scalar values[depth];
    Payload payloads[depth];
    LACUNA_UNROLL
    for (int step = 0; step < depth; ++step) {
      const auto item = batch.item(first + step * Lanes);
      stretches[step] = item.stretch;
      payloads[step] = item.payload;
      columns[step] = load_if(item.exists, product.factors.B.columns, item.entry, Index{-1});
      values[step] = load_if(item.exists, product.b, item.entry);
    }
    int places[depth];
    locate(columns, payloads, places);
    LACUNA_UNROLL
    for (int step = 0; step < depth; ++step) {
      if (first + step * Lanes >= batch.size()) break;
      add_in_turn<Lanes>(sums, places[step], stretches[step], payloads[step].weight, values[step]);
    }
  }
}

}  // namespace lacuna::detail
