// From one level's matrix to the next.
//
// A singular A, or a near-null vector that adds nothing to an aggregate, leaves coarse diagonal entries and pivots that
// are zero or mere rounding. To tell them from those that are only small, each row carries a magnitude: what its
// diagonal would be if nothing had cancelled since the finest level. Such an entry is replaced by its magnitude, which
// all but takes the unknown out of the coarse problem.
#pragma once

#include "solve/multigrid/rules.hpp"
#include "solve/multigrid/tentative.hpp"
#include "solve/precondition/scaled_matrix.hpp"
#include "solve/setup.hpp"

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

// Both give null if a next level would not be worth having, and wait for the instance.

/// Smoothed aggregation. `near_null` becomes the next level's.
template <class Scalar, class Space>
std::unique_ptr<Coarsening<Scalar, Space>> coarsen_by_aggregation(Setup<Scalar, Space>& fine,
                                                                  const Scalar* fine_magnitudes,
                                                                  const MultigridOptions& options,
                                                                  NearNullSpace<Scalar, Space>& near_null);

/// A splitting into coarse and fine rows, with extended interpolation and approximate ideal restriction.
template <class Scalar, class Space>
std::unique_ptr<Coarsening<Scalar, Space>> coarsen_classically(Setup<Scalar, Space>& fine,
                                                               const Scalar* fine_magnitudes,
                                                               const MultigridOptions& options);

/// Where the rows of the next level will lie, given the nodes that each rank has found.
inline Partition place_next_level(const Partition& nodes, int unknowns, int last_rows) {
  std::vector<std::int64_t> counts(nodes.ranks().size());
  for (int rank = 0; rank < std::ssize(counts); ++rank) counts[rank] = nodes.local_size(rank);
  return nodes.resized(gathered_nodes(counts, nodes.ranks().rank(), unknowns, last_rows) * unknowns);
}

/// Enqueues what replaces a diagonal entry of which only rounding is left.
template <class Scalar, class Space, class Index, class Offset>
static void mend_diagonal(const ExecutionSpaceOf<Space>& exec, const LocalRows<Scalar, Space, Index, Offset>& level,
                          Scalar* magnitudes) {
  const auto pattern = pattern_of(level.matrix);
  Scalar* const values = level.matrix.values().data();
  const Index below = level.columns.below();
  for_each_index(
      "lacuna::multigrid::mend_diagonal", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t place) {
        const auto row = static_cast<Index>(place);
        const auto noise = 4 * Kokkos::Experimental::epsilon_v<RealOf<Scalar>> * Kokkos::abs(magnitudes[row]);
        if (magnitudes[row] == Scalar(0)) magnitudes[row] = 1;
        Scalar& diagonal = values[pattern.first_from(row, row + below)];
        if (Kokkos::abs(diagonal) <= noise) diagonal = magnitudes[row];
      });
}

/// `magnitudes` is null on the finest level, where the diagonal serves.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar magnitude_of(std::int64_t row, const Scalar* magnitudes,
                                                const Scalar* inverse_diagonal) {
  return magnitudes != nullptr ? magnitudes[row] : Scalar(1) / inverse_diagonal[row];
}

}  // namespace lacuna::detail
