// Any local preconditioner, applied by each rank to its own rows and columns.
#pragma once

#include <lacuna/distributed/matrix.hpp>
#include <lacuna/error.hpp>

namespace lacuna::distributed {

/// `Local(exec, A.local_block(), arguments...)`, for Jacobi, Chebyshev, GaussSeidel, Ilu0, Ic0, Iluk, Multigrid or a
/// class like them. Applying it takes no communication; with any but Jacobi, the iterations grow with the ranks.
/// Throws on all ranks what that throws on one, with `row()` global, and ShapeError unless A's columns are spread as
/// its rows are.
template <template <class, class, class, class> class Local, class Scalar, class Space, class Index, class Offset,
          class... Arguments>
[[nodiscard]] Local<Scalar, Space, Index, Offset> block_jacobi(const ExecutionSpaceOf<Space>& exec,
                                                               const Matrix<Scalar, Space, Index, Offset>& A,
                                                               const Arguments&... arguments) {
  if (A.row_partition() != A.column_partition()) {
    throw ShapeError("block_jacobi: the matrix must be square, with its columns spread as its rows are");
  }
  const auto build = [&] { return Local<Scalar, Space, Index, Offset>(exec, A.local_block(), arguments...); };
  return A.communicator().together(build, {}, A.row_partition().first());
}

}  // namespace lacuna::distributed
