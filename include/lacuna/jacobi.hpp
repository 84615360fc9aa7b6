// The Jacobi preconditioner x = D^-1 * b, where D is the diagonal of A.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/operator_model.hpp>
#include <lacuna/detail/plan_state.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// It shares the matrix's arrays, and a call uses the diagonal that is in them. CG applies it within its own passes.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Jacobi {
 public:
  /// Waits for `exec`. Throws as `validate` does; ShapeError unless A is square; PivotError if its diagonal has a zero
  /// or a gap; and MemoryError.
  Jacobi(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);
  /// A plan that has been moved from can only be assigned to or destroyed.
  Jacobi(Jacobi&&) noexcept = default;
  Jacobi& operator=(Jacobi&&) noexcept = default;

  /// Enqueues on `exec`. x may be b itself. Throws ShapeError if the extents disagree, or if x overlaps b in another
  /// way or the matrix.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x) const;

  /// A has the plan's pattern, in the same arrays or in others. Nothing is allocated. Waits for `exec`. Throws,
  /// changing nothing, StructureError if the patterns differ, or PivotError.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

  Index rows() const;
  Index cols() const { return rows(); }
  /// As of the latest call.
  Vector<const Scalar, Space> inverse_diagonal() const;

 private:
  LACUNA_DETAIL_PLAN_MEMBERS(Jacobi);
};

LACUNA_DETAIL_SHARED_PLAN(Jacobi);

namespace detail {

template <class Scalar, class Space, class Index, class Offset>
inline constexpr bool is_pointwise<Jacobi<Scalar, Space, Index, Offset>> = true;

}  // namespace detail
}  // namespace lacuna
