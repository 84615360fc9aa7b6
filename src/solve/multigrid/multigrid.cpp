// The hierarchy of levels, and the cycle through it.
#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/plan_members.hpp"
#include "solve/multigrid/coarsening.hpp"
#include "solve/multigrid/dense_inverse.hpp"
#include "solve/precondition/scaled_matrix.hpp"

#include <lacuna/error.hpp>
#include <lacuna/gauss_seidel.hpp>
#include <lacuna/multigrid.hpp>

#include <deque>

namespace lacuna {

template <class Scalar, class Space, class Index, class Offset>
struct Multigrid<Scalar, Space, Index, Offset>::State : detail::PlanState<Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Plan = SpmvPlan<Scalar, Space, Index, Offset>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;

  /// What a few solves take, which decides whether a conversion is repaid.
  static constexpr std::int64_t expected_cycles = 50;

  struct Transfer {
    detail::Coarsening<Scalar, Space, Index, Offset> coarsening;
    Plan restriction;
    Plan prolongation;
    Output coarse_b;
    Output coarse_x;
  };

  struct Level {
    detail::ScaledMatrix<Scalar, Space, Index, Offset> A;
    const Scalar* magnitudes;
    double largest_eigenvalue = 0;
    std::optional<GaussSeidel<Scalar, Space, Index, Offset>> sweeps = {};
    std::optional<detail::DenseInverse<Scalar, Space, Index, Offset>> exact = {};
    std::optional<Transfer> transfer = {};
  };

  MultigridOptions options;
  std::deque<Level> levels;
  MultigridReport report;

  void prepare_smoother(const Exec& exec, Level& level) {
    level.largest_eigenvalue = level.A.estimate_largest_eigenvalue(exec);
    if (options.smoother == Smoother::chebyshev || options.smoother == Smoother::jacobi) return;
    if (level.sweeps) return level.sweeps->update_values(exec, level.A.matrix());
    const Order order = options.smoother == Smoother::gauss_seidel ? Order::natural : Order::multicolor;
    level.sweeps.emplace(
        exec, level.A.matrix(),
        GaussSeidelOptions{.order = order, .sweeps = detail::smoother_sweeps(options), .fixed_values = !level.A.watch});
    if (level.A.watch) this->parts.push_back(&detail::PlanAccess::state(*level.sweeps));
  }

  /// Aggregates are irregular, so on a CPU no format beats CSR for what is made of them, unless nodes give it blocks.
  static SpmvOptions coarse_plan(std::int64_t products_a_cycle, bool has_blocks) {
    return {.in_place = !detail::is_gpu<Exec> && !has_blocks,
            .expected_products = products_a_cycle * expected_cycles,
            .fixed_values = true};
  }

  void add_level(const Exec& exec, const Matrix& A, const Scalar* magnitudes, const SpmvOptions& plan_options) {
    levels.push_back({{"Multigrid", exec, A, plan_options}, magnitudes});
  }

  void build(const Exec& exec, detail::NearNullSpace<Scalar, Space> near_null) {
    const detail::TrustPatterns trust;
    const bool has_blocks = near_null.count() > 1;
    for (;;) {
      Level& level = levels.back();
      if (level.A.matrix().rows() <= options.coarse_rows) {
        level.exact = detail::DenseInverse<Scalar, Space, Index, Offset>::sized(exec, level.A.matrix().rows());
        return level.exact->update_values(exec, level.A.diagonal, level.magnitudes);
      }
      prepare_smoother(exec, level);
      if (std::ssize(levels) == options.max_levels) return;
      auto coarsening = detail::Coarsening<Scalar, Space, Index, Offset>::of(
          exec, level.A.diagonal, level.magnitudes, level.largest_eigenvalue, options, near_null);
      if (!coarsening) return;
      const Matrix coarse = coarsening->product->matrix();
      Plan restriction(exec, coarsening->product->restriction(), coarse_plan(1, has_blocks));
      Plan prolongation(exec, coarsening->prolongator, coarse_plan(1, has_blocks));
      level.transfer = Transfer{std::move(*coarsening), std::move(restriction), std::move(prolongation),
                                detail::allocate<Scalar>(exec, "lacuna::multigrid::b", coarse.rows()),
                                detail::allocate<Scalar>(exec, "lacuna::multigrid::x", coarse.rows())};
      add_level(exec, coarse, level.transfer->coarsening.magnitudes.data(), coarse_plan(4, has_blocks));
    }
  }

  void update_values(const Exec& exec, const Matrix& A) {
    refresh_levels(exec, A);
    for (std::size_t k = 0; k < levels.size(); ++k) report.levels[k].largest_eigenvalue = levels[k].largest_eigenvalue;
    exec.fence("lacuna::multigrid::update_values");
  }

  void follow_values(const Exec& exec) override {
    auto& finest = levels.front().A;
    if (finest.has_changed(exec)) return update_values(exec, finest.matrix());
    finest.follow_diagonal(exec);
  }

  void refresh_levels(const Exec& exec, Matrix A) {
    for (Level& level : levels) {
      level.A.update_values("Multigrid::update_values", exec, A);
      if (level.exact) return level.exact->update_values(exec, level.A.diagonal, level.magnitudes);
      prepare_smoother(exec, level);
      if (!level.transfer) return;
      auto& coarsening = level.transfer->coarsening;
      coarsening.update_values(exec, level.A.diagonal, level.magnitudes, level.largest_eigenvalue);
      level.transfer->restriction.update_values(exec, coarsening.product->restriction());
      level.transfer->prolongation.update_values(exec, coarsening.prolongator);
      A = coarsening.product->matrix();
    }
  }

