// The exact solve on the last level. With the inverse written out it is one product, where factors would take a chain
// of dependent steps.
#pragma once

#include "solve/precondition/inverse_diagonal.hpp"

#include <lacuna/spmv_plan.hpp>

#include <optional>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct DenseInverse {
  using Exec = ExecutionSpaceOf<Space>;
  using Diagonal = InverseDiagonal<Scalar, Space, Index, Offset>;

  Csr<Scalar, Space, Index, Offset> inverse;
  Vector<Scalar, Space> spare;  ///< As long as the values, and one more.
  std::optional<SpmvPlan<Scalar, Space, Index, Offset>> plan;

  /// `update_values` must follow. Waits for `exec`.
  static DenseInverse sized(const Exec& exec, Index rows);
  /// Rows are not exchanged. A pivot of which only rounding is left is replaced by the magnitude of its terms, so a
  /// singular system that has solutions gets one of them. Enqueues on `exec`.
  void update_values(const Exec& exec, const Diagonal& A, const Scalar* magnitudes);
};

}  // namespace lacuna::detail
