// From one level's matrix to the next.
//
// A singular A, or a near-null vector that adds nothing to an aggregate, leaves coarse diagonal entries and pivots that
// are zero or mere rounding. To tell them from those that are only small, each row carries a magnitude: what its
// diagonal would be if nothing had cancelled since the finest level. Such an entry is replaced by its magnitude, which
// all but takes the unknown out of the coarse problem.
#pragma once

#include "solve/multigrid/prolongator.hpp"
#include "solve/multigrid/tentative.hpp"

#include <lacuna/galerkin.hpp>
#include <lacuna/multigrid_options.hpp>

#include <memory>
#include <optional>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct Coarsening {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Diagonal = InverseDiagonal<Scalar, Space, Index, Offset>;
  using Smoothed = SmoothedProlongator<Scalar, Space, Index, Offset>;
  using Product = GalerkinPlan<Scalar, Space, Index, Offset>;

  std::unique_ptr<Smoothed> smoothed;  ///< Null where smoothing would fill the next level in.
  Matrix prolongator;
  std::unique_ptr<Product> product;
  Vector<Scalar, Space> magnitudes;  ///< Of the coarse rows.

  /// Nothing if a next level would not be worth having. Otherwise `near_null` becomes that level's. Waits for `exec`.
  static std::optional<Coarsening> of(const Exec& exec, const Diagonal& A, const Scalar* fine_magnitudes,
                                      double largest_eigenvalue, const MultigridOptions& options,
                                      NearNullSpace<Scalar, Space>& near_null);
  void update_values(const Exec& exec, const Diagonal& A, const Scalar* fine_magnitudes, double largest_eigenvalue);
  void mend_diagonal(const Exec& exec, const Diagonal& A, const Scalar* fine_magnitudes) const;
};

/// `magnitudes` is null on the finest level, where the diagonal serves.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar magnitude_of(std::int64_t row, const Scalar* magnitudes,
                                                const Scalar* inverse_diagonal) {
  return magnitudes != nullptr ? magnitudes[row] : Scalar(1) / inverse_diagonal[row];
}

}  // namespace lacuna::detail