  void describe() {
    report = MultigridReport{.exact_last_level = levels.back().exact.has_value()};
    const Matrix& first = levels.front().A.matrix();
    for (const Level& level : levels) {
      const Matrix& A = level.A.matrix();
      const auto* const coarsening = level.transfer ? &level.transfer->coarsening : nullptr;
      report.levels.push_back({A.rows(), A.nnz(), level.A.plan.report().format, level.largest_eigenvalue,
                               coarsening != nullptr ? coarsening->prolongator.nnz() : 0,
                               coarsening != nullptr && coarsening->smoothed != nullptr});
      if (&A == &first) continue;
      report.grid_complexity += static_cast<double>(A.rows()) / static_cast<double>(first.rows());
      report.operator_complexity += static_cast<double>(A.nnz()) / static_cast<double>(first.nnz());
    }
  }

  /// A polynomial leaves its result in either vector, and `x` then refers to that one.
  void smooth(const Exec& exec, const Level& level, const Input& b, Output& x, Output& other, bool from_zero) const {
    if (!level.sweeps) {
      level.A.relax(exec, detail::smoother_polynomial(options, level.largest_eigenvalue), b, x, other, from_zero);
    } else if (from_zero) {
      level.sweeps->apply(exec, b, x);
    } else {
      level.sweeps->sweep(exec, b, x);
    }
  }

  /// It smooths twice, so the result comes back to the vector that it was given.
  void cycle(const Exec& exec, std::size_t depth, const Input& b, Output x, bool from_zero) const {
    const Level& level = levels[depth];
    if (level.exact) return level.exact->plan->apply(exec, b, x);
    Output other = level.A.work[0];
    smooth(exec, level, b, x, other, from_zero);
    if (level.transfer) {
      const Transfer& transfer = *level.transfer;
      level.A.plan.apply(exec, Scalar(-1), x, Scalar(0), other, {.b = b});
      transfer.restriction.apply(exec, other, transfer.coarse_b);
      cycle(exec, depth + 1, transfer.coarse_b, transfer.coarse_x, true);
      if (options.cycle == MultigridCycle::w && !levels[depth + 1].exact) {
        cycle(exec, depth + 1, transfer.coarse_b, transfer.coarse_x, false);
      }
      transfer.prolongation.apply(exec, Scalar(1), transfer.coarse_x, Scalar(1), x);
    }
    smooth(exec, level, b, x, other, false);
  }

  const Level& level_at(const char* call, int level, std::int64_t count) const {
    if (level < 0 || level >= count) {
      throw ArgumentError(detail::message(call, ": level is ", level, " but must be at least 0 and below ", count));
    }
    return levels[level];
  }
};

template <class Scalar, class Space, class Index, class Offset>
Multigrid<Scalar, Space, Index, Offset>::Multigrid(const ExecutionSpaceOf<Space>& exec,
                                                   const Csr<Scalar, Space, Index, Offset>& A,
                                                   const MultigridOptions& options, const NearNull* near_null_space)
    : state_(std::make_shared<State>()) {
  constexpr const char* call = "Multigrid";
  detail::check_solver_options(call, options);
  state_->options = options;
  state_->add_level(exec, A, nullptr,
                    {.expected_products = 5 * State::expected_cycles, .fixed_values = options.fixed_values});
  state_->build(
      exec, detail::NearNullSpace<Scalar, Space>::of(call, exec, A.rows(), options.unknowns_per_node, near_null_space));
  state_->describe();
  exec.fence("lacuna::multigrid");
}

template <class Scalar, class Space, class Index, class Offset>
void Multigrid<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec,
                                                    const InputVector<Scalar, Space>& b,
                                                    const OutputVector<Scalar, Space>& x) const {
  state_->levels.front().A.diagonal.check_vectors("Multigrid::apply", b.view(), x.view(), false);
  if (!state_->held()) state_->levels.front().A.follow_diagonal(exec);
  state_->cycle(exec, 0, b.view(), x.view(), true);
}

template <class Scalar, class Space, class Index, class Offset>
void Multigrid<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                            const Csr<Scalar, Space, Index, Offset>& A) {
  state_->update_values(exec, A);
}

template <class Scalar, class Space, class Index, class Offset>
Index Multigrid<Scalar, Space, Index, Offset>::rows() const {
  return state_->levels.front().A.matrix().rows();
}

template <class Scalar, class Space, class Index, class Offset>
Operator<Scalar, Space> Multigrid<Scalar, Space, Index, Offset>::matrix_operator() {
  return state_->levels.front().A.plan;
}

template <class Scalar, class Space, class Index, class Offset>
const MultigridReport& Multigrid<Scalar, Space, Index, Offset>::report() const {
  return state_->report;
}

template <class Scalar, class Space, class Index, class Offset>
const Csr<Scalar, Space, Index, Offset>& Multigrid<Scalar, Space, Index, Offset>::matrix(int level) const {
  return state_->level_at("Multigrid::matrix", level, std::ssize(state_->levels)).A.matrix();
}

template <class Scalar, class Space, class Index, class Offset>
const Csr<Scalar, Space, Index, Offset>& Multigrid<Scalar, Space, Index, Offset>::prolongator(int level) const {
  return state_->level_at("Multigrid::prolongator", level, std::ssize(state_->levels) - 1)
      .transfer->coarsening.prolongator;
}

LACUNA_DEFINE_PLAN_STATE(Multigrid)

#define INSTANTIATE(Scalar, Space, Index, Offset) template class Multigrid<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
