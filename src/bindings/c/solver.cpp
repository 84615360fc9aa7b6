#include "base/message.hpp"
#include "bindings/c/matrix.hpp"

#include <lacuna/chebyshev.hpp>
#include <lacuna/gauss_seidel.hpp>
#include <lacuna/iluk.hpp>
#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/krylov.hpp>
#include <lacuna/multigrid.hpp>
#include <lacuna/spmv_plan.hpp>

struct lacuna_solver : lacuna::c::Handle {
  virtual lacuna::SolveResult solve(const lacuna_array& b, const lacuna_array& x) = 0;
};

namespace lacuna::c {
namespace {

KrylovMethod method_of(lacuna_method method) {
  require_one_of("method", method,
                 {LACUNA_CONSTANT(LACUNA_CG), LACUNA_CONSTANT(LACUNA_BICGSTAB), LACUNA_CONSTANT(LACUNA_GMRES)});
  if (method == LACUNA_CG) return KrylovMethod::cg;
  return method == LACUNA_BICGSTAB ? KrylovMethod::bicgstab : KrylovMethod::gmres;
}

SolverOptions solver_options(const lacuna_solver_options& given) {
  SolverOptions options;
  if (given.relative_tolerance != 0) options.relative_tolerance = given.relative_tolerance;
  options.absolute_tolerance = given.absolute_tolerance;
  options.max_iterations = or_default(given.max_iterations, options.max_iterations);
  options.restart = or_default(given.restart, options.restart);
  if (given.monitor != nullptr) {
    options.monitor = [monitor = given.monitor, context = given.monitor_context](const SolveProgress& now) {
      monitor(context, now.iteration, now.relative_residual);
    };
  }
  return options;
}

MultigridOptions multigrid_options(const lacuna_solver_options& given) {
  require_one_of(
      "smoother", or_default(given.smoother, LACUNA_CHEBYSHEV),
      {LACUNA_CONSTANT(LACUNA_CHEBYSHEV), LACUNA_CONSTANT(LACUNA_JACOBI), LACUNA_CONSTANT(LACUNA_GAUSS_SEIDEL)});
  MultigridOptions options{.fixed_values = true};
  if (given.smoother == LACUNA_JACOBI) options.smoother = Smoother::jacobi;
  if (given.smoother == LACUNA_GAUSS_SEIDEL) {
    const bool natural = order_of(given.order) == Order::natural;
    options.smoother = natural ? Smoother::gauss_seidel : Smoother::multicolor_gauss_seidel;
  }
  if (given.sweeps != 0) options.sweeps = given.sweeps;
  options.unknowns_per_node = or_default(given.unknowns_per_node, options.unknowns_per_node);
  return options;
}

/// Returns `use(columns)`, for an array that holds vectors one after another.
template <class Matrix, class Use>
auto with_columns(const char* name, const lacuna_array& vectors, const Matrix& A, const Use& use) {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;
  const std::int64_t count = std::max<std::int64_t>(1, vectors.size / std::max(1, A.rows()));
  check_array(name, vectors, type_of<Scalar>, count * A.rows(), "or another multiple of the rows of A");
  Staging<Scalar, Space> staging;
  return use(Dense<Scalar, Space>(staging.open(vectors).data(), A.rows(), count));
}

template <class Matrix>
PlanFor<Multigrid, Matrix> make_multigrid(const Matrix& A, const lacuna_solver_options& given) {
  const typename Matrix::execution_space exec;
  if (given.near_null_space.size == 0) return {exec, A, multigrid_options(given)};
  return with_columns("near_null_space", given.near_null_space, A, [&](const auto& columns) {
    return PlanFor<Multigrid, Matrix>(exec, A, columns, multigrid_options(given));
  });
}

template <class Matrix>
using OperatorFor = Operator<typename Matrix::scalar_type, typename Matrix::memory_space>;
template <class Matrix>
using SolverFor = KrylovSolver<typename Matrix::scalar_type, typename Matrix::memory_space>;

template <class Matrix>
OperatorFor<Matrix> make_ilu(const Matrix& A, const lacuna_solver_options& given) {
  const typename Matrix::execution_space exec;
  if (given.fill_level < 0)
    throw ArgumentError(detail::message("fill_level is ", given.fill_level, " but must be at least 0"));
  if (given.fill_level == 0) return Ilu0(exec, A, IncompleteOptions{given.shift, given.relative_shift});
#ifdef LACUNA_ENABLE_KOKKOS_KERNELS
  return Iluk(exec, A, IlukOptions{given.fill_level, given.shift, given.relative_shift});
#else
  throw StatusError(LACUNA_ERROR_NOT_BUILT, "a fill_level above 0 needs a build with LACUNA_ENABLE_KOKKOS_KERNELS");
#endif
}

template <class Matrix>
OperatorFor<Matrix> make_one_level(const Matrix& A, lacuna_preconditioner kind, const lacuna_solver_options& given) {
  const typename Matrix::execution_space exec;
  switch (kind) {
    case LACUNA_JACOBI: return Jacobi(exec, A);
    case LACUNA_CHEBYSHEV:
      return Chebyshev(
          exec, A,
          ChebyshevOptions{.degree = or_default(given.degree, ChebyshevOptions().degree), .fixed_values = true});
    case LACUNA_GAUSS_SEIDEL:
      return GaussSeidel(
          exec, A,
          GaussSeidelOptions{
              .order = order_of(given.order), .sweeps = or_default(given.sweeps, 1), .fixed_values = true});
    case LACUNA_ILU: return make_ilu(A, given);
    case LACUNA_IC:
      if (given.fill_level != 0) throw ArgumentError("fill_level must be 0 for LACUNA_IC, which has no fill");
      return Ic0(exec, A, IncompleteOptions{given.shift, given.relative_shift});
    default: return {};
  }
}

template <class Matrix>
SolverFor<Matrix> assemble_solver(const Matrix& A, KrylovMethod method, lacuna_preconditioner kind,
                                  const lacuna_solver_options& given) {
  const typename Matrix::execution_space exec;
  if (kind != LACUNA_MULTIGRID)
    return {exec, method, SpmvPlan(exec, A, {.fixed_values = true}), make_one_level(A, kind, given),
            solver_options(given)};
  auto multigrid = make_multigrid(A, given);
  const auto product = multigrid.matrix_operator();
  return {exec, method, product, std::move(multigrid), solver_options(given)};
}

template <class Matrix>
SolverFor<Matrix> make_solver(const Matrix& A, KrylovMethod method, lacuna_preconditioner kind,
                              const lacuna_solver_options& given) {
  auto solver = assemble_solver(A, method, kind, given);
  if (given.null_space.size != 0) {
    with_columns("null_space", given.null_space, A, [&](const auto& columns) { solver.set_null_space({}, columns); });
  }
  return solver;
}

template <class Matrix>
class TypedSolver final : public lacuna_solver {
 public:
  TypedSolver(const std::shared_ptr<Stored<Matrix>>& A, KrylovMethod method, lacuna_preconditioner kind,
              const lacuna_solver_options& given)
      : follower_(A, make_solver(A->csr, method, kind, given)) {}

