#include "bindings/petsc/settings.hpp"

#include "base/message.hpp"
#include "bindings/petsc/vectors.hpp"
#include "distributed/mpi/messages.hpp"

#include <lacuna/nodes.hpp>

namespace lacuna::petsc {

void Settings::read_tree(const distributed::Communicator& comm, const std::string& path) {
  const std::string text = comm.together([&] { return comm.rank() == 0 ? Config::read(path).to_json() : ""; });
  tree = detail::broadcast_text(comm.get(), 0, text);
}

Config Settings::with_block_size(Config solver, Mat A) {
  PetscInt size = 1;
  check(MatGetBlockSize(A, &size));
  std::string path = "preconditioner";
  while (has_option(solver, path + ".preconditioner")) path += ".preconditioner";
  path += ".unknowns_per_node";
  if (size > 1 && solver.type() != "direct" && has_option(solver, path) && !solver.get(path)) solver.set(path, size);
  return solver;
}

Dense<Scalar, Space> Settings::near_null_space(const distributed::Communicator& comm, Mat A) const {
  PetscInt rows = 0;
  PetscInt block_size = 1;
  MatNullSpace given = nullptr;
  check(MatGetLocalSize(A, &rows, nullptr));
  check(MatGetBlockSize(A, &block_size));
  check(MatGetNearNullSpace(A, &given));
  if (given != nullptr) return comm.together([&] { return vectors_of(given, rows); });
  if (dimensions < 2) return {};

  const std::int64_t points = std::ssize(coordinates) / dimensions;
  const std::int64_t own = points > 0 ? rows / points : 0;
  const int unknowns = static_cast<int>(block_size > 1 ? block_size : comm.max(static_cast<double>(own)));
  // Other unknowns are no displacements, with or without rotations.
  if (unknowns != dimensions && unknowns != 3 * (dimensions - 1)) return {};
  return comm.together([&] {
    const std::int64_t nodes = rows / unknowns;
    if (nodes * unknowns != rows || (points != nodes && points != rows)) {
      throw ShapeError(detail::message("PCSetCoordinates was given ", points, " points, but this rank has ", rows,
                                       " rows in nodes of ", unknowns));
    }
    c::Staging<PetscReal, Space> staging;
    const auto all =
        staging.open(lacuna_host_array(c::type_of<PetscReal>, coordinates.data(), std::ssize(coordinates)));
    const std::int64_t between_nodes = std::int64_t{dimensions} * (points == nodes ? 1 : unknowns);
    return rigid_motions<Scalar>(
        Exec(), detail::AnyVectors<const PetscReal, Space>(all.data(), nodes, dimensions, between_nodes, 1).view(),
        unknowns);
  });
}

}  // namespace lacuna::petsc
