// The results of reductions. A tally starts out empty, and takes in another with `merge`.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace lacuna::detail {

template <class Value>
struct Total {
  Value value = Value(0);

  KOKKOS_FORCEINLINE_FUNCTION void merge(const Total& other) { value += other.value; }
};

/// Of values from 0 on. A NaN is passed over.
template <class Value>
struct Maximum {
  Value value = 0;

  KOKKOS_FORCEINLINE_FUNCTION void merge(const Maximum& other) { value = other.value > value ? other.value : value; }
};

template <class Index>
struct LeastIndex {
  static constexpr Index none = Kokkos::Experimental::finite_max_v<Index>;
  Index index = none;

  KOKKOS_FORCEINLINE_FUNCTION void note(Index i) { index = i < index ? i : index; }
  KOKKOS_FORCEINLINE_FUNCTION void merge(const LeastIndex& other) { note(other.index); }
  KOKKOS_FORCEINLINE_FUNCTION bool found() const { return index != none; }
};

using Count = Total<std::int64_t>;
using Greatest = Maximum<std::int64_t>;
using FirstIndex = LeastIndex<std::int64_t>;

}  // namespace lacuna::detail
