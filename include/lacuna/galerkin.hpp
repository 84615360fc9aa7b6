// The Galerkin product C = R * A * P of multigrid, formed as R * (A * P). Without an R, R is the conjugate transpose of
// P. The functions and constructors run on `exec`, wait for it, and throw as `spgemm` does.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/matrix_plan.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {
namespace detail {

/// R may be null.
template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> galerkin_once(const ExecutionSpaceOf<Space>& exec,
                                                const Csr<Scalar, Space, Index, Offset>* R,
                                                const Csr<Scalar, Space, Index, Offset>& A,
                                                const Csr<Scalar, Space, Index, Offset>& P);

}  // namespace detail

/// A Galerkin product, `matrix()`, whose values can be computed again. It holds A * P, and R if it made that. It shares
/// the offsets and columns of its arguments, which must not change while it lives.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class GalerkinPlan : public detail::MatrixPlan<Scalar, Space, Index, Offset> {
 public:
  using execution_space = ExecutionSpaceOf<Space>;
  using matrix_type = Csr<Scalar, Space, Index, Offset>;

  GalerkinPlan(const execution_space& exec, const matrix_type& R, const matrix_type& A, const matrix_type& P);
  GalerkinPlan(const execution_space& exec, const matrix_type& A, const matrix_type& P);

  /// R, as last given or as the plan keeps it up to date.
  const matrix_type& restriction() const;

  /// Each takes the matrices that its constructor took, with the same patterns in the same arrays or in others, and
  /// from then on shares their arrays. It waits for the comparison and enqueues the rest; nothing is allocated.
  /// Throws, changing nothing, StructureError if a pattern differs, ShapeError if values overlap those that the plan
  /// writes, and ArgumentError if the other constructor built the plan.
  void update_values(const execution_space& exec, const matrix_type& R, const matrix_type& A, const matrix_type& P);
  void update_values(const execution_space& exec, const matrix_type& A, const matrix_type& P);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> galerkin(const ExecutionSpaceOf<Space>& exec,
                                                         const Csr<Scalar, Space, Index, Offset>& R,
                                                         const Csr<Scalar, Space, Index, Offset>& A,
                                                         const Csr<Scalar, Space, Index, Offset>& P) {
  return detail::galerkin_once(exec, &R, A, P);
}

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> galerkin(const ExecutionSpaceOf<Space>& exec,
                                                         const Csr<Scalar, Space, Index, Offset>& A,
                                                         const Csr<Scalar, Space, Index, Offset>& P) {
  return detail::galerkin_once<Scalar, Space, Index, Offset>(exec, nullptr, A, P);
}

}  // namespace lacuna
