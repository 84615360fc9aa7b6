#include "base/message.hpp"
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "io/text/numbers.hpp"
#include "solve/krylov/cycle.hpp"
#include "solve/krylov/solve.hpp"
#include "solve/multigrid/rules.hpp"

#include <lacuna/error.hpp>
#include <lacuna/krylov.hpp>

#include <optional>

namespace lacuna {
namespace detail {

/// Holds a plan for as long as it lives.
template <class Space>
class Hold {
 public:
  template <class Scalar>
  Hold(const ExecutionSpaceOf<Space>& exec, const Operator<Scalar, Space>& map)
      : state_(map ? OperatorAccess::model(map)->plan_state() : nullptr) {
    if (state_ != nullptr) state_->hold(exec);
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() {
    if (state_ != nullptr) state_->release();
  }

 private:
  PlanState<Space>* state_;
};

/// What processes must have in common to make the same reductions.
static std::string settings_of(KrylovMethod method, const SolverOptions& options) {
  const auto relative = options.relative_tolerance;
  const auto exactly = [](double number) {
    std::string text;
    append_number(text, number, ',');
    return text;
  };
  return message(solver_name(method), " with relative_tolerance ", relative ? exactly(*relative) : "unset,",
                 " absolute_tolerance ", exactly(options.absolute_tolerance), " max_iterations ",
                 options.max_iterations, ", restart ", options.restart);
}

}  // namespace detail

template <class Scalar, class Space>
struct KrylovSolver<Scalar, Space>::State {
  KrylovMethod method;
  Operator<Scalar, Space> A;
  Operator<Scalar, Space> M;
  SolverOptions options;
  detail::Workspace<Scalar, Space> workspace = {};
  detail::NullSpace<Scalar, Space> null_space = {};
  detail::RowSizes<Scalar, Space> row_sizes = {};

  std::string call(const char* member = "") const { return detail::solver_name(method) + std::string(member); }

  detail::WorkspaceSize workspace_size() const {
    if (method == KrylovMethod::cg) return detail::cg_workspace();
    if (method == KrylovMethod::bicgstab) return detail::bicgstab_workspace(bool(M));
    return detail::gmres_workspace(bool(M), options.restart);
  }

  void allocate(const ExecutionSpaceOf<Space>& exec) {
    using namespace detail;
    WorkspaceSize size = workspace_size();
    size.vectors += workspace.own_vectors;
    workspace.length = A.rows();
    // An odd number of cache lines apart, so that vectors of a round length do not fall on the same sets of a cache.
    workspace.pitch = (divide_up(A.rows(), 32) | 1) * 32;
    const double elements = static_cast<double>(size.vectors) * static_cast<double>(workspace.pitch);
    require_memory(exec, MemoryRequest{solver_name(method), message("a workspace of ", size.vectors, " vectors"),
                                       (elements + static_cast<double>(size.scalars)) * sizeof(Scalar)});
    workspace.vectors = detail::allocate<Scalar>(exec, "lacuna::krylov::vectors", size.vectors * workspace.pitch);
    workspace.scalars = detail::allocate<Scalar>(exec, "lacuna::krylov::scalars", size.scalars);
    workspace.sums = detail::allocate<Scalar>(exec, "lacuna::krylov::sums", workspace.most_sums);
    const Passes passes(exec, workspace.length);
    for (std::int64_t k = 0; k < size.vectors; ++k)
      clear_vector(passes, workspace.vectors.data() + k * workspace.pitch);
  }

  detail::System<Scalar, Space> system(const ExecutionSpaceOf<Space>& exec) {
    return {detail::Passes(exec, workspace.length), A, M, workspace};
  }

