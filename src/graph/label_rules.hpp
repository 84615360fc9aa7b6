// How a row's level or colour follows from those of the rows that it needs.
//
// A Rule folds labels into a `Tally` with `note` and `merge`, in any order and any number of times. `settle` returns
// the row's label, or `unlabelled` to have the row read again as the next attempt.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace lacuna::detail {

inline constexpr int unlabelled = -1;

template <class Index>
struct LevelRule {
  using Tally = Index;

  KOKKOS_FUNCTION static Tally merge(Tally a, Tally b) { return a > b ? a : b; }
  KOKKOS_FUNCTION static Tally note(Tally tally, Index level, Index) { return merge(tally, level + 1); }
  KOKKOS_FUNCTION static Index settle(Tally tally, Index) { return tally; }
};

/// Each attempt looks for a free colour among the next 64.
template <class Index>
struct ColorRule {
  using Tally = std::uint64_t;
  static constexpr int window = 64;

  KOKKOS_FUNCTION static Tally merge(Tally a, Tally b) { return a | b; }

  KOKKOS_FUNCTION static Tally note(Tally taken, Index color, Index attempt) {
    const Index bit = color - attempt * window;
    return bit >= 0 && bit < window ? taken | (Tally{1} << bit) : taken;
  }

  KOKKOS_FUNCTION static Index settle(Tally taken, Index attempt) {
    const int bit = Kokkos::Experimental::countr_one_builtin(taken);
    return bit < window ? attempt * window + bit : unlabelled;
  }
};

}  // namespace lacuna::detail
