// Parts of a matrix, as copies. Each function runs on `exec` and waits for it, and throws as `validate` does.
#pragma once

#include <lacuna/csr.hpp>

#include <type_traits>

namespace lacuna {

/// With a zero where A has no entry. Also throws ShapeError unless A is square.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Vector<Scalar, Space> diagonal(const ExecutionSpaceOf<Space>& exec,
                                             const Csr<Scalar, Space, Index, Offset>& A);

/// C(i, j) = A(rows[i], columns[j]). The lists may have any order. Also throws ArgumentError for an index that is out
/// of range or listed twice.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> submatrix(
    const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
    const std::type_identity_t<InputVector<Index, Space>>& rows,
    const std::type_identity_t<InputVector<Index, Space>>& columns);

}  // namespace lacuna
