// The sum of two sparse matrices, C = alpha * A + beta * B. C has an entry wherever A or B has one, whatever alpha,
// beta and the values are, and shares nothing with them. A factor of zero leaves its matrix's values unread.
//
// The function and the constructor run on `exec` and wait for it. They throw as `validate` does; ShapeError if the
// sizes differ; and, before C's entries are allocated, OverflowError or MemoryError.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/matrix_plan.hpp>

#include <cstdint>
#include <memory>
#include <type_traits>

namespace lacuna {

/// A sum, `matrix()`, that can be refreshed with new values and new factors. It keeps none of the arrays of A and B.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class AddPlan : public detail::MatrixPlan<Scalar, Space, Index, Offset> {
 public:
  using execution_space = ExecutionSpaceOf<Space>;
  using matrix_type = Csr<Scalar, Space, Index, Offset>;

  AddPlan(const execution_space& exec, std::type_identity_t<Scalar> alpha, const matrix_type& A,
          std::type_identity_t<Scalar> beta, const matrix_type& B);

  /// Takes one value for each entry of A and of B. Enqueues one kernel on `exec` and returns.
  /// Throws ShapeError if a count is wrong or the values overlap C's.
  void update_values(const execution_space& exec, Scalar alpha, const InputVector<Scalar, Space>& a_values, Scalar beta,
                     const InputVector<Scalar, Space>& b_values);
  /// Also compares the patterns with the plan's, for which it waits. Throws StructureError if they differ.
  void update_values(const execution_space& exec, Scalar alpha, const matrix_type& A, Scalar beta,
                     const matrix_type& B);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> add(const ExecutionSpaceOf<Space>& exec,
                                                    std::type_identity_t<Scalar> alpha,
                                                    const Csr<Scalar, Space, Index, Offset>& A,
                                                    std::type_identity_t<Scalar> beta,
                                                    const Csr<Scalar, Space, Index, Offset>& B) {
  return AddPlan(exec, alpha, A, beta, B).matrix();
}

}  // namespace lacuna
