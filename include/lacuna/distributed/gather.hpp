// A whole matrix or vector in the host memory of rank 0, for checking a small case.
#pragma once

#include <lacuna/distributed/matrix.hpp>

namespace lacuna::detail {
template <class Scalar, class Space>
Vector<Scalar, Kokkos::HostSpace> gather_parts(const ExecutionSpaceOf<Space>& exec,
                                               const distributed::Partition& elements,
                                               const InputVector<Scalar, Space>& x);
}

namespace lacuna::distributed {

/// The other ranks get the 0 x 0 matrix. Waits for `exec`. Throws OverflowError if the whole does not fit `Index` and
/// `Offset`, and MemoryError.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Kokkos::HostSpace, Index, Offset> gather(const ExecutionSpaceOf<Space>& exec,
                                                                   const Matrix<Scalar, Space, Index, Offset>& A);

/// The other ranks get an empty vector. Waits for `exec`. Throws ShapeError and MemoryError.
template <class Exec, class View>
[[nodiscard]] auto gather(const Exec& exec, const Partition& elements, const View& x) {
  return detail::gather_parts<detail::ElementOf<View>, MemorySpaceOf<Exec>>(exec, elements, x);
}

}  // namespace lacuna::distributed
