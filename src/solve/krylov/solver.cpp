#include "base/enumerations.hpp"
#include "base/options.hpp"
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "solve/columns.hpp"
#include "solve/krylov/cycle.hpp"
#include "solve/krylov/model.hpp"
#include "solve/krylov/solve.hpp"

namespace lacuna {
namespace detail {

const char* solver_name(KrylovMethod method) {
  require_known("KrylovSolver", "method", method, KrylovMethod::minres);
  return std::array{"Cg", "Bicgstab", "Gmres", "Minres"}[static_cast<int>(method)];
}

/// What processes must have in common to make the same reductions.
static std::string settings_of(KrylovMethod method, SolverOptions options) {
  return write_options(std::string(to_string(method)), options.declared()).to_json();
}

static WorkspaceSize workspace_of(KrylovMethod method, const SolverOptions& options, bool preconditioned) {
  switch (method) {
    case KrylovMethod::cg: return options.single_reduction ? merged_cg_workspace() : cg_workspace();
    case KrylovMethod::bicgstab: return bicgstab_workspace(preconditioned);
    case KrylovMethod::minres: return minres_workspace();
    case KrylovMethod::gmres: break;
  }
  return gmres_workspace(preconditioned, options.restart);
}

template <class Scalar, class Space>
static std::vector<Workspace<Scalar, Space>> allocate_workspaces(const ExecutionSpaceOf<Space>& exec,
                                                                 const KrylovModel<Scalar, Space>& solver,
                                                                 std::int64_t length, std::int64_t count) {
  WorkspaceSize size = workspace_of(solver.method, solver.options, bool(solver.M));
  size.vectors += Workspace<Scalar, Space>::own_vectors;
  // An odd number of cache lines apart, so that vectors of a round length do not fall on the same sets of a cache.
  const std::int64_t pitch = (divide_up(length, 32) | 1) * 32;
  const double elements = static_cast<double>(size.vectors) * static_cast<double>(pitch);
  require_memory(
      exec,
      MemoryRequest{solver_name(solver.method),
                    message("a workspace of ", size.vectors, " vectors",
                            count > 1 ? message(" for each of ", count, " right-hand sides that go together") : ""),
                    (elements + static_cast<double>(size.scalars)) * count * sizeof(Scalar)});
  const std::int64_t each = size.vectors * pitch;
  const auto vectors = allocate<Scalar>(exec, "lacuna::krylov::vectors", count * each);
  const Passes passes(exec, length);
  for (std::int64_t k = 0; k < count * size.vectors; ++k) clear_vector(passes, vectors.data() + k * pitch);
  std::vector<Workspace<Scalar, Space>> all;
  for (std::int64_t k = 0; k < count; ++k) {
    all.push_back({length,
                   pitch,
                   Kokkos::subview(vectors, std::pair(k * each, (k + 1) * each)),
                   allocate<Scalar>(exec, "lacuna::krylov::scalars", size.scalars),
                   allocate<Scalar>(exec, "lacuna::krylov::sums", Workspace<Scalar, Space>::most_sums),
                   {}});
  }
  return all;
}

/// Keeps a solver's plans up to date with the values that they have now, for as long as it lives.
template <class Scalar, class Space>
static auto hold_plans(const ExecutionSpaceOf<Space>& exec, KrylovModel<Scalar, Space>& solver) {
  const auto let_go = [](PlanState<Space>* plans) { plans->release(); };
  std::unique_ptr<PlanState<Space>, decltype(let_go)> holding(nullptr, let_go);
  // A preconditioner over ranks communicates here, and may have another duplicate of the communicator than A has.
  together(solver.A.agreement_hook(), [&] {
    solver.hold(exec);
    holding.reset(&solver);
  });
  return holding;
}

template <class Scalar, class Space>
auto KrylovModel<Scalar, Space>::make(const Exec& exec, KrylovMethod method, const Operator<Scalar, Space>& A,
                                      const Operator<Scalar, Space>& M, const SolverOptions& options)
    -> std::shared_ptr<KrylovModel> {
  const char* const call = solver_name(method);
  std::shared_ptr<KrylovModel> made;
  const auto prepare = [&] {
    check_options(call, SolverOptions(options).declared());
    if (!A) throw ArgumentError(message(call, ": the operator A is empty"));
    if (A.rows() != A.cols()) {
      throw ShapeError(message(call, ": the matrix is ", A.rows(), " x ", A.cols(),
                               A.dot_hook()
                                   ? " on this process, but must be square, with its columns spread as its rows are"
                                   : " but must be square"));
    }
    if (M) require_size(call, "the preconditioner", M.rows(), M.cols(), A.rows(), A.cols());
    made = std::make_shared<KrylovModel>(method, A, M, options);
    made->workspaces = allocate_workspaces(exec, *made, A.rows(), 1);
    for (auto* const part : {OperatorAccess::model(M), OperatorAccess::model(A)}) {
      if (part != nullptr && part->plan_state() != nullptr) made->parts.push_back(part->plan_state());
    }
  };
  together(A.agreement_hook(), prepare, A.agreement_hook() ? settings_of(method, options) : "");
  // Kokkos and a plan allocate for their first reduction, which should not be that of a solve.
  together(A.agreement_hook(), [&] {
    auto on = made->system(exec);
    Residuals<Scalar, Space>{on}.warm_up();
    const auto zeros = on.workspace.vector(1);
    const Vector<Scalar, Space> dots(on.workspace.scalars.data(), 2);
    OperatorAccess::model(A)->apply_fused(exec, Scalar(1), zeros, Scalar(0), on.workspace.vector(0),
                                          {.u = zeros, .dots = dots});
    exec.fence("lacuna::krylov");
  });
  return made;
}

template <class Scalar, class Space>
void KrylovModel<Scalar, Space>::check_operators() const {
  const char* const call = solver_name(method);
  require_size(call, "the matrix", A.rows(), A.cols(), rows(), rows());
  if (M) require_size(call, "the preconditioner", M.rows(), M.cols(), rows(), rows());
}

template <class Scalar, class Space>
void KrylovModel<Scalar, Space>::check_vectors(const InputVector<Scalar, Space>& b,
                                               const OutputVector<Scalar, Space>& x) const {
  const char* const call = solver_name(method);
  check_operators();
  require_extent(call, "b", b.view().size(), rows(), "one for each row");
  require_extent(call, "x", x.view().size(), rows(), "one for each row");
  if (overlap(b.view(), x.view())) throw ShapeError(message(call, ": x overlaps b"));
}

template <class Scalar, class Space>
SolveResult KrylovModel<Scalar, Space>::solve(const Exec& exec, const InputVector<Scalar, Space>& b,
                                              const OutputVector<Scalar, Space>& x, bool as_operator) {
  together(A.agreement_hook(), [&] { check_vectors(b, x); });
  const auto holding = hold_plans(exec, *this);
  if (as_operator) clear_vector(Passes(exec, rows()), x.view().data());
  SolveResult result;
  solve_system<Scalar, Space>(system(exec), workspaces,
                              {method, options, null_space, row_sizes, as_vectors(b.view()), as_vectors(x.view()), 0,
                               as_operator, as_operator ? 0 : budget},
                              &result);
  return result;
}

template <class Scalar, class Space>
std::vector<SolveResult> KrylovModel<Scalar, Space>::solve_groups(const Exec& exec,
                                                                  const AnyVectors<const Scalar, Space>& b,
                                                                  const AnyVectors<Scalar, Space>& x,
                                                                  bool stops_at_failure) {
  const char* const call = solver_name(method);
  const std::int64_t widest = columns_together(x.count);
  const bool stages = b.element_stride != 1 || x.element_stride != 1;
  Scalar* copies = nullptr;
  const auto prepare = [&] {
    check_operators();
    require_size(call, "b", b.length, b.count, rows(), b.count);
    require_size(call, "x", x.length, x.count, rows(), b.count);
    if (overlap(b, x)) throw ShapeError(message(call, ": x overlaps b"));
    if (widest > std::ssize(workspaces)) workspaces = allocate_workspaces(exec, *this, rows(), widest);
    if (stages) copies = staged.template hold<Scalar>(exec, "lacuna::krylov::columns", 2 * widest * rows());
  };
  together(A.agreement_hook(), prepare, message("a solve with ", b.count, " right-hand sides"));
  const auto holding = hold_plans(exec, *this);
  std::vector<SolveResult> results;
  for (std::int64_t first = 0, count = 0; first < x.count; first += count) {
    count = columns_together(x.count - first);
    results.resize(first + count);
    SolveRequest<Scalar, Space> request{
        method, options, null_space, row_sizes, b.columns(first, count), x.columns(first, count), first, false, budget};
    if (stages) {
      const auto both = vectors_at<Space>(copies, rows(), 2 * count);
      copy_columns(exec, std::exchange(request.b, both.columns(0, count)), both.columns(0, count));
      copy_columns(exec, std::exchange(request.x, both.columns(count, count)), both.columns(count, count));
    }
    solve_system<Scalar, Space>(system(exec), workspaces, request, &results[first]);
    if (stages) copy_columns(exec, request.x, x.columns(first, count));
    if (stops_at_failure && !std::all_of(results.begin() + first, results.end(), std::mem_fn(&SolveResult::converged)))
      break;
  }
  exec.fence("lacuna::krylov");
  return results;
}

template <class Scalar, class Space>
void KrylovModel<Scalar, Space>::set_null_space(const Exec& exec, const AnyVectors<const Scalar, Space>& vectors) {
  const std::string call = message(solver_name(method), "::set_null_space");
  constexpr int most = NullSpace<Scalar, Space>::most_vectors;
  Vector<Scalar, Space> storage;
  const auto prepare = [&] {
    if (vectors.count > 0) require_extent(call.c_str(), "a vector", vectors.length, rows(), "one for each row");
    if (vectors.count > most)
      throw ShapeError(message(call, ": there are ", vectors.count, " vectors, but at most ", most, " fit"));
    storage = allocate<Scalar>(exec, "lacuna::krylov::null_space", vectors.count * rows());
  };
  together(A.agreement_hook(), prepare, message("a null space of ", vectors.count, " vectors"));
  auto on = system(exec);
  null_space = NullSpace<Scalar, Space>::of(call.c_str(), on, row_sizes, vectors, storage);
}

}  // namespace detail

template <class Scalar, class Space>
KrylovSolver<Scalar, Space>::KrylovSolver(const ExecutionSpaceOf<Space>& exec, KrylovMethod method,
                                          const Operator<Scalar, Space>& A, const Operator<Scalar, Space>& M,
                                          const SolverOptions& options)
    : IterativeSolver<Scalar, Space>(detail::solver_name(method),
                                     detail::OperatorAccess::from_model(
                                         detail::KrylovModel<Scalar, Space>::make(exec, method, A, M, options), A)) {}

template <class Scalar, class Space>
void KrylovSolver<Scalar, Space>::set_row_sizes(const InputVector<Scalar, Space>& sizes) {
  auto& state = this->template model<detail::KrylovModel<Scalar, Space>>();
  const std::string call = detail::message(detail::solver_name(state.method), "::set_row_sizes");
  detail::together(state.A.agreement_hook(), [&] {
    detail::require_extent(call.c_str(), "sizes", sizes.view().size(), state.rows(), "one for each row");
  });
  state.row_sizes = sizes.view();
}

template <class Scalar, class Space>
const SolverOptions& KrylovSolver<Scalar, Space>::options() const {
  return this->template model<detail::KrylovModel<Scalar, Space>>().options;
}

template <class Scalar, class Space>
void KrylovSolver<Scalar, Space>::set_options(const SolverOptions& options) {
  auto& state = this->template model<detail::KrylovModel<Scalar, Space>>();
  const std::string call = detail::message(detail::solver_name(state.method), "::set_options");
  const auto check = [&] {
    detail::check_options(call, SolverOptions(options).declared());
    if (state.method == KrylovMethod::gmres && options.restart != state.options.restart) {
      throw ArgumentError(detail::message(call, ": restart is ", options.restart, ", but the solver was built with ",
                                          state.options.restart));
    }
    if (state.method == KrylovMethod::cg && options.single_reduction != state.options.single_reduction)
      throw ArgumentError(detail::message(call, ": single_reduction must stay as the solver was built"));
  };
  const auto& agree = state.A.agreement_hook();
  detail::together(agree, check, agree ? detail::settings_of(state.method, options) : "");
  state.options = options;
}

#define INSTANTIATE(Scalar, Space)                    \
  template struct detail::KrylovModel<Scalar, Space>; \
  template class KrylovSolver<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna
