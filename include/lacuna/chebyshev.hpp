// The Chebyshev preconditioner: a fixed number of steps on D^-1 * A * x = D^-1 * b from x = 0, where D is the diagonal
// of A. It needs no dot product, and suits matrices whose eigenvalues are real and of one sign. If A is symmetric
// (Hermitian) and definite, so is it.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/plan_state.hpp>
#include <lacuna/preconditioner_options.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// It holds an SpmvPlan of the matrix, whose rules on sharing and on simultaneous calls apply. The bound on
/// the eigenvalues is estimated again by `update_values`, and by a solver that finds the values changed.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Chebyshev {
 public:
  /// Waits for `exec`. Throws as Jacobi does, and ArgumentError for a bad option.
  Chebyshev(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
            const ChebyshevOptions& options = {});
  /// A plan that has been moved from can only be assigned to or destroyed.
  Chebyshev(Chebyshev&&) noexcept = default;
  Chebyshev& operator=(Chebyshev&&) noexcept = default;

  /// Enqueues on `exec`, and never reads x. Throws ShapeError if the extents disagree or x overlaps b or the matrix.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x) const;

  /// As that of Jacobi. The largest eigenvalue is estimated again, unless the options give it.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

  Index rows() const;
  Index cols() const { return rows(); }
  /// The upper bound that is in use.
  double largest_eigenvalue() const;

 private:
  LACUNA_DETAIL_PLAN_MEMBERS(Chebyshev);
};

LACUNA_DETAIL_SHARED_PLAN(Chebyshev);

}  // namespace lacuna
