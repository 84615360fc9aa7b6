// The sparse matrix-vector product y = alpha * A * x + beta * y.
//
// With beta == 0, y is overwritten and never read. With alpha == 0, A and x are never read. The result has the same
// bits on every run. A product enqueues work on `exec` and returns; it allocates nothing and waits for nothing. It
// throws ShapeError, leaving y untouched, if the extents disagree or y overlaps x or the values of A.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/spmv_options.hpp>

#include <cstdint>
#include <memory>
#include <type_traits>

namespace lacuna {

/// One product with no analysis. It does not check the structure: the offsets and columns must be in range, though
/// rows need not be sorted. A plan checks, and is faster, above all if row lengths vary.
template <class Scalar, class Space, class Index, class Offset>
void spmv(const ExecutionSpaceOf<Space>& exec, std::type_identity_t<Scalar> alpha,
          const Csr<Scalar, Space, Index, Offset>& A, const InputVector<Scalar, Space>& x,
          std::type_identity_t<Scalar> beta, const OutputVector<Scalar, Space>& y);

/// y = A * x.
template <class Scalar, class Space, class Index, class Offset>
void spmv(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
          const InputVector<Scalar, Space>& x, const OutputVector<Scalar, Space>& y) {
  spmv(exec, Scalar(1), A, x, Scalar(0), y);
}

/// Repeated products with one pattern, balanced whatever the row lengths.
///
/// The plan shares the matrix's arrays, whose offsets and columns must not change while it lives. It owns a workspace,
/// so two products of one plan must not run at the same time; separate plans of one matrix may.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class SpmvPlan {
 public:
  /// Checks and analyses A on `exec`, and waits for it. Throws as `validate` does.
  SpmvPlan(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
           const SpmvOptions& options = {});
  /// A plan that has been moved from can only be assigned to or destroyed.
  SpmvPlan(SpmvPlan&&) noexcept;
  SpmvPlan& operator=(SpmvPlan&&) noexcept;
  ~SpmvPlan();

  void apply(const ExecutionSpaceOf<Space>& exec, Scalar alpha, const InputVector<Scalar, Space>& x, Scalar beta,
             const OutputVector<Scalar, Space>& y) const;

  /// y = A * x.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& x,
             const OutputVector<Scalar, Space>& y) const {
    apply(exec, Scalar(1), x, Scalar(0), y);
  }

  /// Later products use A, which has the plan's pattern in the same arrays or in others. Nothing is analysed again.
  /// Compares the patterns on `exec` and waits for it. Throws StructureError, changing nothing, if they differ.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

  Index rows() const;
  Index cols() const;
  const SpmvReport& report() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lacuna
