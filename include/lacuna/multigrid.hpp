// Smoothed-aggregation algebraic multigrid, as a preconditioner for elliptic problems. The whole set-up runs on the
// execution space. The aggregates depend on the matrix and the options alone, not on the number of threads.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/plan_state.hpp>
#include <lacuna/multigrid_options.hpp>
#include <lacuna/operator.hpp>

#include <cstdint>
#include <memory>
#include <type_traits>

namespace lacuna {

/// It holds an SpmvPlan of the matrix, whose rules on sharing and on simultaneous calls apply. The levels are computed
/// again by `update_values`, and by a solver that finds the values changed. Until then the coarse ones, and a level
/// that is solved exactly, lag behind the matrix.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Multigrid {
 public:
  /// The coarse levels represent the vectors that are constant in one unknown of a node and zero in the others.
  /// Waits for `exec`. Throws as `validate` does; ShapeError unless A is square and made of whole nodes; PivotError if
  /// its diagonal has a zero or a gap; ArgumentError for a bad option; OverflowError; and MemoryError.
  Multigrid(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
            const MultigridOptions& options = {})
      : Multigrid(exec, A, options, nullptr) {}

  /// They represent the columns of a rank-2 View instead, such as the rigid motions of an elastic body. It is read
  /// here only. Also throws ShapeError unless it has A's rows and 1 to 64 columns, and ArgumentError unless it is
  /// finite.
  template <class Vectors, class = std::enable_if_t<Kokkos::is_view_v<Vectors>>>
  Multigrid(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
            const Vectors& near_null_space, const MultigridOptions& options = {})
      : Multigrid(exec, A, options, std::make_unique<NearNull>(near_null_space).get()) {}

  /// A plan that has been moved from can only be assigned to or destroyed.
  Multigrid(Multigrid&&) noexcept = default;
  Multigrid& operator=(Multigrid&&) noexcept = default;

  /// Enqueues one cycle from x = 0, and never reads x. If A is symmetric (Hermitian), so is this. Throws ShapeError if
  /// the extents disagree or x overlaps b or the matrix.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x) const;

  /// Computes every level's values from A, which has the plan's pattern in the same arrays or in others. The
  /// aggregates and all patterns stay, so build anew once the strong connections have moved. Nothing is allocated.
  /// Waits for `exec`. Throws, changing nothing, StructureError if the patterns differ, or PivotError.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

  Index rows() const;
  Index cols() const { return rows(); }
  const MultigridReport& report() const;

  /// A itself, through the SpmvPlan that the cycle uses. It saves a solver the time and memory of a second plan, and
  /// shares the ownership of this one.
  Operator<Scalar, Space> matrix_operator();

  /// For reading only. Level 0 is A, and the next is P^H * A * P, except that a diagonal entry of which only rounding
  /// is left is replaced. Both throw ArgumentError for a level that has none.
  const Csr<Scalar, Space, Index, Offset>& matrix(int level) const;
  const Csr<Scalar, Space, Index, Offset>& prolongator(int level) const;

 private:
  using NearNull = detail::AnyVectors<const Scalar, Space>;

  Multigrid(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
            const MultigridOptions& options, const NearNull* near_null_space);

  LACUNA_DETAIL_PLAN_MEMBERS(Multigrid);
};

LACUNA_DETAIL_SHARED_PLAN(Multigrid);

}  // namespace lacuna