  /// Kokkos and a plan allocate for their first reduction, which should not be that of a solve.
  void warm_up(const ExecutionSpaceOf<Space>& exec) {
    auto on = system(exec);
    detail::Residuals<Scalar, Space>{on}.warm_up();
    const auto zeros = workspace.vector(1);
    const Vector<Scalar, Space> dots(workspace.scalars.data(), 2);
    detail::OperatorAccess::model(A)->apply_fused(exec, zeros, workspace.vector(0), {.u = zeros, .dots = dots});
    exec.fence("lacuna::krylov");
  }
};

template <class Scalar, class Space>
KrylovSolver<Scalar, Space>::KrylovSolver(const ExecutionSpaceOf<Space>& exec, KrylovMethod method,
                                          const Operator<Scalar, Space>& A, const Operator<Scalar, Space>& M,
                                          const SolverOptions& options) {
  const char* const call = detail::solver_name(method);
  const auto prepare = [&] {
    detail::check_solver_options(call, options);
    if (!A) throw ArgumentError(detail::message(call, ": the operator A is empty"));
    if (A.rows() != A.cols()) {
      throw ShapeError(
          detail::message(call, ": the matrix is ", A.rows(), " x ", A.cols(),
                          A.dot_hook() ? " on this process, but must be square, with its columns spread as its rows are"
                                       : " but must be square"));
    }
    if (M) detail::require_size(call, "the preconditioner", M.rows(), M.cols(), A.rows(), A.cols());
    state_ = std::make_unique<State>(State{method, A, M, options});
    state_->allocate(exec);
  };
  detail::together(A.agreement_hook(), prepare, A.agreement_hook() ? detail::settings_of(method, options) : "");
  detail::together(A.agreement_hook(), [&] { state_->warm_up(exec); });
}

template <class Scalar, class Space>
SolveResult KrylovSolver<Scalar, Space>::solve(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
                                               const OutputVector<Scalar, Space>& x) const {
  using namespace detail;
  State& state = *state_;
  const char* const call = solver_name(state.method);
  const std::int64_t rows = state.workspace.length;
  std::optional<Hold<Space>> holds[2];
  together(state.A.agreement_hook(), [&] {
    require_size(call, "the matrix", state.A.rows(), state.A.cols(), rows, rows);
    if (state.M) require_size(call, "the preconditioner", state.M.rows(), state.M.cols(), rows, rows);
    require_extent(call, "b", b.view().size(), rows, "one for each row");
    require_extent(call, "x", x.view().size(), rows, "one for each row");
    if (overlap(b.view(), x.view())) throw ShapeError(message(call, ": x overlaps b"));
    holds[0].emplace(exec, state.M);
    holds[1].emplace(exec, state.A);
  });
  return solve_system<Scalar, Space>(
      state.system(exec), {state.method, state.options, state.null_space, state.row_sizes, b.view().data(), x.view()});
}

template <class Scalar, class Space>
void KrylovSolver<Scalar, Space>::take_null_space(const ExecutionSpaceOf<Space>& exec,
                                                  const detail::AnyVectors<const Scalar, Space>& vectors) {
  using namespace detail;
  State& state = *state_;
  const std::string call = state.call("::set_null_space");
  constexpr int most = NullSpace<Scalar, Space>::most_vectors;
  Vector<Scalar, Space> storage;
  const auto prepare = [&] {
    if (vectors.count > 0)
      require_extent(call.c_str(), "a vector", vectors.length, state.workspace.length, "one for each row");
    if (vectors.count > most)
      throw ShapeError(message(call, ": there are ", vectors.count, " vectors, but at most ", most, " fit"));
    storage = allocate<Scalar>(exec, "lacuna::krylov::null_space", vectors.count * state.workspace.length);
  };
  together(state.A.agreement_hook(), prepare, message("a null space of ", vectors.count, " vectors"));
  auto system = state.system(exec);
  state.null_space = NullSpace<Scalar, Space>::of(call.c_str(), system, state.row_sizes, vectors, storage);
}

template <class Scalar, class Space>
void KrylovSolver<Scalar, Space>::set_row_sizes(const InputVector<Scalar, Space>& sizes) {
  detail::together(state_->A.agreement_hook(), [&] {
    detail::require_extent(state_->call("::set_row_sizes").c_str(), "sizes", sizes.view().size(),
                           state_->workspace.length, "one for each row");
  });
  state_->row_sizes = sizes.view();
}

template <class Scalar, class Space>
void KrylovSolver<Scalar, Space>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                const detail::NewMatrix<Scalar, Space>& A) {
  using detail::OperatorAccess;
  detail::update_models<Scalar, Space>(state_->call("::update_values").c_str(), exec, A,
                                       {OperatorAccess::model(state_->M), OperatorAccess::model(state_->A)},
                                       state_->A.agreement_hook());
}

template <class Scalar, class Space>
const SolverOptions& KrylovSolver<Scalar, Space>::options() const {
  return state_->options;
}

template <class Scalar, class Space>
void KrylovSolver<Scalar, Space>::set_options(const SolverOptions& options) {
  const std::string call = state_->call("::set_options");
  const auto check = [&] {
    detail::check_solver_options(call.c_str(), options);
    if (state_->method == KrylovMethod::gmres && options.restart != state_->options.restart) {
      throw ArgumentError(detail::message(call, ": restart is ", options.restart, ", but the solver was built with ",
                                          state_->options.restart));
    }
  };
  const auto& agree = state_->A.agreement_hook();
  detail::together(agree, check, agree ? detail::settings_of(state_->method, options) : "");
  state_->options = options;
}

template <class Scalar, class Space>
KrylovSolver<Scalar, Space>::KrylovSolver(KrylovSolver&&) noexcept = default;
template <class Scalar, class Space>
KrylovSolver<Scalar, Space>& KrylovSolver<Scalar, Space>::operator=(KrylovSolver&&) noexcept = default;
template <class Scalar, class Space>
KrylovSolver<Scalar, Space>::~KrylovSolver() = default;

#define INSTANTIATE(Scalar, Space) template class KrylovSolver<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna
