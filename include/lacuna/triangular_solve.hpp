// Solving op(T) * x = b, where T is the lower or the upper triangle of a square matrix.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/plan_state.hpp>
#include <lacuna/sweep_options.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// Entries of A outside the triangle are ignored. The plan shares the matrix's arrays, whose offsets and columns must
/// not change while it lives. A call uses the values that are in them when it runs, unless the options promise
/// `fixed_values`.
///
/// It owns a workspace, so two solves of one plan must not run at the same time; separate plans of one matrix may. A
/// solve with more right-hand sides than any before it may enlarge that workspace, for which it allocates and waits.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class TriangularSolve {
 public:
  /// Checks and analyses A on `exec`, and waits for it. Throws as `validate` does; ShapeError unless A is square;
  /// PivotError if the diagonal is to be used and has a zero or a gap; ArgumentError for a bad option; and MemoryError.
  TriangularSolve(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                  const TriangularOptions& options = {});
  /// A plan that has been moved from can only be assigned to or destroyed.
  TriangularSolve(TriangularSolve&&) noexcept = default;
  TriangularSolve& operator=(TriangularSolve&&) noexcept = default;

  /// Enqueues the solve on `exec`. b and x are vectors, or rank-2 Views of any layout with a vector in each column.
  /// x may be b itself. Throws ShapeError if the extents disagree, or if x overlaps b in another way or the matrix.
  template <class Input, class Output>
  void apply(const ExecutionSpaceOf<Space>& exec, const Input& b, const Output& x) const {
    if constexpr (Output::rank() == 2) {
      apply_to_several(exec, b, x);
    } else {
      apply_to_one(exec, b, x);
    }
  }

  /// Later solves use A, which has the plan's pattern in the same arrays or in others. Nothing is analysed again or
  /// allocated. Waits for `exec`. Throws, changing nothing, StructureError if the patterns differ, or PivotError.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

  Index rows() const;
  Index cols() const { return rows(); }
  const TriangularReport& report() const;

 private:
  void apply_to_one(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
                    const OutputVector<Scalar, Space>& x) const;
  void apply_to_several(const ExecutionSpaceOf<Space>& exec, const detail::AnyVectors<const Scalar, Space>& b,
                        const detail::AnyVectors<Scalar, Space>& x) const;

  LACUNA_DETAIL_PLAN_MEMBERS(TriangularSolve);
};

LACUNA_DETAIL_SHARED_PLAN(TriangularSolve);

}  // namespace lacuna
