#include "base/message.hpp"
#include "bindings/c/matrix.hpp"
#include "distributed/neighbors.hpp"

#include <lacuna/nodes.hpp>
#include <lacuna/solver.hpp>

struct lacuna_solver : lacuna::c::Handle {
  virtual lacuna::SolveResult solve(const lacuna_array& b, const lacuna_array& x) = 0;
  virtual std::vector<lacuna::SolveResult> solve_several(int count, const lacuna_array& b, const lacuna_array& x) = 0;
  virtual const lacuna::SolverReport& report() const = 0;

  /// What the caller was last given a pointer to.
  std::string config;
  std::string explanation;
};

namespace lacuna::c {
namespace {

/// The tree that the constants stand for.
Config config_of(lacuna_method method, lacuna_preconditioner preconditioner, const lacuna_solver_options& given) {
  require_one_of("method", method,
                 {LACUNA_CONSTANT(LACUNA_CG), LACUNA_CONSTANT(LACUNA_BICGSTAB), LACUNA_CONSTANT(LACUNA_GMRES)});
  require_one_of("preconditioner", preconditioner,
                 {LACUNA_CONSTANT(LACUNA_NO_PRECONDITIONER), LACUNA_CONSTANT(LACUNA_JACOBI),
                  LACUNA_CONSTANT(LACUNA_CHEBYSHEV), LACUNA_CONSTANT(LACUNA_GAUSS_SEIDEL), LACUNA_CONSTANT(LACUNA_ILU),
                  LACUNA_CONSTANT(LACUNA_IC), LACUNA_CONSTANT(LACUNA_MULTIGRID)});
  if (preconditioner == LACUNA_IC && given.fill_level != 0)
    throw ArgumentError("fill_level must be 0 for LACUNA_IC, which has no fill");
#ifndef LACUNA_ENABLE_KOKKOS_KERNELS
  if (preconditioner == LACUNA_ILU && given.fill_level > 0) {
    throw StatusError(LACUNA_ERROR_NOT_BUILT, "a fill_level above 0 needs a build with LACUNA_ENABLE_KOKKOS_KERNELS");
  }
#endif
  const char* const types[] = {"none", "jacobi",   "chebyshev", "gauss_seidel", given.fill_level == 0 ? "ilu0" : "iluk",
                               "ic0",  "multigrid"};
  return Config(KrylovMethod(method - LACUNA_CG))
      .set("restart", SolverOptions().restart)
      .set("preconditioner", types[preconditioner - LACUNA_NO_PRECONDITIONER]);
}

/// Each member that is not 0 is short for a key of the tree, and is ignored by a method that has no such option.
Config with_members(Config tree, const lacuna_solver_options& given) {
  if (given.smoother != 0 && has_option(tree, "preconditioner.smoother")) {
    require_one_of(
        "smoother", given.smoother,
        {LACUNA_CONSTANT(LACUNA_CHEBYSHEV), LACUNA_CONSTANT(LACUNA_JACOBI), LACUNA_CONSTANT(LACUNA_GAUSS_SEIDEL)});
    tree.set("preconditioner.smoother",
             std::array{"jacobi", "chebyshev", "gauss_seidel"}[given.smoother - LACUNA_JACOBI]);
  }
  for (const char* const path : {"preconditioner.order", "preconditioner.smoother.order"}) {
    if (given.order != 0 && has_option(tree, path)) tree.set(path, to_string(order_of(given.order)));
  }
  const std::pair<const char*, double> numbers[] = {{"relative_tolerance", given.relative_tolerance},
                                                    {"absolute_tolerance", given.absolute_tolerance},
                                                    {"max_iterations", given.max_iterations},
                                                    {"restart", given.restart},
                                                    {"preconditioner.sweeps", given.sweeps},
                                                    {"preconditioner.degree", given.degree},
                                                    {"preconditioner.fill_level", given.fill_level},
                                                    {"preconditioner.shift", given.shift},
                                                    {"preconditioner.relative_shift", given.relative_shift},
                                                    {"preconditioner.unknowns_per_node", given.unknowns_per_node}};
  for (const auto& [path, value] : numbers) {
    if (value != 0 && has_option(tree, path)) tree.set(path, value);
  }
  return tree;
}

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

template <class Matrix>
using SolverFor = Solver<typename Matrix::scalar_type, typename Matrix::memory_space>;

template <class Scalar, class Space, class Index, class Offset>
Solver<Scalar, Space> make_solver(const Stored<Csr<Scalar, Space, Index, Offset>>& stored, const Config& tree,
                                  const lacuna_solver_options& given) {
  const auto& A = stored.csr;
  Staging<Scalar, Space> staging;
  // An array holds its vectors one after another.
  const auto columns_of = [&](const char* name, const lacuna_array& vectors) {
    std::int64_t count = vectors.size == 0 ? 0 : std::max<std::int64_t>(1, vectors.size / std::max(1, A.rows()));
    // A rank with no rows cannot say how many vectors there are.
    if (stored.spread)
      count =
          static_cast<std::int64_t>(detail::in_step(stored.spread->row_partition()).max(static_cast<double>(count)));
    if (count == 0 || (vectors.size == 0 && A.rows() == 0))
      return Dense<Scalar, Space>(static_cast<Scalar*>(nullptr), 0, count);
    check_array(name, vectors, type_of<Scalar>, count * A.rows(), "or another multiple of the rows of A");
    return Dense<Scalar, Space>(staging.open(vectors).data(), A.rows(), count);
  };
  SolverInputs<Scalar, Space> inputs{.fixed_values = true};
  inputs.near_null_space = columns_of("near_null_space", given.near_null_space);
  const auto motions = motions_of<Scalar, Space>(given, A.rows(), inputs.near_null_space.count > 0);
  if (motions.extent(1) > 0) inputs.near_null_space = motions;
  if (given.fields.size != 0) {
    check_array("fields", given.fields, LACUNA_INT32, A.rows(), "one for each row of A");
    inputs.fields = Staging<std::int32_t, Space>().open(given.fields);
  }
  if (given.monitor != nullptr) {
    inputs.monitor = [monitor = given.monitor, context = given.monitor_context](const SolveProgress& now) {
      monitor(context, now.iteration, now.relative_residual);
    };
  }
  Solver<Scalar, Space> solver({}, stored.whole(), with_members(tree, given), inputs);
  if (const auto null = columns_of("null_space", given.null_space); null.extent(1) > 0) solver.set_null_space({}, null);
  return solver;
}

template <class Matrix>
class TypedSolver final : public lacuna_solver {
 public:
  TypedSolver(const std::shared_ptr<Stored<Matrix>>& A, const std::function<Config()>& tree,
              const lacuna_solver_options& given)
      : follower_(A, make_solver(*A, tree(), given)) {}

