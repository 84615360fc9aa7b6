// What a lacuna_solver_options stands for: keys of a tree, and the inputs of a Solver.
#pragma once

#include "bindings/c/matrix.hpp"
#include "distributed/neighbors.hpp"

#include <lacuna/nodes.hpp>
#include <lacuna/solver.hpp>

namespace lacuna::c {

/// The tree that the constants stand for.
Config config_of(lacuna_method method, lacuna_preconditioner preconditioner, const lacuna_solver_options& given);

/// Each member that is not 0 is short for a key of the tree, and is ignored by a method that has no such option.
Config with_members(Config tree, const lacuna_solver_options& given);

/// None without coordinates.
template <class Scalar, class Space>
Dense<Scalar, Space> motions_of(const lacuna_solver_options& given, std::int64_t rows, bool has_near_null_space) {
  if (given.dimensions == 0 && given.coordinates.size == 0) return {};
  if (has_near_null_space) throw ArgumentError("coordinates and near_null_space exclude each other");
  if ((given.dimensions != 2 && given.dimensions != 3) || rows % given.dimensions != 0)
    throw ArgumentError(detail::message("dimensions is ", given.dimensions, " but must be 2 or 3, and divide the ",
                                        rows, " rows of A"));
  using Real = RealOf<Scalar>;
  if (rows > 0) check_array("coordinates", given.coordinates, type_of<Real>, rows, "one for each row of A");
  const auto points = rows > 0 ? Staging<Real, Space>().open(given.coordinates) : Vector<Real, Space>();
  return rigid_motions<Scalar>(
      ExecutionSpaceOf<Space>(),
      Kokkos::View<Real**, Kokkos::LayoutRight, Space>(points.data(), rows / given.dimensions, given.dimensions));
}

/// Holds the arrays of the options in the space of the matrix, while a solver or a preconditioner is built.
template <class Matrix>
class StagedInputs {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;

 public:
  SolverInputs<Scalar, Space> inputs;

  StagedInputs(const Stored<Matrix>& A, const lacuna_solver_options& given)
      : inputs{.fixed_values = !A.is_wrapped}, A_(A) {
    inputs.near_null_space = columns_of("near_null_space", given.near_null_space);
    motions_ = motions_of<Scalar, Space>(given, A.csr.rows(), inputs.near_null_space.count > 0);
    if (motions_.extent(1) > 0) inputs.near_null_space = motions_;
    if (given.fields.size != 0) {
      check_array("fields", given.fields, LACUNA_INT32, A.csr.rows(), "one for each row of A");
      inputs.fields = Staging<std::int32_t, Space>().open(given.fields);
    }
    if (given.monitor != nullptr) {
      inputs.monitor = [monitor = given.monitor, context = given.monitor_context](const SolveProgress& now) {
        monitor(context, now.iteration, now.relative_residual);
      };
    }
  }

  /// An array holds its vectors one after another. The result is valid until the next call.
  Dense<Scalar, Space> columns_of(const char* name, const lacuna_array& vectors) {
    const std::int32_t rows = A_.csr.rows();
    std::int64_t count = vectors.size == 0 ? 0 : std::max<std::int64_t>(1, vectors.size / std::max(1, rows));
    // A rank with no rows cannot say how many vectors there are.
    if (A_.spread)
      count = static_cast<std::int64_t>(detail::in_step(A_.spread->row_partition()).max(static_cast<double>(count)));
    if (count == 0 || (vectors.size == 0 && rows == 0))
      return Dense<Scalar, Space>(static_cast<Scalar*>(nullptr), 0, count);
    check_array(name, vectors, type_of<Scalar>, count * rows, "or another multiple of the rows of A");
    return Dense<Scalar, Space>(staging_.open(vectors).data(), rows, count);
  }

 private:
  const Stored<Matrix>& A_;
  Staging<Scalar, Space> staging_;
  Dense<Scalar, Space> motions_;
};

}  // namespace lacuna::c
