// Gauss-Seidel and SOR sweeps for A * x = b. With the relaxation w, a sweep takes the rows one by one and sets
//
//   x[i] = (1 - w) * x[i] + w * (b[i] - sum over j != i of a[i,j] * x[j]) / a[i,i]
//
// from x as it stands at that moment. The result is that of this sequential loop to rounding, whatever the pattern.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/method.hpp>
#include <lacuna/sweep_options.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// The plan shares the matrix's arrays, whose offsets and columns must not change while it lives. A call uses
/// the values that are in them when it runs, unless the options promise `fixed_values`.
///
/// It owns a workspace, so two calls on one plan must not run at the same time; separate plans of one matrix may.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class GaussSeidel {
 public:
  /// Checks and analyses A on `exec`, and waits for it. Throws as `validate` does; ShapeError unless A is square;
  /// PivotError if its diagonal has a zero or a gap; ArgumentError for a bad option; and MemoryError.
  GaussSeidel(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
              const GaussSeidelOptions& options = {});
  /// A plan that has been moved from can only be assigned to or destroyed.
  GaussSeidel(GaussSeidel&&) noexcept = default;
  GaussSeidel& operator=(GaussSeidel&&) noexcept = default;

  /// Enqueues the sweeps that the options ask for, starting from x. b may be x itself: each row then takes x[i], as it
  /// stands, for b[i]. Throws ShapeError if the extents disagree, or if x overlaps b in another way or the matrix.
  void sweep(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x) const;
  /// With another direction and number of sweeps. Throws ArgumentError if that is negative.
  void sweep(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x, Direction direction, int sweeps = 1) const;

  /// The same from x = 0, which in natural order is faster. x is never read, and must not overlap b. This is the
  /// preconditioner, and with symmetric sweeps it is symmetric (Hermitian) if A is, in either order.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x) const;
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x, Direction direction, int sweeps = 1) const;

  /// Later sweeps use A, which has the plan's pattern in the same arrays or in others. Nothing is analysed again or
  /// allocated. Waits for `exec`. Throws, changing nothing, StructureError if the patterns differ, or PivotError.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

  Index rows() const;
  Index cols() const { return rows(); }
  const GaussSeidelReport& report() const;
  /// In multicolour order, each row's colour: the least, from 0, that no earlier neighbour in A + A^T has. A forward
  /// sweep takes the colours in ascending order. Empty in natural order.
  Vector<const Index, Space> colors() const;

 private:
  LACUNA_DETAIL_PLAN_MEMBERS(GaussSeidel);
};

LACUNA_DETAIL_SHARED_PLAN(GaussSeidel);

namespace detail {

struct GaussSeidelMethod {
  using Options = GaussSeidelOptions;
  static constexpr MethodNames names{"gauss_seidel", "GaussSeidel", "Sweeps of Gauss-Seidel or SOR from zero", "sgs"};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

}  // namespace detail
}  // namespace lacuna
