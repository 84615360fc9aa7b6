// Vectors that A annihilates. A solve keeps x from drifting along them. If A^H annihilates them too, no x changes the
// residual's part along them, so a cycle starts without it.
#pragma once

#include "solve/krylov/residual.hpp"

#include <lacuna/detail/arguments.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
struct NullSpace {
  using Output = Vector<Scalar, Space>;
  static constexpr int most_vectors = Workspace<Scalar, Space>::most_sums;

  int count = 0;
  Output basis = {};  ///< Orthogonal vectors, one after another. If it is empty, the one vector is all ones.
  double squared_length = 1;
  double defect = 0;  ///< The scaled norm of A times the sum of the basis, when that was given.

  static NullSpace constants(double rows) { return {1, {}, rows}; }

  /// Makes an orthonormal basis of the vectors in `storage`, which has room for them. Throws an ArgumentError that
  /// starts with `call`, on every process, if one is not finite, depends on the others, or is not annihilated.
  static NullSpace of(const char* call, System<Scalar, Space>& system, const RowSizes<Scalar, Space>& row_sizes,
                      const AnyVectors<const Scalar, Space>& vectors, const Output& storage);

  /// Enqueues what gives v the same part in this space as `reference`, or none if that is null.
  void align(const System<Scalar, Space>& system, Scalar* v, const Scalar* reference = nullptr) const;

  /// Whether A annihilates the basis as well as it did, which new values may have ended. It overwrites the first and
  /// the third vector of the workspace, and waits.
  bool still_holds(System<Scalar, Space>& system) const;

  /// Whether the range of A is orthogonal to it, as it is if A is symmetric. It overwrites the first and the third
  /// vector of the workspace, and waits.
  bool is_orthogonal_to_range(System<Scalar, Space>& system, double rows) const;
};

}  // namespace lacuna::detail
