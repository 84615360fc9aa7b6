// Algebraic multigrid, as a preconditioner for diffusion, elasticity and convection. The whole set-up runs on the
// execution space. The aggregates depend on the matrix and the options alone, and on the number of threads or ranks
// only through the rounding of coarse levels.
#pragma once

#include <lacuna/approximate_inverse.hpp>
#include <lacuna/multigrid_options.hpp>

namespace lacuna {
namespace detail {

struct MultigridMethod {
  using Options = MultigridOptions;
  static constexpr MethodNames names{"multigrid", "Multigrid",
                                     "One cycle of algebraic multigrid, for diffusion, elasticity and convection",
                                     "amg", true};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

template <class Scalar, class Space>
struct MultigridModel : PreconditionerModel<Scalar, Space> {
  using PreconditionerModel<Scalar, Space>::PreconditionerModel;

  /// Throws ArgumentError for a level that has none.
  virtual const AnyMatrix<Scalar, Space>& matrix_at(int level, bool prolongator) const = 0;

  MultigridReport report;
  Operator<Scalar, Space> finest_product;
};

}  // namespace detail

/// `apply` makes one cycle, which is symmetric (Hermitian) if A is. The levels are computed again by `update_values`,
/// and by a solver that finds the values changed. Until then the coarse ones, and a level that is solved exactly, lag
/// behind the matrix. All patterns stay, unless the couplings have moved so far that it coarsens anew.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Multigrid : public ApproximateInverse<Scalar, Space> {
 public:
  /// The coarse levels represent the vectors that are constant in one unknown of a node and zero in the others, or for
  /// a scaled matrix one that it finds by relaxation. Also throws ShapeError unless A is made of whole nodes, and
  /// OverflowError.
  Multigrid(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
            const MultigridOptions& options = {})
      : Multigrid::ApproximateInverse(detail::MultigridMethod(), exec, A, options) {}

  /// They represent the columns of a rank-2 View instead, such as the rigid motions of an elastic body. It is read
  /// here only. Also throws ShapeError unless it has A's rows and 1 to 64 columns, and ArgumentError unless it is
  /// finite.
  template <class Vectors, class = std::enable_if_t<Kokkos::is_view_v<Vectors>>>
  Multigrid(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
            const Vectors& near_null_space, const MultigridOptions& options = {})
      : Multigrid::ApproximateInverse(
            detail::MultigridMethod(), exec, A, options,
            std::make_unique<detail::AnyVectors<const Scalar, Space>>(near_null_space).get()) {}

  /// One hierarchy over all ranks, which all make each call. A rank gives its own rows of the vectors, and must own
  /// whole nodes.
  Multigrid(const ExecutionSpaceOf<Space>& exec, const distributed::Matrix<Scalar, Space, Index, Offset>& A,
            const MultigridOptions& options = {})
      : Multigrid::ApproximateInverse(detail::MultigridMethod(), exec, A, options) {}
  template <class Vectors, class = std::enable_if_t<Kokkos::is_view_v<Vectors>>>
  Multigrid(const ExecutionSpaceOf<Space>& exec, const distributed::Matrix<Scalar, Space, Index, Offset>& A,
            const Vectors& near_null_space, const MultigridOptions& options = {})
      : Multigrid::ApproximateInverse(
            detail::MultigridMethod(), exec, A, options,
            std::make_unique<detail::AnyVectors<const Scalar, Space>>(near_null_space).get()) {}

  const MultigridReport& report() const { return hierarchy().report; }

  /// A itself, through the SpmvPlan that the cycle uses. It saves a solver the time and memory of a second plan, and
  /// shares the ownership of this one.
  Operator<Scalar, Space> matrix_operator() { return hierarchy().finest_product; }

  /// For reading only. Level 0 is A, and the next is R * A * P, with R = P^H for aggregation, except that a diagonal
  /// entry of which only rounding is left is replaced. Over ranks they give the local block. Both throw ArgumentError
  /// for a level that has none.
  Csr<Scalar, Space, Index, Offset> matrix(int level) const {
    return hierarchy().matrix_at(level, false).template unchecked_block<Offset>();
  }
  Csr<Scalar, Space, Index, Offset> prolongator(int level) const {
    return hierarchy().matrix_at(level, true).template unchecked_block<Offset>();
  }

 private:
  auto& hierarchy() const { return this->template model<detail::MultigridModel<Scalar, Space>>(); }
};

}  // namespace lacuna
