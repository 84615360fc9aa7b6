// Parts of a distributed matrix, as <lacuna/extract.hpp> gives those of a Csr.
#pragma once

#include <lacuna/distributed/matrix.hpp>

#include <type_traits>

namespace lacuna::distributed {

/// This rank's part. Throws ShapeError unless A's columns are spread as its rows are.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Vector<Scalar, Space> diagonal(const ExecutionSpaceOf<Space>& exec,
                                             const Matrix<Scalar, Space, Index, Offset>& A);

/// Each rank lists some of its own rows and of its own columns, by their global indices, and owns them in the result.
/// Throws ArgumentError for an index that is another rank's or is listed twice.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Matrix<Scalar, Space, Index, Offset> submatrix(
    const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
    const std::type_identity_t<InputVector<std::int64_t, Space>>& rows,
    const std::type_identity_t<InputVector<std::int64_t, Space>>& columns);

}  // namespace lacuna::distributed
