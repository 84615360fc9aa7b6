// A * B, where B's rows are spread as A's columns are. A rank copies the rows of B that are its ghosts in A.
#pragma once

#include "distributed/extended_rows.hpp"

#include <lacuna/spgemm.hpp>

namespace lacuna::detail {

/// All ranks make each call.
template <class Scalar, class Space, class Index, class Offset>
class ProductRows {
  ExtendedRows<Scalar, Space, Index, Offset> needed_;
  SpgemmPlan<Scalar, Space, Index, Offset> plan_;

 public:
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  /// Waits for `exec`.
  ProductRows(const ExecutionSpaceOf<Space>& exec, const Rows& A, const Rows& B)
      : needed_(exec, B, A.columns),
        plan_(exec, A.matrix, needed_.matrix, {.expected_updates = 1}),
        result{A.rows, needed_.columns, made_here(plan_.matrix())} {}

  void update_values(const ExecutionSpaceOf<Space>& exec, const Rows& A, const Rows& B) {
    needed_.update_values(exec, B);
    plan_.update_values(exec, A.matrix, needed_.matrix);
  }

  Rows result;
};

}  // namespace lacuna::detail
