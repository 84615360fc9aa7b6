// Reordering the rows and columns of a sparse matrix: C(i, j) = A(row_order[i], column_order[j]). An empty order leaves
// that side as it is. C has sorted rows and shares nothing with A.
//
// The function and the constructor run on `exec` and wait for it. They throw as `validate` does; ShapeError if an order
// has the wrong length; ArgumentError, naming the element, if it is no permutation; and MemoryError.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/matrix_plan.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// A permuted `matrix()` whose values can be refreshed. It keeps none of the arrays of its arguments.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class PermutePlan : public detail::MatrixPlan<Scalar, Space, Index, Offset> {
 public:
  using execution_space = ExecutionSpaceOf<Space>;
  using matrix_type = Csr<Scalar, Space, Index, Offset>;

  PermutePlan(const execution_space& exec, const matrix_type& A, const InputVector<Index, Space>& row_order,
              const InputVector<Index, Space>& column_order);

  /// These two are as in TransposePlan.
  void update_values(const execution_space& exec, const InputVector<Scalar, Space>& values);
  void update_values(const execution_space& exec, const matrix_type& A);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> permute(const ExecutionSpaceOf<Space>& exec,
                                                        const Csr<Scalar, Space, Index, Offset>& A,
                                                        const InputVector<Index, Space>& row_order,
                                                        const InputVector<Index, Space>& column_order) {
  return PermutePlan(exec, A, row_order, column_order).matrix();
}

}  // namespace lacuna
