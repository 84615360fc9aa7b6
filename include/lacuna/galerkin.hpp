// The Galerkin product C = R * A * P of multigrid, formed as R * (A * P). Without an R, R is the conjugate transpose of
// P. The functions and constructors run on `exec`, wait for it, and throw as `spgemm` does.
#pragma once

#include <lacuna/csr.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// A Galerkin product whose values can be computed again. It holds A * P, and R if it made that. It shares the offsets
/// and columns of its arguments, which must not change while it lives.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class GalerkinPlan {
 public:
  GalerkinPlan(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& R,
               const Csr<Scalar, Space, Index, Offset>& A, const Csr<Scalar, Space, Index, Offset>& P);
  GalerkinPlan(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
               const Csr<Scalar, Space, Index, Offset>& P);
  /// A plan that has been moved from can only be assigned to or destroyed.
  GalerkinPlan(GalerkinPlan&&) noexcept;
  GalerkinPlan& operator=(GalerkinPlan&&) noexcept;
  ~GalerkinPlan();

  /// `update_values` writes to this matrix's values, so copies of the handle see them too.
  const Csr<Scalar, Space, Index, Offset>& matrix() const;
  /// R, as last given or as the plan keeps it up to date.
  const Csr<Scalar, Space, Index, Offset>& restriction() const;

  /// Each takes the matrices that its constructor took, with the same patterns in the same arrays or in others, and
  /// from then on shares their arrays. It waits for the comparison and enqueues the rest; nothing is allocated.
  /// Throws, changing nothing, StructureError if a pattern differs, ShapeError if values overlap those that the plan
  /// writes, and ArgumentError if the other constructor built the plan.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& R,
                     const Csr<Scalar, Space, Index, Offset>& A, const Csr<Scalar, Space, Index, Offset>& P);
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                     const Csr<Scalar, Space, Index, Offset>& P);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> galerkin(const ExecutionSpaceOf<Space>& exec,
                                                         const Csr<Scalar, Space, Index, Offset>& R,
                                                         const Csr<Scalar, Space, Index, Offset>& A,
                                                         const Csr<Scalar, Space, Index, Offset>& P);

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> galerkin(const ExecutionSpaceOf<Space>& exec,
                                                         const Csr<Scalar, Space, Index, Offset>& A,
                                                         const Csr<Scalar, Space, Index, Offset>& P);

}  // namespace lacuna
