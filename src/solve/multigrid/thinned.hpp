// A matrix without its small entries. The first values choose those, and later ones keep the choice.
#pragma once

#include "distributed/row_assembly.hpp"

namespace lacuna::detail {

enum class Thinning {
  /// Entries below a share of their row's largest go, and the others grow to keep its sum.
  rescale,
  /// Entries below a share of the largest beside the diagonal are added to that, if two larger ones lead to the same
  /// column. Others may be all that ties a stiff region or a line of strong couplings to the rest.
  lump,
  /// Entries whose magnitude is below the bound go.
  drop
};

/// All ranks make each call.
template <class Scalar, class Space, class Index, class Offset>
class ThinnedRows {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  /// Waits for `exec`.
  ThinnedRows(const Exec& exec, const Rows& A, Thinning how, double bound);
  void update_values(const Exec& exec, const Rows& A);
  const Rows& result() const { return assembly_.result; }

 private:
  Thinning how_;
  RowAssembly<Scalar, Space, Index, Offset> assembly_;
};

}  // namespace lacuna::detail
