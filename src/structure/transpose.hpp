// The transpose of a matrix, with the map that refreshes its values.
#pragma once

#include <lacuna/csr.hpp>

#include <cstdint>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
class Transpose {
 public:
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  /// A must be valid. Waits for `exec`. Throws a MemoryError that starts with `call` if it would hold over `max_bytes`.
  Transpose(const char* call, const ExecutionSpaceOf<Space>& exec, const Matrix& A, bool conjugated,
            std::int64_t max_bytes);

  /// A must have the original pattern. Enqueues on `exec`.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix& A);

  const Matrix& matrix() const { return matrix_; }
  std::int64_t bytes() const {
    return bytes_of(sources_) + (shares_pattern_ ? bytes_of(matrix_.values()) : matrix_.bytes());
  }

 private:
  bool conjugated_;
  bool shares_pattern_ = false;
  Vector<Offset, Space> sources_;
  Matrix matrix_;
};

}  // namespace lacuna::detail
