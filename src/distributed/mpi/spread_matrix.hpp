// A distributed matrix as the solver layer and the algebra see it.
#pragma once

#include "distributed/local_rows.hpp"

#include <lacuna/distributed/spmv_plan.hpp>

#include <optional>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct SpreadBlocks final : SpreadRows<Scalar, Space, Index, Offset> {
  using Exec = ExecutionSpaceOf<Space>;
  using Whole = distributed::Matrix<Scalar, Space, Index, Offset>;
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  mutable Whole whole;
  std::optional<Rows> origin;  ///< What it was split from, if the library has derived it.

  explicit SpreadBlocks(const Whole& A) : whole(A) {}
  /// All ranks make this call, which waits for `exec`.
  SpreadBlocks(const Exec& exec, const Rows& rows);

  const Partition& row_partition() const override { return whole.row_partition(); }
  const Partition& column_partition() const override { return whole.column_partition(); }
  void require_pattern_of(const char* call, const SpreadMatrix<Scalar, Space>& planned) const override;
  Vector<Scalar, Space> ghost_values() const override { return whole.ghost_block().values(); }
  void sum_ghost_magnitudes(const Exec& exec, Scalar* sums) const override;

  Operator<Scalar, Space> plan(const Exec& exec, const SpmvOptions& options, distributed::Transfer transfer,
                               ProductFacts& facts) const override {
    in_step(row_partition());
    const distributed::SpmvPlan<Scalar, Space, Index, Offset> made(exec, whole, options, {.transfer = transfer});
    facts = {made.report().format, made.exchange_report()};
    return made;
  }
  double ghost_asymmetry(const Exec& exec) const override;

  Rows join(const Exec& exec) const override { return origin ? *origin : join_on(exec, row_partition()); }
  /// The rows' partitions have the duplicate of the communicator that this one has. Work that nests must keep to one.
  Rows join_on(const Exec& exec, const Partition& ranks_of) const;
  void join_values(const Exec& exec, const Rows& joined) const override;
  AnyMatrix<Scalar, Space> split(const Exec& exec, const Rows& rows) const override {
    const auto made = std::make_shared<SpreadBlocks>(exec, rows);
    return {made->whole.local_block(), made};
  }
  void split_values(const Exec& exec) const override { whole.update_values(exec, origin.value().matrix.values()); }
};

}  // namespace lacuna::detail