  const SolverReport& report() const override { return follower_.plan().report(); }

  SolveResult solve(const lacuna_array& b, const lacuna_array& x) override {
    follower_.matrix().together([&] {
      follower_.check("b", b);
      follower_.check("x", x);
      require_apart("b", b, "x", x);
    });
    SolveResult result;
    follower_.run(b, x, true, [&](auto& solver, const auto&... arguments) { result = solver.solve(arguments...); });
    return result;
  }

  std::vector<SolveResult> solve_several(int count, const lacuna_array& b, const lacuna_array& x) override {
    using Scalar = typename Matrix::scalar_type;
    const std::int64_t rows = follower_.matrix().csr.rows();
    follower_.matrix().together([&] {
      if (count < 0) throw ArgumentError(detail::message("count is ", count, " but must be at least 0"));
      check_array("b", b, type_of<Scalar>, count * rows, "count times the rows of A");
      check_array("x", x, type_of<Scalar>, count * rows, "count times the rows of A");
      require_apart("b", b, "x", x);
    });
    std::vector<SolveResult> results;
    follower_.run(b, x, true, [&](auto& solver, const auto& exec, const auto& input, const auto& output) {
      using Columns = Dense<Scalar, typename Matrix::memory_space>;
      results = solver.solve(exec, Columns(input.data(), rows, count), Columns(output.data(), rows, count));
    });
    return results;
  }

