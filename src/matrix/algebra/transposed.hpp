// The transpose of a matrix, with the map that refreshes its values.
#pragma once

#include "matrix/value_watch.hpp"

#include <lacuna/csr.hpp>

#include <algorithm>
#include <cstdint>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
class Transpose {
 public:
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  /// A must be valid. Waits for `exec`. Throws a MemoryError that starts with `call` if it would hold over `max_bytes`,
  /// or need over `max_peak_bytes` on the way.
  Transpose(const char* call, const ExecutionSpaceOf<Space>& exec, const Matrix& A, bool conjugated,
            std::int64_t max_bytes = INT64_MAX, std::int64_t max_peak_bytes = INT64_MAX);

  /// A must have the original pattern. Enqueues on `exec`.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix& A) {
    update_values(exec, A, A.values().data());
  }
  /// The same with other values than A's own.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix& A, const Scalar* values);
  /// Enqueues the copy of the values, which does nothing unless they have changed.
  void refill(const ExecutionSpaceOf<Space>& exec, const Scalar* values, Change change) const;

  const Matrix& matrix() const { return matrix_; }
  /// The entry of A that each entry is.
  const Vector<Offset, Space>& sources() const { return sources_; }
  /// Whether the matrix uses the offsets and columns of A.
  bool shares_pattern() const { return shares_pattern_; }
  std::int64_t bytes() const {
    return bytes_of(sources_) + (shares_pattern_ ? bytes_of(matrix_.values()) : matrix_.bytes());
  }
  /// A bound on what it held at any time while it was built.
  std::int64_t peak_bytes() const { return std::max(bytes(), sorting_bytes_); }

 private:
  bool conjugated_;
  bool shares_pattern_ = false;
  std::int64_t sorting_bytes_ = 0;
  Vector<Offset, Space> sources_;
  Matrix matrix_;
};

}  // namespace lacuna::detail
