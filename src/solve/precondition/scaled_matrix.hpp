// D^-1 * A, where D is the diagonal of A, for the iterations that are polynomials in it.
#pragma once

#include "matrix/value_watch.hpp"
#include "solve/multigrid/rules.hpp"
#include "solve/precondition/inverse_diagonal.hpp"

#include <lacuna/spmv_plan.hpp>

#include <optional>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct ScaledMatrix {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;

  InverseDiagonal<Scalar, Space, Index, Offset> diagonal;
  SpmvPlan<Scalar, Space, Index, Offset> plan;  ///< A solver may share it.
  /// Free for the owner's use, except during an estimate.
  Output work[2];
  Output sums;
  std::optional<ValueWatch<Scalar, Space>> watch;  ///< Unless the values are fixed.
  std::uint64_t known_values = 0;

  /// Errors start with `call`. Both wait for `exec`.
  ScaledMatrix(const char* call, const Exec& exec, const Matrix& A, const SpmvOptions& options);
  void update_values(const char* call, const Exec& exec, const Matrix& A);

  /// Whether the values differ from those of the last update. Waits for `exec`.
  bool has_changed(const Exec& exec) { return watch && watch->read(exec, matrix().values()) != known_values; }
  /// Enqueues what keeps the polynomial one in D^-1 * A, whatever has happened to the values.
  void follow_diagonal(const Exec& exec) const {
    if (watch) diagonal.refill(exec);
  }

  const Matrix& matrix() const { return diagonal.A.matrix; }

  /// From below, by Lanczos, and never above the bound of Gershgorin. Waits for `exec`.
  double estimate_largest_eigenvalue(const Exec& exec) const;

  /// Enqueues the steps of the polynomial on A * x = b, from the guess in `x` or from zero. Each step writes to the
  /// other vector and then swaps the two handles, so `x` is always the newest.
  void relax(const Exec& exec, const Polynomial& polynomial, const Input& b, Output& x, Output& other,
             bool from_zero) const;
};

}  // namespace lacuna::detail
