// A checked matrix with the reciprocals of its diagonal.
#pragma once

#include <lacuna/detail/any_matrix.hpp>

namespace lacuna::detail {

/// Errors start with `call`. Building and updating wait for `exec`.
template <class Scalar, class Space>
class InverseDiagonal {
 public:
  using Exec = ExecutionSpaceOf<Space>;

  AnyMatrix<Scalar, Space> matrix;
  Partition rows;  ///< Those of the first matrix.
  Vector<Scalar, Space> values;

  InverseDiagonal(const char* call, const Exec& exec, const AnyMatrix<Scalar, Space>& A);
  /// A has the same pattern. Changes nothing on any rank if it throws PivotError.
  void update_values(const char* call, const Exec& exec, const AnyMatrix<Scalar, Space>& A);
  /// Enqueues the reciprocals of the diagonal as it is now, unchecked.
  void refill(const Exec& exec) const;

  /// Throws ShapeError unless the vectors suit the matrix. x may be b only if `in_place`.
  void check_vectors(const char* call, const Vector<const Scalar, Space>& b, const Vector<Scalar, Space>& x,
                     bool in_place) const;

 private:
  template <class Matrix>
  using Places = Vector<typename Matrix::offset_type, Space>;

  std::variant<Vector<std::int32_t, Space>, Vector<std::int64_t, Space>> places_;  ///< Of the diagonal entries.
};

}  // namespace lacuna::detail
