// P^H * A * P. Each rank forms the terms that its own rows of A contribute, and only those of the result travel.
#pragma once

#include "distributed/extended_rows.hpp"
#include "distributed/folded_rows.hpp"
#include "kernels/spgemm/fused_triple.hpp"

#include <lacuna/galerkin.hpp>
#include <lacuna/transpose.hpp>

namespace lacuna::detail {

/// All ranks make each call.
template <class Scalar, class Space, class Index, class Offset>
class GalerkinRows {
 public:
  using Rows = LocalRows<Scalar, Space, Index, Offset>;
  using Extended = ExtendedRows<Scalar, Space, Index, Offset>;

  /// `extended` is P on the columns of A, with its present values. Waits for `exec`.
  GalerkinRows(const ExecutionSpaceOf<Space>& exec, const Rows& A, const Rows& P, const Extended& extended)
      : transpose_(exec, P.matrix, Operation::conjugate_transpose) {
    const auto R = restriction();
    if constexpr (!is_gpu<ExecutionSpaceOf<Space>>) {
      const auto size = FusedTriple<Scalar, Space, Index, Offset>::measure(exec, R, A.matrix, extended.matrix);
      if (fuses_triple(size, exec.concurrency())) fused_.emplace(exec, R, A.matrix, extended.matrix, size);
    }
    if (!fused_) chained_.emplace(exec, R, A.matrix, extended.matrix);
    result = A.is_spread() ? folded_.emplace(exec, terms(), P.columns, extended.columns).result
                           : Rows{P.columns.owners(), P.columns, made_here(terms())};
  }

  void update_values(const ExecutionSpaceOf<Space>& exec, const Rows& A, const Rows& P, const Extended& extended) {
    transpose_.update_values(exec, P.matrix.values());
    if (fused_) fused_->update_values(exec, restriction(), A.matrix, extended.matrix);
    if (chained_) chained_->update_values(exec, restriction(), A.matrix, extended.matrix);
    if (folded_) folded_->update_values(exec, terms());
  }

  /// The conjugate transpose of this rank's rows of P.
  Csr<Scalar, Space, Index, Offset> restriction() const { return made_here(transpose_.matrix()); }

  Rows result;

 private:
  const Csr<Scalar, Space, Index, Offset>& terms() const { return fused_ ? fused_->matrix() : chained_->matrix(); }

  TransposePlan<Scalar, Space, Index, Offset> transpose_;
  std::optional<FusedTriple<Scalar, Space, Index, Offset>> fused_;
  std::optional<GalerkinPlan<Scalar, Space, Index, Offset>> chained_;  ///< Unless it is fused.
  std::optional<FoldedRows<Scalar, Space, Index, Offset>> folded_;
};

}  // namespace lacuna::detail
