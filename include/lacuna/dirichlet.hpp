// Dirichlet conditions in an assembled system.
#pragma once

#include <lacuna/csr.hpp>

#include <type_traits>

namespace lacuna {

/// Changes A and b in place such that the solution has, in each of the `fixed` unknowns, the value that x has there.
/// Their rows and columns become zeros but for the diagonal, and what the columns contributed moves to b. So a
/// symmetric A stays symmetric, and keeps its pattern and the size of its diagonal, on which a zero becomes 1.
///
/// An unknown may be listed twice, and a negative one is skipped. The other elements of x are not read. Waits for
/// `exec`. Throws, changing nothing, as `validate` does; ShapeError unless A is square, the vectors suit it and b is
/// apart from x and A; StructureError for an unknown beyond the last; and PivotError for one with no diagonal entry.
template <class Scalar, class Space, class Index, class Offset>
void impose_dirichlet(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                      const std::type_identity_t<InputVector<Index, Space>>& fixed,
                      const std::type_identity_t<InputVector<Scalar, Space>>& x,
                      const std::type_identity_t<OutputVector<Scalar, Space>>& b);

}  // namespace lacuna
