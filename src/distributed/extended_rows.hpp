// A rank's rows together with copies of some rows of other ranks, such as those of B that its rows of A * B need.
#pragma once

#include "distributed/local_rows.hpp"

namespace lacuna::detail {

/// All ranks make each call. In one process it copies nothing.
template <class Scalar, class Space, class Index, class Offset>
class ExtendedRows {
 public:
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  /// The rows of B that the map has, under its local numbers. Waits for `exec`.
  ExtendedRows(const ExecutionSpaceOf<Space>& exec, const Rows& B, const IndexMap<Space>& wanted);
  void update_values(const ExecutionSpaceOf<Space>& exec, const Rows& B);

  IndexMap<Space> columns;  ///< It has all that B's has.
  Csr<Scalar, Space, Index, Offset> matrix;

 private:
  Route<Space> entries_;
};

}  // namespace lacuna::detail
