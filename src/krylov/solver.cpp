#include "core/instantiate.hpp"
#include "core/overlap.hpp"
#include "krylov/cycle.hpp"
#include "krylov/norm.hpp"
#include "platform/free_memory.hpp"
#include "text/message.hpp"
#include "text/numbers.hpp"
#include "tuning/solver_rules.hpp"

#include <lacuna/error.hpp>
#include <lacuna/krylov.hpp>

#include <cmath>
#include <limits>
#include <numbers>

namespace lacuna {
namespace detail {

template <class Scalar, class Space>
void Cycle<Scalar, Space>::multiply_and_dot(const Output& from, const Output& to, const Output& u, Scalar* dots) {
  bool fused = true;
  keep_in_step([&] {
    fused = OperatorAccess::model(A)->apply_fused(passes.exec(), from, to, {.u = u, .dots = Output(dots, 2)});
  });
  if (!fused) {
    multiply(from, to);
    const Scalar* const left = u.data();
    const Scalar* const right = to.data();
    passes.template sum<1>(
        "lacuna::krylov::dot", dots, KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 1>& sums) {
          stripe.each([&](std::int64_t, Scalar a, Scalar b) { sums[0] += conjugate(a) * b; }, left, right);
        });
  }
  combine(dots, 1);
}

template <class Scalar, class Space>
bool Cycle<Scalar, Space>::goes_on() {
  const double posted = workspace.mailbox.wait(passes.exec());
  if (posted < 0) {
    end = posted == posted_breakdown ? CycleEnd::breakdown : CycleEnd::not_finite;
    return false;
  }
  ++iterations;
  tell_monitor(posted / scale);
  return posted > goal && iterations < options.max_iterations;
}

/// r = factor * b - r, with the parts of the norms of the new r and of b. It takes as many sums as any pass, so that
/// Kokkos has the scratch for all of them after it.
template <class Exec, class Scalar>
void subtract_from_b(const Passes<Exec>& passes, RealOf<Scalar> factor, const Scalar* b, Scalar* r, Scalar* totals) {
  passes.template sum<widest_pass>(
      "lacuna::krylov::residual", totals,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, widest_pass>& sums) {
        NormParts<RealOf<Scalar>> of_r;
        NormParts<RealOf<Scalar>> of_b;
        stripe.each(
            [&](std::int64_t i, Scalar wanted, Scalar product) {
              const Scalar left = factor * wanted - product;
              r[i] = left;
              of_r.add(left);
              of_b.add(wanted);
            },
            b, r);
        of_r.store(&sums[0]);
        of_b.store(&sums[norm_parts]);
      });
}

/// Leaves factor * b - A * x in the first vector and returns its norm. Notes the norm of b.
template <class Scalar, class Space>
double measure_residual(Cycle<Scalar, Space>& cycle, const Scalar* b, const Vector<Scalar, Space>& x,
                        RealOf<Scalar> factor = 1) {
  const auto r = cycle.workspace.vector(0);
  cycle.multiply(x, r);
  subtract_from_b(cycle.passes, factor, b, r.data(), cycle.scalars());
  cycle.combine(cycle.scalars(), 2 * norm_parts);
  Scalar totals[2 * norm_parts];
  copy_bytes<Kokkos::HostSpace, Space>(cycle.passes.exec(), totals, cycle.scalars(), sizeof(totals));
  cycle.b_norm = NormParts<RealOf<Scalar>>::norm(totals + norm_parts);
  return NormParts<RealOf<Scalar>>::norm(totals);
}

