// The hierarchy of levels, and the cycle through it.
#include "base/message.hpp"
#include "solve/multigrid/coarsening.hpp"
#include "solve/multigrid/dense_inverse.hpp"
#include "solve/precondition/smoothing.hpp"
#include "solve/registry.hpp"

#include <lacuna/error.hpp>
#include <lacuna/multigrid.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
class Hierarchy final : public MultigridModel<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;

  /// What a few solves take, which decides whether a conversion is repaid.
  static constexpr std::int64_t expected_cycles = 50;

  /// The cycle sees the four operators alone. The last level has no P and R, and if it is solved exactly, no smoother.
  struct Level {
    std::shared_ptr<ScaledMatrix<Scalar, Space>> A;
    const Scalar* magnitudes;
    Operator<Scalar, Space> P = {};
    Operator<Scalar, Space> R = {};
    Built<Scalar, Space> smoother = {};
    std::unique_ptr<Coarsening<Scalar, Space>> coarsening = {};
    Output coarse_b = {};
    Output coarse_x = {};
  };

 public:
  Hierarchy(Setup<Scalar, Space>& finest, MultigridOptions options)
      : MultigridModel<Scalar, Space>(finest.matrix), cycle_(options.cycle) {
    const Exec& exec = finest.exec;
    if (this->rows() % options.unknowns_per_node != 0) {
      throw ShapeError(message("Multigrid: ", finest.matrix.spread() ? "a rank" : "the matrix", " has ", this->rows(),
                               " rows, which nodes of ", options.unknowns_per_node, " unknowns do not divide"));
    }
    NearNullSpace<Scalar, Space> near_null{options.unknowns_per_node, finest.near_null_space};
    // Aggregates are irregular, so on a CPU no format beats CSR for what is made of them, unless nodes give it blocks.
    SpmvOptions coarse_plan{.in_place = !is_gpu<Exec> && near_null.count() == 1, .fixed_values = true};

    finest.scaled("Multigrid", options.fixed_values, {.expected_products = 5 * expected_cycles});
    this->finest_product = finest.product();
    for (Setup<Scalar, Space> setup = finest;;) {
      coarse_plan.expected_products = 4 * expected_cycles;
      const Scalar* const magnitudes = levels_.empty() ? nullptr : levels_.back().coarsening->magnitudes.data();
      Level& level = levels_.emplace_back(Level{setup.scaled("Multigrid", true, coarse_plan), magnitudes});
      MultigridLevel& described = this->report.levels.emplace_back(describe_level(setup));
      if (described.rows <= options.coarse_rows) {
        exact_ = invert_level(setup, level.A->diagonal, magnitudes);
        break;
      }
      setup.sweeps = options.sweeps;
      setup.fixed_values = setup.fixed_values || options.fixed_values;
      on_level(levels_.size() - 1, [&] { level.smoother = build_smoother(setup, options.smoother); });
      if (levels_.size() == 1) this->parts.push_back(level.smoother.get());
      if (std::ssize(levels_) < options.max_levels)
        level.coarsening = coarsen_by_aggregation(exec, *level.A, magnitudes, options, near_null);
      if (!level.coarsening) break;
      options.aggressive = false;

      coarse_plan.expected_products = expected_cycles;
      SpmvOptions restricting = coarse_plan;
      restricting.operation = level.coarsening->operation;
      // A transposed plan keeps a copy.
      if (restricting.operation != Operation::none && std::exchange(restricting.in_place, false))
        restricting.format = Format::csr;
      ProductFacts facts;
      level.R = plan_product(exec, level.coarsening->restriction, restricting, setup.transfer, facts);
      level.P = plan_product(exec, level.coarsening->prolongator, coarse_plan, setup.transfer, facts);
      described.prolongator_nnz = level.coarsening->prolongator_nnz;
      described.smoothed_prolongator = level.coarsening->is_smoothed;
      std::tie(described.prolongator_neighbors, described.prolongator_sent_bytes) = busiest(facts.exchange);
      level.coarse_b = allocate<Scalar>(exec, "lacuna::multigrid::b", level.P.cols());
      level.coarse_x = allocate<Scalar>(exec, "lacuna::multigrid::x", level.P.cols());
      setup = setup.derived(level.coarsening->coarse);
    }
    describe(exec);
  }

  void apply(const Exec& exec, const Input& b, const Output& x) override {
    levels_.front().A->prepare("Multigrid::apply", exec, b, x, this->held());
    cycle(exec, 0, b, x, true);
  }

  void take_values(Refresh<Scalar, Space>& refresh) override {
    Refresh<Scalar, Space> back{refresh.call, refresh.exec, levels_.front().A->diagonal.matrix};
    try {
      this->together([&] { refresh_level(refresh, 0); });
    } catch (const PivotError&) {
      // A smoother may refuse values that the product, which a solver shares, has taken.
      const bool moved = back.matrix.values().data() != levels_.front().A->diagonal.matrix.values().data();
      if (this->partition().ranks().sum(std::int64_t{moved}) > 0) refresh_level(back, 0);
      throw;
    }
    describe(refresh.exec);
  }
  void follow_values(const Exec& exec) override { levels_.front().A->follow_values("Multigrid", exec, *this); }

  const AnyMatrix<Scalar, Space>& matrix_at(int level, bool prolongator) const override {
    if (const std::int64_t count = std::ssize(levels_) - (prolongator ? 1 : 0); level < 0 || level >= count) {
      throw ArgumentError(message("Multigrid::", prolongator ? "prolongator" : "matrix", ": level is ", level,
                                  " but must be at least 0 and below ", count));
    }
    return prolongator ? levels_[level].coarsening->prolongator : levels_[level].A->diagonal.matrix;
  }

 private:
  /// It smooths twice, so the result comes back to the vector that it was given.
  void cycle(const Exec& exec, std::size_t depth, const Input& b, Output x, bool from_zero) const {
    const Level& level = levels_[depth];
    if (!level.smoother) return OperatorAccess::model(exact_->plan)->apply(exec, b, x);
    auto& smoother = dynamic_cast<Smoothing<Scalar, Space>&>(*level.smoother);
    Output other = level.A->work[0];
    smoother.smooth(exec, b, x, other, from_zero);
    if (level.P) {
      level.A->multiply(exec, Scalar(-1), x, Scalar(0), other, {.b = b});
      OperatorAccess::model(level.R)->apply(exec, other, level.coarse_b);
      cycle(exec, depth + 1, level.coarse_b, level.coarse_x, true);
      if (cycle_ == MultigridCycle::w && levels_[depth + 1].smoother)
        cycle(exec, depth + 1, level.coarse_b, level.coarse_x, false);
      OperatorAccess::model(level.P)->apply_fused(exec, Scalar(1), level.coarse_x, Scalar(1), x, {});
    }
    smoother.smooth(exec, b, x, other, false);
  }

  /// A bad pivot on a coarse level is in no row of the caller's matrix.
  template <class Work>
  void on_level(std::size_t depth, const Work& work) const {
    if (depth == 0) return work();
    try {
      const Partition& rows = levels_[depth].A->diagonal.rows;
      rows.ranks().together(work, {}, rows.first());
    } catch (const PivotError& error) {
      throw PivotError(message(error.what(), "; that is the matrix of multigrid's level ", depth), -1);
    }
  }

  void refresh_level(Refresh<Scalar, Space>& refresh, std::size_t depth) {
    const Level& level = levels_[depth];
    level.A->update_values(refresh);
    if (!level.smoother) return exact_->update_values(refresh.exec, level.A->diagonal, level.magnitudes);
    on_level(depth, [&] { refresh.visit(level.smoother.get()); });
    if (!level.coarsening) return;
    level.coarsening->update_values(refresh.exec, *level.A, level.magnitudes);
    Refresh<Scalar, Space>{refresh.call, refresh.exec, level.coarsening->restriction}.visit(
        OperatorAccess::model(level.R));
    Refresh<Scalar, Space>{refresh.call, refresh.exec, level.coarsening->prolongator}.visit(
        OperatorAccess::model(level.P));
    Refresh<Scalar, Space> coarse{refresh.call, refresh.exec, level.coarsening->coarse};
    refresh_level(coarse, depth + 1);
  }

  /// The most neighbours that a rank has, and the most bytes that one sends.
  std::pair<int, std::int64_t> busiest(const distributed::ExchangeReport& exchange) const {
    const Ranks& ranks = in_step(this->partition());
    return {static_cast<int>(ranks.max(exchange.neighbors)),
            static_cast<std::int64_t>(ranks.max(static_cast<double>(exchange.sent_bytes)))};
  }

  MultigridLevel describe_level(const Setup<Scalar, Space>& setup) const {
    const auto& A = setup.matrix;
    const Ranks& ranks = in_step(this->partition());
    const std::int64_t ghost_nnz = A.spread() ? A.spread()->ghost_values().size() : 0;
    MultigridLevel level{A.row_partition().global_size(), ranks.sum(A.nnz() + ghost_nnz), setup.facts.format};
    level.ranks = static_cast<int>(ranks.sum(std::int64_t{A.rows() > 0}));
    std::tie(level.neighbors, level.sent_bytes) = busiest(setup.facts.exchange);
    return level;
  }

  void describe(const Exec& exec) {
    MultigridReport& all = this->report;
    all.exact_last_level = exact_ != nullptr;
    all.grid_complexity = all.operator_complexity = 1;
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      MultigridLevel& level = all.levels[k];
      level.largest_eigenvalue = levels_[k].smoother ? levels_[k].A->largest_eigenvalue(exec) : 0;
      if (k == 0) continue;
      all.grid_complexity += static_cast<double>(level.rows) / static_cast<double>(all.levels[0].rows);
      all.operator_complexity += static_cast<double>(level.nnz) / static_cast<double>(all.levels[0].nnz);
    }
  }

  MultigridCycle cycle_;
  std::vector<Level> levels_;
  std::unique_ptr<ExactSolve<Scalar, Space>> exact_;
};

template <class Scalar, class Space>
Built<Scalar, Space> MultigridMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  complete(options.smoother, MethodRole::smoother, "smoother.");
  return std::make_shared<Hierarchy<Scalar, Space>>(setup, options);
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE_BUILD(MultigridMethod, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
