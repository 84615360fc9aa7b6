// The nodes of a mesh, for systems with several unknowns at each, as in elasticity.
#pragma once

#include <lacuna/detail/any_matrix.hpp>
#include <lacuna/detail/arguments.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space>
int find_unknowns_per_node(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A);

template <class Scalar, class Space>
Dense<Scalar, Space> make_rigid_motions(const ExecutionSpaceOf<Space>& exec,
                                        const AnyVectors<const RealOf<Scalar>, Space>& coordinates, int unknowns);

}  // namespace detail

/// The greatest number, up to 8, of consecutive rows that have entries in the same such groups of columns, or 1, also
/// if the sums of the rows show them to be one field. It judges by a sample of the rows, as multigrid does. A is a
/// square Csr or distributed::Matrix. Waits for `exec`, and throws as `validate` does.
template <template <class, class, class, class> class Matrix, class Scalar, class Space, class Index, class Offset>
[[nodiscard]] int unknowns_per_node(const ExecutionSpaceOf<Space>& exec,
                                    const Matrix<Scalar, Space, Index, Offset>& A) {
  return detail::find_unknowns_per_node<Scalar, Space>(exec, A);
}

/// The translations and rotations of a body, as the columns of a near-null space. `coordinates` is a rank-2 View with a
/// row for each node, and 2 or 3 columns. A node's unknowns are consecutive: its displacements, and if `unknowns` is 3
/// in the plane or 6 in space, then its rotations. With 0 it has displacements alone. `Scalar` is that of the matrix,
/// unless that is the coordinates' own. Waits for `exec`. Throws ShapeError for other sizes.
template <class Scalar = void, class Exec, class Coordinates>
[[nodiscard]] auto rigid_motions(const Exec& exec, const Coordinates& coordinates, int unknowns = 0) {
  using Element = std::conditional_t<std::is_void_v<Scalar>, detail::ElementOf<Coordinates>, Scalar>;
  return detail::make_rigid_motions<Element, MemorySpaceOf<Exec>>(exec, coordinates, unknowns);
}

}  // namespace lacuna
