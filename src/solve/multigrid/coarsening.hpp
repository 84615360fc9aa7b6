// From one level's matrix to the next.
//
// A singular A, or a near-null vector that adds nothing to an aggregate, leaves coarse diagonal entries and pivots that
// are zero or mere rounding. To tell them from those that are only small, each row carries a magnitude: what its
// diagonal would be if nothing had cancelled since the finest level. Such an entry is replaced by its magnitude, which
// all but takes the unknown out of the coarse problem.
#pragma once

#include "solve/multigrid/tentative.hpp"
#include "solve/precondition/scaled_matrix.hpp"

#include <lacuna/multigrid_options.hpp>

namespace lacuna::detail {

/// What the hierarchy needs of a way to coarsen. The matrices carry their identities. All ranks make each call.
template <class Scalar, class Space>
struct Coarsening {
  AnyMatrix<Scalar, Space> prolongator;
  AnyMatrix<Scalar, Space> restriction;  ///< Once `operation` is applied to it.
  Operation operation = Operation::none;
  AnyMatrix<Scalar, Space> coarse;
  Vector<Scalar, Space> magnitudes;  ///< Of the coarse rows.
  std::int64_t prolongator_nnz = 0;  ///< Of all ranks.
  bool is_smoothed = false;

  virtual ~Coarsening() = default;
  /// Computes the values of all these in place.
  virtual void update_values(const ExecutionSpaceOf<Space>& exec, ScaledMatrix<Scalar, Space>& fine,
                             const Scalar* fine_magnitudes) = 0;
};

/// Smoothed aggregation. Null if a next level would not be worth having. Otherwise `near_null` becomes that level's.
/// Waits for `exec`.
template <class Scalar, class Space>
std::unique_ptr<Coarsening<Scalar, Space>> coarsen_by_aggregation(const ExecutionSpaceOf<Space>& exec,
                                                                  ScaledMatrix<Scalar, Space>& fine,
                                                                  const Scalar* fine_magnitudes,
                                                                  const MultigridOptions& options,
                                                                  NearNullSpace<Scalar, Space>& near_null);

/// `magnitudes` is null on the finest level, where the diagonal serves.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar magnitude_of(std::int64_t row, const Scalar* magnitudes,
                                                const Scalar* inverse_diagonal) {
  return magnitudes != nullptr ? magnitudes[row] : Scalar(1) / inverse_diagonal[row];
}

}  // namespace lacuna::detail
