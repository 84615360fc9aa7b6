// Which connections of a matrix count for coarsening.
#pragma once

#include "distributed/local_rows.hpp"

#include <cstdint>

namespace lacuna::detail {

/// A byte for each entry of a pattern: 0 on the diagonal and for a weak connection, else greater the stronger it is.
template <class Index, class Offset>
struct StrongGraph {
  Pattern<Index, Offset> pattern;
  const std::uint8_t* strengths;
  Index below;  ///< Row i is the node with the local number i + below.
};

// All ranks make each call, which waits for `exec`. A must have every diagonal entry.

/// With the coupling c(i, j) = |a(i, j)| / sqrt|a(i, i) a(j, j)|, a connection is strong if that reaches `threshold`
/// times the greatest in row i or in row j. So the graph is symmetric if A is, and one threshold suits every stencil
/// and every level. A row that its diagonal rules, as at a Dirichlet boundary, is left to the smoother and has none.
template <class Scalar, class Space, class Index, class Offset>
Vector<std::uint8_t, Space> find_strengths(const ExecutionSpaceOf<Space>& exec,
                                           const LocalRows<Scalar, Space, Index, Offset>& A, double threshold);

/// The sums of the couplings between nodes of `unknowns` rows each.
template <class Scalar, class Space, class Index, class Offset>
LocalRows<Scalar, Space, Index, Offset> couple_nodes(const ExecutionSpaceOf<Space>& exec,
                                                     const LocalRows<Scalar, Space, Index, Offset>& A, int unknowns);

}  // namespace lacuna::detail
