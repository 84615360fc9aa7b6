// What a factorisation would cost, from the pattern alone.
#pragma once

#include "solve/direct/host_factors.hpp"

namespace lacuna::detail {

struct FactorCost {
  double entries = 0;
  double operations = 0;

  bool exceeds(const FactorCost& limit) const { return entries > limit.entries || operations > limit.operations; }
};

/// Of the LU factors, if row i is eliminated in the place `places[i]`. With `pivots_on_diagonal` it is exact for a
/// symmetric pattern. Otherwise it holds for any exchange of columns, and is mostly too high. It stops once it has
/// passed the limit, and takes no more time than to count that far.
FactorCost count_fill(const HostRows& A, const std::vector<int>& places, bool pivots_on_diagonal,
                      const FactorCost& limit);

}  // namespace lacuna::detail