/// The norm of the residual again, with every product rounded differently. On a singular system x can grow so large
/// that A * x is all rounding, which in a small one may equal b by chance.
template <class Scalar, class Space>
double measure_again(Cycle<Scalar, Space>& cycle, const Scalar* b) {
  constexpr auto factor = std::numbers::ln2_v<RealOf<Scalar>>;
  const auto scaled = cycle.workspace.vector(1);
  scale_vector<ExecutionSpaceOf<Space>, Scalar>(cycle.passes, factor, nullptr, cycle.x, scaled.data());
  return measure_residual(cycle, b, scaled, factor) / factor;
}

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
  using Limits = std::numeric_limits<RealOf<Scalar>>;

  KrylovMethod method;
  Operator<Scalar, Space> A;
  Operator<Scalar, Space> M;
  SolverOptions options;
  detail::Workspace<Scalar, Space> workspace = {};

  std::string call(const char* member = "") const { return detail::solver_name(method) + std::string(member); }

  detail::WorkspaceSize workspace_size() const {
    if (method == KrylovMethod::cg) return detail::cg_workspace();
    if (method == KrylovMethod::bicgstab) return detail::bicgstab_workspace(bool(M));
    return detail::gmres_workspace(bool(M), options.restart);
  }

  void allocate(const ExecutionSpaceOf<Space>& exec) {
    using namespace detail;
    const WorkspaceSize size = workspace_size();
    workspace.length = A.rows();
    // An odd number of cache lines apart, so that vectors of a round length do not fall on the same sets of a cache.
    workspace.pitch = (divide_up(A.rows(), 32) | 1) * 32;
    const double elements = static_cast<double>(size.vectors) * static_cast<double>(workspace.pitch);
    require_memory(exec, MemoryRequest{solver_name(method), message("a workspace of ", size.vectors, " vectors"),
                                       (elements + static_cast<double>(size.scalars)) * sizeof(Scalar)});
    workspace.vectors = detail::allocate<Scalar, Space>("lacuna::krylov::vectors", size.vectors * workspace.pitch);
    workspace.scalars = detail::allocate<Scalar, Space>("lacuna::krylov::scalars", size.scalars);
    const Passes passes(exec, workspace.length);
    for (std::int64_t k = 0; k < size.vectors; ++k) clear_vector(passes, workspace.vector(k).data());
  }

  /// Kokkos and a plan allocate for their first reduction, which should not be that of a solve.
  void warm_up(const ExecutionSpaceOf<Space>& exec) {
    using namespace detail;
    const Passes passes(exec, workspace.length);
    const auto zeros = workspace.vector(1);
    const Vector<Scalar, Space> dots(workspace.scalars.data(), 2);
    subtract_from_b(passes, 1, zeros.data(), workspace.vectors.data(), dots.data());
    OperatorAccess::model(A)->apply_fused(exec, zeros, workspace.vector(0), {.u = zeros, .dots = dots});
    exec.fence("lacuna::krylov");
  }

  void run(detail::Cycle<Scalar, Space>& cycle, double norm, double tolerance) const {
    const int exponent = std::clamp(std::ilogb(norm), Limits::min_exponent, -Limits::min_exponent);
    cycle.scale = std::ldexp(RealOf<Scalar>(1), -exponent);
    cycle.first_norm = static_cast<RealOf<Scalar>>(norm * cycle.scale);
    // A cycle must end well before the squares that it sums underflow.
    cycle.goal = std::max(tolerance * cycle.scale, std::pow(double{Limits::min()}, 0.375));
    const std::int64_t earlier_iterations = cycle.iterations;
    try {
      switch (method) {
        case KrylovMethod::cg: return detail::run_cg(cycle);
        case KrylovMethod::bicgstab: detail::run_bicgstab(cycle); break;
        case KrylovMethod::gmres: detail::run_gmres(cycle); break;
      }
    } catch (...) {
      // A caller's function threw, and the caller is about to have x back.
      cycle.passes.exec().fence("lacuna::krylov");
      throw;
    }
    // Another cycle has another basis or shadow residual.
    if (cycle.end == detail::CycleEnd::breakdown && cycle.iterations > earlier_iterations) {
      cycle.end = detail::CycleEnd::finished;
    }
  }

  SolveResult iterate(detail::Cycle<Scalar, Space>& cycle, const Scalar* b, const Vector<Scalar, Space>& x) const {
    using namespace detail;
    double norm = measure_residual(cycle, b, x);
    if (cycle.b_norm == 0) {
      clear_vector(cycle.passes, cycle.x);
      cycle.passes.exec().fence("lacuna::krylov");
      norm = 0;
    }
    cycle.tell_monitor(norm);
    const double relative = options.relative_tolerance.value_or(default_tolerance(sizeof(RealOf<Scalar>)));
    const double tolerance = std::max(relative * cycle.b_norm, options.absolute_tolerance);
    const auto result = [&](SolveStatus status) {
      return SolveResult{status, cycle.iterations, norm, norm == 0 ? 0 : norm / cycle.b_norm};
    };
    double least = INFINITY;
    for (int idle_cycles = 0;; norm = measure_residual(cycle, b, x)) {
      if (!std::isfinite(norm) || !std::isfinite(cycle.b_norm)) return result(SolveStatus::not_finite);
      if (norm <= tolerance) {
        const double again = cycle.iterations == 0 ? norm : measure_again(cycle, b);
        if (again <= 100 * tolerance + std::sqrt(Limits::epsilon()) * cycle.b_norm) {
          return result(SolveStatus::converged);
        }
        norm = again;
        return result(SolveStatus::stagnated);
      }
      if (cycle.end == CycleEnd::not_finite) return result(SolveStatus::not_finite);
      if (cycle.end == CycleEnd::breakdown) return result(SolveStatus::breakdown);
      if (cycle.iterations >= options.max_iterations) return result(SolveStatus::iteration_limit);
      idle_cycles = norm < least ? 0 : idle_cycles + 1;
      least = std::min(least, norm);
      if (idle_cycles == most_idle_cycles) return result(SolveStatus::stagnated);
      run(cycle, norm, tolerance);
    }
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
  const auto& agree = state.A.agreement_hook();
  together(agree, [&] {
    require_size(call, "the matrix", state.A.rows(), state.A.cols(), rows, rows);
    if (state.M) require_size(call, "the preconditioner", state.M.rows(), state.M.cols(), rows, rows);
    require_extent(call, "b", b.view().size(), rows, "one for each row");
    require_extent(call, "x", x.view().size(), rows, "one for each row");
    if (overlap(b.view(), x.view())) throw ShapeError(message(call, ": x overlaps b"));
  });

  Cycle<Scalar, Space> cycle{Passes(exec, rows), state.A, state.M, state.options, state.workspace, x.view().data()};
  const SolveResult result = state.iterate(cycle, b.view().data(), x.view());
  if (agree) agree(cycle.failure, {});
  return result;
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

#define INSTANTIATE(Scalar, Space)              \
  template struct detail::Cycle<Scalar, Space>; \
  template class KrylovSolver<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna
