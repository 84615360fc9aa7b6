// Incomplete factorisations, as preconditioners. The factors are those of the sequential algorithm in
// natural order, to rounding: their product equals A wherever A has an entry.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/plan_state.hpp>
#include <lacuna/preconditioner_options.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace lacuna {
namespace detail {

enum class Factorization { lu, cholesky };

/// Sorted rows that hold the pattern of A and the diagonal.
template <class Space, class Index, class Offset>
struct FilledPattern {
  Vector<const Offset, Space> offsets;
  Vector<const Index, Space> columns;
};

}  // namespace detail

/// The base of Ilu0, Ic0 and Iluk. It may share the matrix's offsets and columns, which must not change while it lives.
/// The factors are those of the values that it was last given; a change in place reaches them through `update_values`.
/// It owns a workspace, so two calls on one plan must not run at the same time.
///
/// The constructors wait for `exec`. They throw as `validate` does; ShapeError unless A is square; ArgumentError for a
/// bad option; MemoryError; and PivotError for the first row whose pivot is missing, not finite, or zero to rounding.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class IncompleteFactors {
 public:
  /// A plan that has been moved from can only be assigned to or destroyed.
  IncompleteFactors(IncompleteFactors&&) noexcept = default;
  IncompleteFactors& operator=(IncompleteFactors&&) noexcept = default;

  /// Enqueues the solves with both factors. x may be b itself. Throws ShapeError if the extents disagree, or if x
  /// overlaps b in another way or the factors.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x) const;

  /// Factors A, which has the plan's pattern in the same arrays or in others. Nothing is analysed again or allocated.
  /// Waits for `exec`. Throws, changing nothing, StructureError if the patterns differ, or PivotError.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

  Index rows() const;
  Index cols() const { return rows(); }
  /// Ilu0 and Iluk: L below the diagonal, without its ones, and U on and above it. Ic0: L. For reading only.
  const Csr<Scalar, Space, Index, Offset>& factors() const;

 protected:
  /// Without `filled` the factors have no fill.
  IncompleteFactors(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                    detail::Factorization kind, const IncompleteOptions& options,
                    const std::optional<detail::FilledPattern<Space, Index, Offset>>& filled = {});

 private:
  LACUNA_DETAIL_PLAN_MEMBERS(IncompleteFactors);
};

LACUNA_DETAIL_SHARED_PLAN(IncompleteFactors);

/// A ~ L * U, in which L has ones on its diagonal. Rows are not exchanged.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Ilu0 : public IncompleteFactors<Scalar, Space, Index, Offset> {
 public:
  Ilu0(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
       const IncompleteOptions& options = {})
      : Ilu0::IncompleteFactors(exec, A, detail::Factorization::lu, options) {}
};

/// A ~ L * L^H, for a symmetric (Hermitian) positive definite A, of which only the lower triangle is read. A negative
/// pivot is an error too, and can arise even for such a matrix; `relative_shift` is the usual remedy.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Ic0 : public IncompleteFactors<Scalar, Space, Index, Offset> {
 public:
  Ic0(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
      const IncompleteOptions& options = {})
      : Ic0::IncompleteFactors(exec, A, detail::Factorization::cholesky, options) {}
};

LACUNA_DETAIL_SHARED_PLAN(Ilu0);
LACUNA_DETAIL_SHARED_PLAN(Ic0);

}  // namespace lacuna