 private:
  Follower<Matrix, SolverFor<Matrix>> follower_;
};

lacuna_stop_reason constant_of(SolveStatus status) {
  switch (status) {
    case SolveStatus::converged: return LACUNA_STOP_CONVERGED;
    case SolveStatus::iteration_limit: return LACUNA_STOP_ITERATION_LIMIT;
    case SolveStatus::breakdown: return LACUNA_STOP_BREAKDOWN;
    case SolveStatus::not_finite: return LACUNA_STOP_NOT_FINITE;
    case SolveStatus::diverged: return LACUNA_STOP_DIVERGED;
    case SolveStatus::not_symmetric: return LACUNA_STOP_NOT_SYMMETRIC;
    case SolveStatus::inconsistent: return LACUNA_STOP_INCONSISTENT;
    case SolveStatus::too_slow:
    case SolveStatus::stagnated: break;
  }
  return LACUNA_STOP_STAGNATED;
}

/// Writes the results, unless they are null, and then throws for the first that has not converged.
void hand_over(const std::vector<SolveResult>& found, lacuna_solve_result* results, int base) {
  for (std::size_t k = 0; results != nullptr && k < found.size(); ++k) {
    results[k] = {constant_of(found[k].status), found[k].iterations, found[k].residual_norm, found[k].relative_residual,
                  found[k].scaled_residual};
  }
  const auto failed = std::ranges::find_if_not(found, &SolveResult::converged);
  if (failed == found.end()) return;
  const std::string which = found.size() > 1 ? detail::message("vector ", failed - found.begin() + base, ": ") : "";
  throw StatusError(LACUNA_NOT_CONVERGED,
                    detail::message("not converged: ", which, to_string(failed->status), " after ", failed->iterations,
                                    " iterations, at the relative residual ", failed->relative_residual, ", or ",
                                    failed->scaled_residual, " with the rows scaled"));
}

}  // namespace
}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_solver_create(const lacuna_matrix* A, lacuna_method method, lacuna_preconditioner preconditioner,
                                   const lacuna_solver_options* options, lacuna_solver** solver) {
  return guarded(__func__, base_of(A), [&] {
    const auto tree = [&] { return config_of(method, preconditioner, or_defaults(options)); };
    create_for<TypedSolver>(A, required("solver", solver), tree, or_defaults(options));
  });
}

lacuna_status lacuna_solver_create_from_config(const lacuna_matrix* A, const char* config,
                                               const lacuna_solver_options* options, lacuna_solver** solver) {
  return guarded(__func__, base_of(A), [&] {
    create_for<TypedSolver>(
        A, required("solver", solver), [&] { return lacuna::Config(config); }, or_defaults(options));
  });
}

const char* lacuna_solver_config(lacuna_solver* solver) {
  const auto write = [&] { solver->config = solver->report().config.to_json(); };
  return solver != nullptr && guarded(__func__, 0, write) == LACUNA_SUCCESS ? solver->config.c_str() : "";
}

const char* lacuna_solver_explanation(lacuna_solver* solver) {
  const auto write = [&] { solver->explanation = to_string(solver->report()); };
  return solver != nullptr && guarded(__func__, 0, write) == LACUNA_SUCCESS ? solver->explanation.c_str() : "";
}

lacuna_status lacuna_solver_solve(lacuna_solver* solver, lacuna_array b, lacuna_array x, lacuna_solve_result* result) {
  return guarded(__func__, base_of(solver), [&] { hand_over({required("solver", solver).solve(b, x)}, result, 0); });
}

lacuna_status lacuna_solver_solve_several(lacuna_solver* solver, int count, lacuna_array b, lacuna_array x,
                                          lacuna_solve_result* results) {
  return guarded(__func__, base_of(solver),
                 [&] { hand_over(required("solver", solver).solve_several(count, b, x), results, base_of(solver)); });
}

void lacuna_solver_destroy(lacuna_solver* solver) { destroy(solver); }
