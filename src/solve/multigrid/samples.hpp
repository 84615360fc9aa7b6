// What multigrid learns of a matrix from a few thousand of its rows, at a cost that does not grow with it. Over ranks
// it reads the local blocks, and all of them make each call, which waits for `exec`.
#pragma once

#include "distributed/local_rows.hpp"

namespace lacuna::detail {

/// Whether the couplings differ from their mirror images as convection makes them. The columns of rows that hold a
/// boundary value do not count, nor do rows that are coupled strongly to others of the `unknowns` of a node.
template <class Scalar, class Space>
bool is_convective(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A, int unknowns);

/// Whether the sums of the rows show that the unknowns have been scaled, so that the constant vector is not near the
/// null space. It reads whole rows.
template <class Scalar, class Space, class Index, class Offset>
bool is_rescaled(const ExecutionSpaceOf<Space>& exec, const LocalRows<Scalar, Space, Index, Offset>& A,
                 const Scalar* inverse_diagonal);

/// The couplings, relative to their diagonals, for which a level was coarsened.
template <class Scalar, class Space>
class CouplingSample {
 public:
  CouplingSample() = default;
  CouplingSample(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A);
  /// Whether half of them have changed, in one row of twenty. A has the same pattern.
  bool have_moved(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A) const;

 private:
  Vector<Scalar, Space> couplings_;
};

}  // namespace lacuna::detail
