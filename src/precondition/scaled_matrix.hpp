// D^-1 * A, where D is the diagonal of A, for the iterations that are polynomials in it.
#pragma once

#include "precondition/inverse_diagonal.hpp"
#include "tuning/solver_rules.hpp"

#include <lacuna/spmv_plan.hpp>

#include <memory>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct ScaledMatrix {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;

  InverseDiagonal<Scalar, Space, Index, Offset> diagonal;
  std::shared_ptr<SpmvPlan<Scalar, Space, Index, Offset>> plan;  ///< A solver may hold it too.
  /// Free for the owner's use, except during an estimate.
  Output work[2];
  Output sums;

  /// Errors start with `call`. Both wait for `exec`.
  ScaledMatrix(const char* call, const Exec& exec, const Matrix& A, const SpmvOptions& options);
  void update_values(const char* call, const Exec& exec, const Matrix& A);

  const Matrix& matrix() const { return diagonal.A.matrix; }

  /// From below, by Lanczos. Waits for `exec`.
  double estimate_largest_eigenvalue(const Exec& exec) const;

  /// Enqueues the steps of the polynomial on A * x = b, from the guess in `x` or from zero. Each step writes to the
  /// other vector and then swaps the two handles, so `x` is always the newest.
  void relax(const Exec& exec, const Polynomial& polynomial, const Input& b, Output& x, Output& other,
             bool from_zero) const;
};

}  // namespace lacuna::detail
