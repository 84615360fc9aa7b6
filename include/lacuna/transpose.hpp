// The transpose of a sparse matrix, as a new matrix that shares nothing with the old.
//
// The function and the constructor run on `exec` and wait for it. They throw as `validate` does, ArgumentError for
// `Operation::none`, and MemoryError.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/matrix_plan.hpp>
#include <lacuna/operation.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// A transpose, `matrix()`, whose values can be refreshed. It keeps none of the arrays of A.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class TransposePlan : public detail::MatrixPlan<Scalar, Space, Index, Offset> {
 public:
  using execution_space = ExecutionSpaceOf<Space>;
  using matrix_type = Csr<Scalar, Space, Index, Offset>;

  TransposePlan(const execution_space& exec, const matrix_type& A, Operation operation = Operation::transpose);

  /// Takes one value for each entry of A. Enqueues one kernel on `exec` and returns.
  /// Throws ShapeError if the count is wrong or the values overlap the result's.
  void update_values(const execution_space& exec, const InputVector<Scalar, Space>& values);
  /// Also compares the pattern with the plan's, for which it waits. Throws StructureError if they differ.
  void update_values(const execution_space& exec, const matrix_type& A);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> transpose(const ExecutionSpaceOf<Space>& exec,
                                                          const Csr<Scalar, Space, Index, Offset>& A,
                                                          Operation operation = Operation::transpose) {
  return TransposePlan(exec, A, operation).matrix();
}

}  // namespace lacuna
