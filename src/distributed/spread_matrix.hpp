// A distributed matrix as the solver layer sees it.
#pragma once

#include <lacuna/distributed/spmv_plan.hpp>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct SpreadBlocks final : SpreadMatrix<Scalar, Space> {
  distributed::Matrix<Scalar, Space, Index, Offset> whole;

  explicit SpreadBlocks(const distributed::Matrix<Scalar, Space, Index, Offset>& A) : whole(A) {}

  const Partition& row_partition() const override { return whole.row_partition(); }
  const Partition& column_partition() const override { return whole.column_partition(); }
  Operator<Scalar, Space> plan(const ExecutionSpaceOf<Space>& exec, const SpmvOptions& options,
                               distributed::Transfer transfer) const override {
    return distributed::SpmvPlan<Scalar, Space, Index, Offset>(exec, whole, options, {.transfer = transfer});
  }
  double ghost_asymmetry(const ExecutionSpaceOf<Space>& exec) const override;
};

}  // namespace lacuna::detail
