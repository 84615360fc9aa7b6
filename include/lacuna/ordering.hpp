// Orders of the rows and columns of a square matrix, for `permute`.
#pragma once

#include <lacuna/csr.hpp>

namespace lacuna {

/// The reverse Cuthill-McKee order of the pattern of A + A^T, which brings the entries near the diagonal. Element i is
/// the row that comes in place i, so `permute(exec, A, order, order)` applies it. It depends on the pattern alone.
/// Runs on `exec` and waits for it. Throws as `add` does, and ShapeError unless A is square.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Vector<Index, Space> reverse_cuthill_mckee(const ExecutionSpaceOf<Space>& exec,
                                                         const Csr<Scalar, Space, Index, Offset>& A);

}  // namespace lacuna
