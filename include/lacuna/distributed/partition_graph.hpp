// A better numbering for a matrix whose rows refer mostly to other ranks' columns.
#pragma once

#include <lacuna/distributed/matrix.hpp>

#include <optional>

namespace lacuna::distributed {

/// A permutation matrix P from METIS. `galerkin(exec, A, P)` is A in the new numbering, a transposed product with P
/// takes a vector there, and a plain one brings it back. Groups of `granule` consecutive rows stay together.
///
/// There is none, which leaves A as it is, unless the build has METIS; A's columns are spread as its rows are; the
/// ranks have 1,000 groups each on average; a fifth of the entries are ghosts, and METIS at least halves those; A has
/// at most 10^8 entries; and rank 0 can hold the whole of it, as it must for a while. Waits for `exec`. Throws
/// ArgumentError unless `granule` is positive and the same on all ranks.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] std::optional<Matrix<Scalar, Space, Index, Offset>> partition_graph(
    const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A, int granule = 1);

}  // namespace lacuna::distributed
