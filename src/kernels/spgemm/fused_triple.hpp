// R * A * P in one pass. A thread sums a row of R * A in a window and multiplies it by P at once, so no intermediate
// matrix is analysed or stored.
#pragma once

#include "kernels/spgemm/rules.hpp"

#include <lacuna/csr.hpp>

namespace lacuna::detail {

/// The factors must be valid and fit together.
template <class Scalar, class Space, class Index, class Offset>
class FusedTriple {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  /// Waits for `exec`.
  static TripleSize measure(const Exec& exec, const Matrix& R, const Matrix& A, const Matrix& P);

  /// Waits for `exec`. Throws OverflowError or MemoryError.
  FusedTriple(const Exec& exec, const Matrix& R, const Matrix& A, const Matrix& P, const TripleSize& size);
  /// The factors have the same patterns. Enqueues on `exec`.
  void update_values(const Exec& exec, const Matrix& R, const Matrix& A, const Matrix& P);

  const Matrix& matrix() const { return C_; }

 private:
  DenseWindows windows_;
  Vector<char, Space> memory_;
  Matrix C_;
};

}  // namespace lacuna::detail
