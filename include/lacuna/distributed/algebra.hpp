// Transposes, sums and products of distributed matrices. Each has the pattern that its counterpart for one process
// gives the whole matrices, and for one partition and number of threads the same bits on every run.
//
// The functions, the constructors and `update_values` compute on `exec` and wait for it; what ranks exchange passes
// through host memory. They throw as their counterparts do, and ShapeError if the partitions do not fit together.
#pragma once

#include <lacuna/distributed/matrix.hpp>
#include <lacuna/operation.hpp>

#include <type_traits>

namespace lacuna::detail {

/// A plan that derives one distributed matrix from others. It holds a copy of this rank's rows of each, and keeps them
/// alive. It can be moved but not copied.
///
/// Its `update_values` takes matrices with the same partitions and patterns, and allocates no device memory. It throws
/// StructureError, changing nothing on any rank, if those differ.
template <class Scalar, class Space, class Index, class Offset>
class SpreadPlan {
 public:
  using execution_space = ExecutionSpaceOf<Space>;
  using matrix_type = distributed::Matrix<Scalar, Space, Index, Offset>;

  SpreadPlan(SpreadPlan&&) noexcept = default;
  SpreadPlan& operator=(SpreadPlan&&) noexcept = default;

  /// `update_values` writes to this matrix's values, so copies of the handle see them too.
  const matrix_type& matrix() const;

  /// @cond
  struct State;
  /// @endcond

 protected:
  SpreadPlan() = default;
  std::shared_ptr<State> state_;
};

}  // namespace lacuna::detail

namespace lacuna::distributed {

/// The rows of the result are spread as A's columns are, and its columns as A's rows.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class TransposePlan : public detail::SpreadPlan<Scalar, Space, Index, Offset> {
 public:
  TransposePlan(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
                Operation operation = Operation::transpose);
  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A);
};

/// alpha * A + beta * B, for matrices that are spread alike.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class AddPlan : public detail::SpreadPlan<Scalar, Space, Index, Offset> {
 public:
  AddPlan(const ExecutionSpaceOf<Space>& exec, std::type_identity_t<Scalar> alpha,
          const Matrix<Scalar, Space, Index, Offset>& A, std::type_identity_t<Scalar> beta,
          const Matrix<Scalar, Space, Index, Offset>& B);
  void update_values(const ExecutionSpaceOf<Space>& exec, Scalar alpha, const Matrix<Scalar, Space, Index, Offset>& A,
                     Scalar beta, const Matrix<Scalar, Space, Index, Offset>& B);
};

/// A * B, where B's rows are spread as A's columns are. A rank copies the rows of B that are its ghosts in A.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class SpgemmPlan : public detail::SpreadPlan<Scalar, Space, Index, Offset> {
 public:
  SpgemmPlan(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
             const Matrix<Scalar, Space, Index, Offset>& B);
  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
                     const Matrix<Scalar, Space, Index, Offset>& B);
};

/// P^H * A * P, where A's rows and columns are spread as P's rows are. The result is spread as P's columns are.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class GalerkinPlan : public detail::SpreadPlan<Scalar, Space, Index, Offset> {
 public:
  GalerkinPlan(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
               const Matrix<Scalar, Space, Index, Offset>& P);
  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
                     const Matrix<Scalar, Space, Index, Offset>& P);
};

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Matrix<Scalar, Space, Index, Offset> transpose(const ExecutionSpaceOf<Space>& exec,
                                                             const Matrix<Scalar, Space, Index, Offset>& A,
                                                             Operation operation = Operation::transpose) {
  return TransposePlan(exec, A, operation).matrix();
}

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Matrix<Scalar, Space, Index, Offset> add(const ExecutionSpaceOf<Space>& exec,
                                                       std::type_identity_t<Scalar> alpha,
                                                       const Matrix<Scalar, Space, Index, Offset>& A,
                                                       std::type_identity_t<Scalar> beta,
                                                       const Matrix<Scalar, Space, Index, Offset>& B) {
  return AddPlan(exec, alpha, A, beta, B).matrix();
}

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Matrix<Scalar, Space, Index, Offset> spgemm(const ExecutionSpaceOf<Space>& exec,
                                                          const Matrix<Scalar, Space, Index, Offset>& A,
                                                          const Matrix<Scalar, Space, Index, Offset>& B) {
  return SpgemmPlan(exec, A, B).matrix();
}

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Matrix<Scalar, Space, Index, Offset> galerkin(const ExecutionSpaceOf<Space>& exec,
                                                            const Matrix<Scalar, Space, Index, Offset>& A,
                                                            const Matrix<Scalar, Space, Index, Offset>& P) {
  return GalerkinPlan(exec, A, P).matrix();
}

}  // namespace lacuna::distributed
