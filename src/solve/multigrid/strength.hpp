// Which connections of a matrix count for coarsening.
#pragma once

#include "distributed/local_rows.hpp"

#include <cstdint>

namespace lacuna::detail {

/// The strength of a connection that is too weak to aggregate along, but strong enough to smooth the prolongator.
inline constexpr std::uint8_t middling_strength = 1;

/// A byte for each entry of a pattern: 0 on the diagonal and for a weak connection, else greater the stronger it is.
template <class Index, class Offset>
struct StrongGraph {
  Pattern<Index, Offset> pattern;
  const std::uint8_t* strengths;
  Index below;  ///< Row i is the node with the local number i + below.

  KOKKOS_FORCEINLINE_FUNCTION bool is_strong(std::int64_t k) const { return strengths[k] > middling_strength; }
};

// All ranks make each call, which waits for `exec`. A must have every diagonal entry.

/// For a scalar problem with one near-null vector u, which has an element for each column, or is null for ones. A
/// coupling is -conj(u(i)) a(i, j) u(j) for a positive diagonal, so it is the same for S A S and S^-1 u. The graph is
/// symmetric if A is. A row that its diagonal rules, as at a Dirichlet boundary, is left to the smoother and has none.
///
/// Couplings of the other sign raise the threshold if `has_opposed`. That becomes false if next to no row has any,
/// since those that arise on coarser levels then tell nothing of the elements, and count by their magnitudes.
template <class Scalar, class Space, class Index, class Offset>
Vector<std::uint8_t, Space> find_strengths(const ExecutionSpaceOf<Space>& exec,
                                           const LocalRows<Scalar, Space, Index, Offset>& A, double threshold,
                                           const Scalar* near_null, bool& has_opposed);

/// For a system, where signs say nothing. With the coupling |a(i, j)| / sqrt|a(i, i) a(j, j)|, a connection is strong
/// if that reaches `threshold` times the greatest in row i or in row j.
template <class Scalar, class Space, class Index, class Offset>
Vector<std::uint8_t, Space> find_strengths_by_magnitude(const ExecutionSpaceOf<Space>& exec,
                                                        const LocalRows<Scalar, Space, Index, Offset>& A,
                                                        double threshold);

/// The sums of the couplings between nodes of `unknowns` rows each.
template <class Scalar, class Space, class Index, class Offset>
LocalRows<Scalar, Space, Index, Offset> couple_nodes(const ExecutionSpaceOf<Space>& exec,
                                                     const LocalRows<Scalar, Space, Index, Offset>& A, int unknowns);

}  // namespace lacuna::detail
