// A checked matrix with the reciprocals of its diagonal.
#pragma once

#include "kernels/sweep/split_matrix.hpp"

namespace lacuna::detail {

/// Errors start with `call`. Building and updating wait for `exec`.
template <class Scalar, class Space, class Index, class Offset>
struct InverseDiagonal {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Split = SplitMatrix<Scalar, Space, Index, Offset>;

  Fingerprint original;
  Split A;
  Vector<Scalar, Space> values;

  InverseDiagonal(const char* call, const Exec& exec, const Matrix& given);
  /// Changes nothing if it throws.
  void update_values(const char* call, const Exec& exec, const Matrix& given);
  void invert(const char* call, const Exec& exec, const Matrix& given);
  /// Enqueues the reciprocals of the diagonal as it is now, unchecked.
  void refill(const Exec& exec) const;

  /// Throws ShapeError unless the vectors suit the matrix. x may be b only if `in_place`.
  void check_vectors(const char* call, const Vector<const Scalar, Space>& b, const Vector<Scalar, Space>& x,
                     bool in_place) const;
};

}  // namespace lacuna::detail
