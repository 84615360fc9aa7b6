// The tentative prolongator T, whose columns are the pieces that the aggregates cut from the near-null vectors.
#pragma once

#include "solve/multigrid/aggregates.hpp"

namespace lacuna::detail {

/// The vectors that a level must pass on to the next.
template <class Scalar, class Space>
struct NearNullSpace {
  int unknowns_per_node = 1;
  /// If there are none, each unknown of a node has the vector that is 1 in it and 0 in the others.
  Dense<Scalar, Space> vectors = {};

  /// With one unknown a node, it may stand in for the vector of ones. It is on the columns of the level's matrix, of
  /// which that of the rank's first row is `profile_below`.
  Vector<Scalar, Space> profile = {};
  int profile_below = 0;
  /// Whether each level finds such a vector by relaxation, since ones did not suit the finest.
  bool is_relaxed = false;
  std::optional<Vector<Scalar, Space>> guess = {};  ///< Where the relaxation starts, for the rank's rows.
  bool is_finest = true;
  bool has_opposed = true;  ///< As for `find_strengths`.

  int count() const { return vectors.extent(1) > 0 ? vectors.extent_int(1) : unknowns_per_node; }
  /// The entries of a row of T.
  int piece_length() const { return std::max(vectors.extent_int(1), 1); }
  bool is_scalar() const { return vectors.extent(1) == 0 && unknowns_per_node == 1; }
};

/// T times the coarse vectors gives the fine ones, in every row that has an aggregate.
template <class Scalar, class Space, class Index, class Offset>
struct Tentative {
  LocalRows<Scalar, Space, Index, Offset> rows;
  NearNullSpace<Scalar, Space> coarse;

  /// `coarse_rows` says where the next level will lie. All ranks make this call, which waits for `exec`.
  static Tentative of(const ExecutionSpaceOf<Space>& exec, const Partition& fine_rows, const Partition& coarse_rows,
                      const Aggregates<Space>& aggregates, const NearNullSpace<Scalar, Space>& fine);
};

}  // namespace lacuna::detail
