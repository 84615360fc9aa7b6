// The exact solve on the last level. With the inverse written out it is one product, where factors would take a chain
// of dependent steps.
#pragma once

#include "solve/precondition/inverse_diagonal.hpp"

#include <lacuna/spmv_plan.hpp>

#include <optional>

namespace lacuna::detail {

template <class Scalar, class Space>
struct DenseInverse {
  using Exec = ExecutionSpaceOf<Space>;
  using Index = std::int32_t;
  using Offset = std::conditional_t<is_compiled<Scalar>, std::int32_t, std::int64_t>;

  Csr<Scalar, Space, Index, Offset> inverse;
  Vector<Scalar, Space> spare;  ///< As long as the values, and one more.
  std::optional<SpmvPlan<Scalar, Space, Index, Offset>> plan;

  /// `update_values` must follow. Waits for `exec`.
  static DenseInverse sized(const Exec& exec, Index rows);
  /// Rows are not exchanged. A pivot of which only rounding is left is replaced by the magnitude of its terms, so a
  /// singular system that has solutions gets one of them. Enqueues on `exec`.
  void update_values(const Exec& exec, const InverseDiagonal<Scalar, Space>& diagonal, const Scalar* magnitudes);
};

}  // namespace lacuna::detail