  SolveResult solve(const lacuna_array& b, const lacuna_array& x) override {
    follower_.check("b", b);
    follower_.check("x", x);
    require_apart("b", b, "x", x);
    SolveResult result;
    follower_.run(b, x, true, [&](auto& solver, const auto&... arguments) { result = solver.solve(arguments...); });
    return result;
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
    case SolveStatus::stagnated: break;
  }
  return LACUNA_STOP_STAGNATED;
}

}  // namespace
}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_solver_create(const lacuna_matrix* A, lacuna_method method, lacuna_preconditioner preconditioner,
                                   const lacuna_solver_options* options, lacuna_solver** solver) {
  return guarded(__func__, base_of(A), [&] {
    const lacuna::KrylovMethod chosen = method_of(method);
    require_one_of("preconditioner", preconditioner,
                   {LACUNA_CONSTANT(LACUNA_NO_PRECONDITIONER), LACUNA_CONSTANT(LACUNA_JACOBI),
                    LACUNA_CONSTANT(LACUNA_CHEBYSHEV), LACUNA_CONSTANT(LACUNA_GAUSS_SEIDEL),
                    LACUNA_CONSTANT(LACUNA_ILU), LACUNA_CONSTANT(LACUNA_IC), LACUNA_CONSTANT(LACUNA_MULTIGRID)});
    create_for<TypedSolver>(A, required("solver", solver), chosen, preconditioner, or_defaults(options));
  });
}

lacuna_status lacuna_solver_solve(lacuna_solver* solver, lacuna_array b, lacuna_array x, lacuna_solve_result* result) {
  return guarded(__func__, base_of(solver), [&] {
    const lacuna::SolveResult found = required("solver", solver).solve(b, x);
    if (result != nullptr)
      *result = {constant_of(found.status), found.iterations, found.residual_norm, found.relative_residual,
                 found.scaled_residual};
    if (found.converged()) return;
    throw StatusError(LACUNA_NOT_CONVERGED,
                      lacuna::detail::message("not converged: ", to_string(found.status), " after ", found.iterations,
                                              " iterations, at the relative residual ", found.relative_residual,
                                              ", or ", found.scaled_residual, " with the rows scaled"));
  });
}

void lacuna_solver_destroy(lacuna_solver* solver) { destroy(solver); }
