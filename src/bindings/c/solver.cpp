#include "bindings/c/solver_options.hpp"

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

template <class Matrix>
using SolverFor = Solver<typename Matrix::scalar_type, typename Matrix::memory_space>;

template <class Scalar, class Space>
Operator<Scalar, Space> product_of(const lacuna_operator& A) {
  if (A.apply == nullptr) throw ArgumentError("the operator's function apply is null");
  if (A.type != type_of<Scalar>) {
    throw ArgumentError(
        detail::message("the operator has the type ", name_of_type(A.type), ", but P ", name_of_type(type_of<Scalar>)));
  }
  require_space("the operator's space", A.space);
  if (!lies_in<Space>(A.space)) throw ArgumentError("the operator and P lie in different spaces");
  return {A.rows, A.rows, [A](const ExecutionSpaceOf<Space>& exec, const auto& x, const auto& y) {
            exec.fence("lacuna::c::operator");
            const int status = A.apply(A.context, {const_cast<Scalar*>(x.data()), A.rows, A.type, A.space},
                                       {y.data(), A.rows, A.type, A.space});
            if (status != 0) throw Error(detail::message("the operator's function apply has returned ", status));
          }};
}

template <class Matrix>
SolverFor<Matrix> make_solver(const Stored<Matrix>& A, const Config& tree, const lacuna_solver_options& given,
                              const lacuna_operator* matrix_free) {
  StagedInputs<Matrix> staged(A, given);
  if (matrix_free != nullptr)
    staged.inputs.product = product_of<typename Matrix::scalar_type, typename Matrix::memory_space>(*matrix_free);
  SolverFor<Matrix> solver({}, A.whole(), with_members(tree, given), staged.inputs);
  if (const auto null = staged.columns_of("null_space", given.null_space); null.extent(1) > 0)
    solver.set_null_space({}, null);
  return solver;
}

/// Stands in for a P that is not given.
AnyStored without_entries(const lacuna_operator& A) {
  detail::require_dimensions("the operator", A.rows, A.rows);
  const std::vector<std::int32_t> zeros(A.rows + 1);
  return check_and_store({A.rows, A.rows, 0, lacuna_host_array(LACUNA_INT32, zeros.data(), A.rows + 1),
                          lacuna_host_array(LACUNA_INT32, nullptr, 0), lacuna_host_array(A.type, nullptr, 0), A.space},
                         LACUNA_INT32, Storage::copy);
}

Config without_preconditioner(Config tree) {
  const auto is_open = [](const Config& part) { return part.type() == "automatic" || part.type() == "auto"; };
  if (const Config child = tree.get("preconditioner").value_or(""); !is_open(child) && child.type() != "none")
    throw ArgumentError("P is null, so there is no matrix to build the preconditioner " + child.type() + " from");
  if (is_open(tree)) tree.set("type", "gmres");
  return tree.set("preconditioner", "none");
}

template <class Matrix>
class TypedSolver final : public lacuna_solver {
 public:
  TypedSolver(const std::shared_ptr<Stored<Matrix>>& A, const std::function<Config()>& tree,
              const lacuna_solver_options& given, const lacuna_operator* matrix_free = nullptr)
      : follower_(A, make_solver(*A, tree(), given, matrix_free)) {}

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

lacuna_status lacuna_solver_create_matrix_free(const lacuna_operator* A, const lacuna_matrix* P, const char* config,
                                               const lacuna_solver_options* options, lacuna_solver** solver) {
  return guarded(__func__, base_of(P), [&] {
    const lacuna_operator& product = required("A", A);
    std::optional<lacuna_matrix> empty;
    if (P == nullptr) empty.emplace(without_entries(product), 0, product.space);
    const auto tree = [&] { return empty ? without_preconditioner(config) : lacuna::Config(config); };
    create_for<TypedSolver>(empty ? &*empty : P, required("solver", solver), tree, or_defaults(options), &product);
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
