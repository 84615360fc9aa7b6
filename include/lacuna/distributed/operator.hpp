// Solving with a product of the caller's own over MPI.
#pragma once

#include <lacuna/distributed/partition.hpp>
#include <lacuna/operator.hpp>

namespace lacuna::distributed {

/// A copy of A whose rows and columns are spread like this, so that a solver's sums and errors reach all ranks. A maps
/// this rank's part of x to its part of y, and makes its own exchange, before which it must not throw. It is a local
/// call.
template <class Scalar, class Space>
[[nodiscard]] Operator<Scalar, Space> make_operator(const Partition& rows, Operator<Scalar, Space> A) {
  A.set_partitions(rows, rows);
  return A;
}

}  // namespace lacuna::distributed
