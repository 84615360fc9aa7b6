// The reverse of extending: a rank has terms for some rows of other ranks, and their owners add them to their own.
#pragma once

#include "distributed/local_rows.hpp"

#include <lacuna/spgemm.hpp>

#include <optional>

namespace lacuna::detail {

/// The rows that arrive are stacked under the rank's own, and a matrix of ones sums those that belong together. All
/// ranks make each call.
template <class Scalar, class Space, class Index, class Offset>
class FoldedRows {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  /// The terms have the local numbers of the two maps. Waits for `exec`.
  FoldedRows(const Exec& exec, const Matrix& terms, const IndexMap<Space>& rows, const IndexMap<Space>& columns);
  void update_values(const Exec& exec, const Matrix& terms);

  LocalRows<Scalar, Space, Index, Offset> result;

 private:
  /// Takes an element for each entry of the terms.
  template <class Value>
  void stack(const Exec& exec, const Value* elements, const Vector<Value, Space>& stacked) const;

  Route<Space> entries_;  ///< They go back along it.
  std::int64_t own_entries_ = 0;
  Vector<Scalar, Space> ones_;
  Vector<Scalar, Space> stacked_;
  std::optional<SpgemmPlan<Scalar, Space, Index, Offset>> sums_;
};

}  // namespace lacuna::detail
