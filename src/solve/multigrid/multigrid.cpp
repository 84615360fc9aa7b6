// The hierarchy of levels, and the cycle through it.
#include "base/message.hpp"
#include "device/pool.hpp"
#include "kernels/spmv/format_rules.hpp"
#include "solve/multigrid/coarsening.hpp"
#include "solve/multigrid/dense_inverse.hpp"
#include "solve/multigrid/profile.hpp"
#include "solve/multigrid/samples.hpp"
#include "solve/multigrid/single_cycle.hpp"
#include "solve/precondition/smoothing.hpp"
#include "solve/registry.hpp"

#include <lacuna/error.hpp>
#include <lacuna/multigrid.hpp>
#include <lacuna/nodes.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
class Hierarchy final : public MultigridModel<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;
  using Inputs = AnyVectors<const Scalar, Space>;
  using Outputs = AnyVectors<Scalar, Space>;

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
    WorkVectors<Scalar, Space> coarse_b = {};
    WorkVectors<Scalar, Space> coarse_x = {};
    CouplingSample<Scalar, Space> couplings = {};
    std::unique_ptr<ExactSolve<Scalar, Space>> exact = {};
  };

  struct Levels {
    std::vector<Level> all = {};
    MultigridReport report = {};
    bool is_relaxed = false;  ///< Whether the near-null vector had to be found.
  };

 public:
  Hierarchy(Setup<Scalar, Space>& finest, const MultigridOptions& options)
      : MultigridModel<Scalar, Space>(finest.matrix),
        options_(options),
        wants_single_(wants_single(finest, options)),
        finest_(with_shared_plans(finest)) {
    this->finest_product = finest.product();
    build(finest.exec, finest.matrix);
  }

  void apply(const Exec& exec, const Input& b, const Output& x) override {
    levels_.front().A->prepare("Multigrid::apply", exec, b, x, this->held());
    cycle(exec, 0, as_vectors(b), as_vectors(x), true);
  }

  void apply_roughly(const Exec& exec, const Input& b, const Output& x) override {
    this->report.single_precision ? single_->apply(exec, b.data(), x.data()) : apply(exec, b, x);
  }
  bool raise_precision() override { return std::exchange(this->report.single_precision, false); }

  void apply_several(const Exec& exec, const Inputs& b, const Outputs& x) override {
    if (x.count == 1) return apply(exec, b.column(0), x.column(0));
    const Outputs interleaved = levels_.front().A->work[1].interleaved(exec, x.count);
    cycle(exec, 0, b, interleaved, true);
    copy_columns(exec, interleaved, x);
  }

  void take_values(Refresh<Scalar, Space>& refresh) override {
    Refresh<Scalar, Space> back{refresh.call, refresh.exec, levels_.front().A->diagonal.matrix};
    raise_precision();
    try {
      this->together([&] { refresh_level(refresh, 0); });
    } catch (const PivotError&) {
      // A smoother may refuse values that the product, which a solver shares, has taken.
      const bool moved = back.matrix.values().data() != levels_.front().A->diagonal.matrix.values().data();
      if (this->partition().ranks().sum(std::int64_t{moved}) > 0) refresh_level(back, 0);
      round_values(refresh.exec);
      throw;
    }
    const auto has_moved = [&](const Level& level) {
      return level.smoother && level.couplings.have_moved(refresh.exec, level.A->diagonal.matrix);
    };
    if (!options_.rebuild || std::ranges::none_of(levels_, has_moved)) {
      describe(refresh.exec);
      return round_values(refresh.exec);
    }
    build(refresh.exec, refresh.matrix);
    ++this->report.rebuilds;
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
  /// Its plans then leave the values in place, so that the rounded ones can share their analysis.
  static bool wants_single(const Setup<Scalar, Space>& finest, const MultigridOptions& options) {
    const CatalogEntry& smoother = find_method(options.smoother, MethodRole::smoother);
    const bool is_polynomial = smoother.role == MethodRole::smoother && smoother.type != MulticolorSmoother::names.type;
    return options.single_precision.value_or(is_gpu<Exec>) && is_polynomial && finest.is_applied_roughly &&
           !finest.matrix.spread() && !std::is_same_v<Scalar, SingleOf<Scalar>>;
  }

  /// The plans of the finest level last through every rebuild, since a solver shares its product.
  Setup<Scalar, Space> with_shared_plans(Setup<Scalar, Space>& finest) const {
    finest.scaled("Multigrid", options_.fixed_values,
                  {.expected_products = 5 * expected_cycles, .fixed_values = !wants_single_});
    Setup<Scalar, Space> kept = finest;
    kept.exec = {};
    kept.matrix = {};
    return kept;
  }

  /// Settles what the options leave to the matrix.
  MultigridOptions options_for(const Setup<Scalar, Space>& finest) const {
    MultigridOptions options = options_;
    const int asked = options.unknowns_per_node.value_or(1);
    if (this->rows() % asked != 0) {
      throw ShapeError(message("Multigrid: ", finest.matrix.spread() ? "a rank" : "the matrix", " has ", this->rows(),
                               " rows, which nodes of ", asked, " unknowns do not divide"));
    }
    int unknowns = asked;
    if (!options.unknowns_per_node && options.coarsening != MultigridCoarsening::classical)
      unknowns = find_unknowns_per_node(finest.exec, finest.matrix);
    const bool is_open = options.coarsening == MultigridCoarsening::automatic;
    if (is_open && asked == 1 && finest.near_null_space.extent(1) == 0 && !finest.keeps_symmetry &&
        is_convective(finest.exec, finest.matrix, unknowns)) {
      options.coarsening = MultigridCoarsening::classical;
    }
    const bool classical = options.coarsening == MultigridCoarsening::classical;
    if (!classical) options.coarsening = MultigridCoarsening::aggregation;
    if (!classical && (unknowns == asked || in_step(this->partition()).sum(this->rows() % unknowns) == 0))
      options.unknowns_per_node = unknowns;
    if (classical && find_method(options.smoother, MethodRole::smoother).type == "automatic")
      options.smoother = Smoother::l1_jacobi;
    return options;
  }

  void build(const Exec& exec, const AnyMatrix<Scalar, Space>& A) {
    const WorkspaceScope scope(exec);
    choose_levels(exec, A);
    if (wants_single_)
      single_ = make_single_cycle<Scalar, Space>(exec, cycle_levels(), options_.cycle == MultigridCycle::w);
    round_values(exec);
  }

  void round_values(const Exec& exec) {
    this->report.single_precision = single_ && single_->take_values(exec, cycle_levels());
  }

  /// None unless all smoothers are polynomials, and all plans leave the values in place.
  std::vector<CycleLevel<Scalar, Space>> cycle_levels() const {
    const auto planned = [](const AnyMatrix<Scalar, Space>& A, const Operator<Scalar, Space>& plan) {
      return PlannedMatrix<Scalar, Space>{
          A, dynamic_cast<const AnalysedPattern<Scalar, Space>*>(OperatorAccess::model(plan)->plan_state())};
    };
    if (copies_values(this->report.levels.front().format)) return {};
    std::vector<CycleLevel<Scalar, Space>> all;
    for (const Level& level : levels_) {
      const auto& diagonal = level.A->diagonal;
      if (level.exact) {
        all.push_back({planned(level.exact->own_rows, level.exact->plan), {diagonal.values.data()}, level.magnitudes});
        break;
      }
      const auto steps = dynamic_cast<const Smoothing<Scalar, Space>&>(*level.smoother).polynomial();
      if (!steps) return {};
      all.push_back({planned(diagonal.matrix, level.A->product), *steps, level.magnitudes});
      if (!level.coarsening) break;
      all.back().P = planned(level.coarsening->prolongator, level.P);
      all.back().R = planned(level.coarsening->restriction, level.R);
    }
    return all;
  }

  void choose_levels(const Exec& exec, const AnyMatrix<Scalar, Space>& A) {
    Levels made = build_levels(exec, A, std::nullopt);
    const bool is_guessed = made.is_relaxed && made.all.size() > 1;
    exchange_levels(exec, made);
    if (!is_guessed) return;
    made = {};
    const Operator<Scalar, Space> one_cycle(
        this->rows(), this->rows(),
        [this](const Exec& on, const Input& b, const Output& x) { cycle(on, 0, as_vectors(b), as_vectors(x), true); });
    // A hierarchy that passes this takes some 30 iterations in a solve, which a second set-up would not repay.
    const auto guess = try_profile(exec, *levels_.front().A, one_cycle, 8).better_guess;
    if (!guess) return;
    try {
      this->together([&] { made = build_levels(exec, A, guess); });
    } catch (const PivotError&) {
      return;
    }
    exchange_levels(exec, made);
    // On a singular matrix the better profile is the worse: it leaves the last level a pivot that magnifies rounding.
    if (!try_profile(exec, *levels_.front().A, one_cycle, 100).has_converged) exchange_levels(exec, made);
  }

  void exchange_levels(const Exec& exec, Levels& other) {
    single_.reset();
    std::swap(levels_, other.all);
    std::swap(this->report, other.report);
    this->parts.assign(levels_.front().smoother ? 1 : 0, levels_.front().smoother.get());
    describe(exec);
  }

  Levels build_levels(const Exec& exec, const AnyMatrix<Scalar, Space>& A, const std::optional<Output>& guess) const {
    Setup<Scalar, Space> setup = finest_;
    setup.exec = exec;
    setup.matrix = A;
    MultigridOptions options = options_for(setup);
    NearNullSpace<Scalar, Space> near_null{options.unknowns_per_node.value_or(1), setup.near_null_space};
    near_null.guess = guess;
    MultigridReport made{.coarsening = options.coarsening,
                         .unknowns_per_node = near_null.unknowns_per_node,
                         .rebuilds = this->report.rebuilds};
    // Aggregates are irregular, so on a CPU no format beats CSR for what is made of them, unless nodes give it blocks.
    SpmvOptions coarse_plan{.in_place = !is_gpu<Exec> && near_null.count() == 1, .fixed_values = !wants_single_};
    std::vector<Level> levels;
    for (;;) {
      coarse_plan.expected_products = 4 * expected_cycles;
      const Scalar* const magnitudes = levels.empty() ? nullptr : levels.back().coarsening->magnitudes.data();
      Level& level = levels.emplace_back(Level{setup.scaled("Multigrid", true, coarse_plan), magnitudes});
      MultigridLevel& described = made.levels.emplace_back(describe_level(setup));
      if (described.rows <= options.coarse_rows) {
        level.exact = invert_level(setup, level.A->diagonal, magnitudes);
        break;
      }
      setup.sweeps = options.sweeps;
      setup.fixed_values = setup.fixed_values || options.fixed_values;
      on_level(level, levels.size() - 1, [&] { level.smoother = build_smoother(setup, options.smoother); });
      if (options.rebuild) level.couplings = {exec, setup.matrix};
      if (std::ssize(levels) == options.max_levels) break;
      level.coarsening = options.coarsening == MultigridCoarsening::classical
                             ? coarsen_classically(setup, magnitudes, options)
                             : coarsen_by_aggregation(setup, magnitudes, options, near_null);
      if (!level.coarsening) break;
      options.aggressive = false;
      coarse_plan.expected_products = expected_cycles;
      plan_transfers(setup, coarse_plan, level, described);
      setup = setup.derived(level.coarsening->coarse);
    }
    exec.fence("lacuna::multigrid");
    in_step(this->partition());
    return {std::move(levels), made, near_null.is_relaxed};
  }

  void plan_transfers(const Setup<Scalar, Space>& setup, const SpmvOptions& plan, Level& level,
                      MultigridLevel& described) const {
    const auto& coarsening = *level.coarsening;
    SpmvOptions restricting = plan;
    restricting.operation = coarsening.operation;
    // A transposed plan keeps a copy.
    if (restricting.operation != Operation::none && std::exchange(restricting.in_place, false))
      restricting.format = Format::csr;
    ProductFacts facts;
    level.R = plan_product(setup.exec, coarsening.restriction, restricting, setup.transfer, facts);
    level.P = plan_product(setup.exec, coarsening.prolongator, plan, setup.transfer, facts);
    described.prolongator_nnz = coarsening.prolongator_nnz;
    described.smoothed_prolongator = coarsening.is_smoothed;
    std::tie(described.prolongator_neighbors, described.prolongator_sent_bytes) = busiest(facts.exchange);
    level.coarse_b = {setup.exec, "lacuna::multigrid::b", coarsening.coarse.row_partition()};
    level.coarse_x = {setup.exec, "lacuna::multigrid::x", coarsening.coarse.row_partition()};
  }

  /// It smooths twice, so the result comes back to the vectors that it was given.
  void cycle(const Exec& exec, std::size_t depth, const Inputs& b, Outputs x, bool from_zero) {
    Level& level = levels_[depth];
    if (level.exact) return multiply_columns(exec, level.exact->plan, 1, b, 0, x);
    auto& smoother = dynamic_cast<Smoothing<Scalar, Space>&>(*level.smoother);
    Outputs other = level.A->work[0].interleaved(exec, x.count);
    smoother.smooth(exec, b, x, other, from_zero);
    if (level.P) {
      const Outputs coarse_b = level.coarse_b.interleaved(exec, x.count);
      const Outputs coarse_x = level.coarse_x.interleaved(exec, x.count);
      multiply_columns(exec, level.A->product, -1, x, 0, other, {.b = b});
      multiply_columns(exec, level.R, 1, other, 0, coarse_b);
      cycle(exec, depth + 1, coarse_b, coarse_x, true);
      if (options_.cycle == MultigridCycle::w && levels_[depth + 1].smoother)
        cycle(exec, depth + 1, coarse_b, coarse_x, false);
      multiply_columns(exec, level.P, 1, coarse_x, 1, x);
    }
    smoother.smooth(exec, b, x, other, false);
  }

  /// A bad pivot on a coarse level is in no row of the caller's matrix.
  template <class Work>
  static void on_level(const Level& level, std::size_t depth, const Work& work) {
    if (depth == 0) return work();
    try {
      const Partition& rows = level.A->diagonal.rows;
      rows.ranks().together(work, {}, rows.first());
    } catch (const PivotError& error) {
      throw PivotError(message(error.what(), "; that is the matrix of multigrid's level ", depth), -1);
    }
  }

  void refresh_level(Refresh<Scalar, Space>& refresh, std::size_t depth) {
    const Level& level = levels_[depth];
    level.A->update_values(refresh);
    if (level.exact) return level.exact->update_values(refresh.exec, level.A->diagonal, level.magnitudes);
    on_level(level, depth, [&] { refresh.visit(level.smoother.get()); });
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
    all.exact_last_level = levels_.back().exact != nullptr;
    all.grid_complexity = all.operator_complexity = 1;
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      MultigridLevel& level = all.levels[k];
      const bool estimates = levels_[k].smoother && all.coarsening == MultigridCoarsening::aggregation;
      level.largest_eigenvalue = estimates ? levels_[k].A->largest_eigenvalue(exec) : 0;
      if (k == 0) continue;
      all.grid_complexity += static_cast<double>(level.rows) / static_cast<double>(all.levels[0].rows);
      all.operator_complexity += static_cast<double>(level.nnz) / static_cast<double>(all.levels[0].nnz);
    }
  }

  MultigridOptions options_;
  bool wants_single_;
  Setup<Scalar, Space> finest_;  ///< Without an instance and a matrix.
  std::vector<Level> levels_;
  std::unique_ptr<SingleCycle<Scalar, Space>> single_;
};

template <class Scalar, class Space>
Built<Scalar, Space> MultigridMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  complete(options.smoother, MethodRole::smoother, "smoother.");
  return std::make_shared<Hierarchy<Scalar, Space>>(setup, options);
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE_BUILD(MultigridMethod, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
