// Repeated products y = alpha * op(A) * x + beta * y with one pattern, in the storage that suits it.
// The rules at the top of <lacuna/spmv.hpp> hold for them.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/plan_state.hpp>
#include <lacuna/spmv_fusion.hpp>
#include <lacuna/spmv_options.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// The plan shares the matrix's arrays, whose offsets and columns must not change while it lives. A product uses
/// the values that are in them when it runs, unless the options promise `fixed_values`.
///
/// It owns a workspace, so two products of one plan must not run at the same time; separate plans of one matrix may.
/// The first product with several vectors, with a fusion or with wider vectors may enlarge that workspace, for which it
/// allocates and waits.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class SpmvPlan {
 public:
  /// Checks and analyses A on `exec`, and waits for it. Throws as `validate` does; ArgumentError if the options
  /// conflict; and PaddingError or MemoryError if what they demand does not fit their limits or the memory.
  SpmvPlan(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
           const SpmvOptions& options = {});
  /// A plan that has been moved from can only be assigned to or destroyed.
  SpmvPlan(SpmvPlan&&) noexcept = default;
  SpmvPlan& operator=(SpmvPlan&&) noexcept = default;

  /// x and y are vectors, or rank-2 Views of any layout with a vector in each column. Several vectors are
  /// mostly multiplied from the CSR arrays, whatever the format, so their rounding may differ from that of one.
  template <class Input, class Output>
  void apply(const ExecutionSpaceOf<Space>& exec, detail::ElementOf<Output> alpha, const Input& x,
             detail::ElementOf<Output> beta, const Output& y) const {
    static_assert(detail::require_multipliable<Scalar, detail::ElementOf<Output>>());
    if constexpr (Output::rank() == 2) {
      apply_to_several(exec, alpha, x, beta, y, {});
    } else {
      apply_to_one(exec, alpha, x, beta, y, {});
    }
  }

  /// y = op(A) * x.
  template <class Input, class Output>
  void apply(const ExecutionSpaceOf<Space>& exec, const Input& x, const Output& y) const {
    apply(exec, detail::ElementOf<Output>(1), x, detail::ElementOf<Output>(0), y);
  }

  /// One vector, with updates and dot products fused in.
  template <class Input, class Output>
  void apply(const ExecutionSpaceOf<Space>& exec, detail::ElementOf<Output> alpha, const Input& x,
             detail::ElementOf<Output> beta, const Output& y,
             const experimental::SpmvFusion<detail::ElementOf<Output>, Space>& fusion) const {
    static_assert(detail::require_multipliable<Scalar, detail::ElementOf<Output>>());
    apply_to_one(exec, alpha, x, beta, y, fusion);
  }

  /// Later products use A, which has the plan's pattern in the same arrays or in others. Nothing is analysed again or
  /// allocated. Waits for `exec`. Throws StructureError, changing nothing, if the patterns differ.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

  /// The size of op(A): the elements of y and of x.
  Index rows() const;
  Index cols() const;
  const SpmvReport& report() const;

 private:
  template <class Element>
  void apply_to_one(const ExecutionSpaceOf<Space>& exec, Element alpha, const InputVector<Element, Space>& x,
                    Element beta, const OutputVector<Element, Space>& y,
                    const std::type_identity_t<experimental::SpmvFusion<Element, Space>>& fusion) const;
  template <class Element>
  void apply_to_several(const ExecutionSpaceOf<Space>& exec, Element alpha,
                        const std::type_identity_t<detail::AnyVectors<const Element, Space>>& x, Element beta,
                        const std::type_identity_t<detail::AnyVectors<Element, Space>>& y,
                        const std::type_identity_t<detail::SeveralFusion<Element, Space>>& fusion) const;

  const Csr<Scalar, Space, Index, Offset>& operated_matrix() const;

  LACUNA_DETAIL_PLAN_MEMBERS(SpmvPlan);
};

LACUNA_DETAIL_SHARED_PLAN(SpmvPlan);

}  // namespace lacuna
