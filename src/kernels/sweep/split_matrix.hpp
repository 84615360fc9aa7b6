// The matrix of a solve or a sweep, checked and split at its diagonal, and the checks of their vectors.
#pragma once

#include "device/backend/gpu.hpp"
#include "device/backend/polling.hpp"
#include "graph/row_parts.hpp"
#include "kernels/sweep/rules.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <lacuna/csr.hpp>

namespace lacuna::detail {

/// Errors start with `call`. Each step waits for `exec`.
template <class Scalar, class Space, class Index, class Offset>
struct SplitMatrix {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  Matrix matrix;
  SplitPattern<Space, Index, Offset> split;
  bool unit_diagonal = false;

  /// A must be square and valid.
  static SplitMatrix of(const Exec& exec, const Matrix& A, Diagonal diagonal = Diagonal::stored) {
    return {A, SplitPattern<Space, Index, Offset>::of(exec, pattern_of(A)), diagonal == Diagonal::unit};
  }

  /// Throws PivotError unless the diagonal of A, which has this pattern, can be divided by.
  void check_pivots(const char* call, const Exec& exec, const Matrix& A) const;

  RowParts<Index, Offset> parts() const { return {pattern_of(matrix), split.splits.data()}; }
};

/// Throws ShapeError unless b and x suit A, and x overlaps neither A nor b. Returns whether x is b, which is allowed.
template <class Scalar, class Space>
bool check_sweep_vectors(const char* call, std::int64_t rows, const Vector<Scalar, Space>& values,
                         const AnyVectors<const Scalar, Space>& b, const AnyVectors<Scalar, Space>& x);

template <class Exec>
SweepDevice sweep_device(const Exec& exec) {
  return {is_gpu<Exec>, progress_of<Exec>, exec.concurrency(), multiprocessors(exec)};
}

inline LevelReport report_levels(std::int64_t rows, std::int64_t levels) {
  return {levels, levels > 0 ? static_cast<double>(rows) / static_cast<double>(levels) : 0};
}

}  // namespace lacuna::detail
