// Scaling the rows and columns of a sparse matrix: C(i, j) = row_factors[i] * A(i, j) * column_factors[j]. Empty
// factors stand for ones. C has values of its own, and shares the offsets and columns of A.
//
// The function and the constructor run on `exec` and wait for it. They throw as `validate` does, ShapeError if the
// factors have the wrong length, and MemoryError.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/matrix_plan.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// A scaled `matrix()` that can be refreshed with new values and new factors.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class ScalePlan : public detail::MatrixPlan<Scalar, Space, Index, Offset> {
 public:
  using execution_space = ExecutionSpaceOf<Space>;
  using matrix_type = Csr<Scalar, Space, Index, Offset>;

  ScalePlan(const execution_space& exec, const matrix_type& A, const InputVector<Scalar, Space>& row_factors,
            const InputVector<Scalar, Space>& column_factors);

  /// Takes one value for each entry of A. Enqueues one kernel on `exec` and returns.
  /// Throws ShapeError if a count is wrong or an argument overlaps the result's values.
  void update_values(const execution_space& exec, const InputVector<Scalar, Space>& values,
                     const InputVector<Scalar, Space>& row_factors, const InputVector<Scalar, Space>& column_factors);
  /// Also compares the pattern with the plan's, for which it waits. Throws StructureError if they differ.
  void update_values(const execution_space& exec, const matrix_type& A, const InputVector<Scalar, Space>& row_factors,
                     const InputVector<Scalar, Space>& column_factors);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> scale(const ExecutionSpaceOf<Space>& exec,
                                                      const Csr<Scalar, Space, Index, Offset>& A,
                                                      const InputVector<Scalar, Space>& row_factors,
                                                      const InputVector<Scalar, Space>& column_factors) {
  return ScalePlan(exec, A, row_factors, column_factors).matrix();
}

}  // namespace lacuna
