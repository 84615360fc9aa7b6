#include "base/enumerations.hpp"
#include "base/options.hpp"
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "solve/krylov/cycle.hpp"
#include "solve/krylov/model.hpp"
#include "solve/krylov/solve.hpp"

namespace lacuna {
namespace detail {

const char* solver_name(KrylovMethod method) {
  require_known("KrylovSolver", "method", method, KrylovMethod::gmres);
  if (method == KrylovMethod::cg) return "Cg";
  return method == KrylovMethod::bicgstab ? "Bicgstab" : "Gmres";
}

/// What processes must have in common to make the same reductions.
static std::string settings_of(KrylovMethod method, SolverOptions options) {
  return write_options(std::string(to_string(method)), options.declared()).to_json();
}

template <class Scalar, class Space>
static void allocate_workspace(const ExecutionSpaceOf<Space>& exec, KrylovModel<Scalar, Space>& solver) {
  const bool preconditioned = bool(solver.M);
  WorkspaceSize size =
      solver.method == KrylovMethod::cg ? (solver.options.single_reduction ? merged_cg_workspace() : cg_workspace())
      : solver.method == KrylovMethod::bicgstab ? bicgstab_workspace(preconditioned)
                                                : gmres_workspace(preconditioned, solver.options.restart);
  auto& workspace = solver.workspace;
  size.vectors += workspace.own_vectors;
  workspace.length = solver.A.rows();
  // An odd number of cache lines apart, so that vectors of a round length do not fall on the same sets of a cache.
  workspace.pitch = (divide_up(workspace.length, 32) | 1) * 32;
  const double elements = static_cast<double>(size.vectors) * static_cast<double>(workspace.pitch);
  require_memory(exec, MemoryRequest{solver_name(solver.method), message("a workspace of ", size.vectors, " vectors"),
                                     (elements + static_cast<double>(size.scalars)) * sizeof(Scalar)});
  workspace.vectors = allocate<Scalar>(exec, "lacuna::krylov::vectors", size.vectors * workspace.pitch);
  workspace.scalars = allocate<Scalar>(exec, "lacuna::krylov::scalars", size.scalars);
  workspace.sums = allocate<Scalar>(exec, "lacuna::krylov::sums", workspace.most_sums);
  const Passes passes(exec, workspace.length);
  for (std::int64_t k = 0; k < size.vectors; ++k) clear_vector(passes, workspace.vectors.data() + k * workspace.pitch);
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
    allocate_workspace(exec, *made);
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
void KrylovModel<Scalar, Space>::check_vectors(const InputVector<Scalar, Space>& b,
                                               const OutputVector<Scalar, Space>& x) const {
  const char* const call = solver_name(method);
  require_size(call, "the matrix", A.rows(), A.cols(), rows(), rows());
  if (M) require_size(call, "the preconditioner", M.rows(), M.cols(), rows(), rows());
  require_extent(call, "b", b.view().size(), rows(), "one for each row");
  require_extent(call, "x", x.view().size(), rows(), "one for each row");
  if (overlap(b.view(), x.view())) throw ShapeError(message(call, ": x overlaps b"));
}

template <class Scalar, class Space>
SolveResult KrylovModel<Scalar, Space>::solve(const Exec& exec, const InputVector<Scalar, Space>& b,
                                              const OutputVector<Scalar, Space>& x, bool as_operator) {
  const auto let_go = [](PlanState<Space>* plans) { plans->release(); };
  std::unique_ptr<PlanState<Space>, decltype(let_go)> holding(nullptr, let_go);
  together(A.agreement_hook(), [&] { check_vectors(b, x); });
  // A preconditioner over ranks communicates here, and may have another duplicate of the communicator than A has.
  together(A.agreement_hook(), [&] {
    this->hold(exec);
    holding.reset(this);
  });
  if (as_operator) clear_vector(Passes(exec, rows()), x.view().data());
  return solve_system<Scalar, Space>(system(exec),
                                     {method, options, null_space, row_sizes, b.view().data(), x.view(), as_operator});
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
