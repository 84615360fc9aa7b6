// Building a solver from a tree, and going on to the next choice when one fails.
#include "base/message.hpp"
#include "solve/choice_rules.hpp"
#include "solve/columns.hpp"
#include "solve/krylov/model.hpp"
#include "solve/precondition/fields.hpp"
#include "solve/registry.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/error.hpp>
#include <lacuna/multigrid.hpp>
#include <lacuna/solver.hpp>
#include <lacuna/statistics.hpp>

namespace lacuna {
namespace detail {

/// Every rank makes the same calls, and comes to the same choices.
template <class Scalar, class Space>
class Chooser final : public SolverModel<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Krylov = KrylovModel<Scalar, Space>;
  using Limits = std::numeric_limits<RealOf<Scalar>>;

  struct Attempt {
    SolveChoice choice = {};
    std::shared_ptr<Krylov> solver = {};
    SolverReport report = {};
    std::shared_ptr<MultigridModel<Scalar, Space>> hierarchy = {};
    bool has_solved = false;
  };

  /// What the choices have come to for one right-hand side.
  struct Trials {
    std::vector<std::string> outcomes = {};
    SlowChoices slow = {};
    bool refused_for_size = false;
    std::exception_ptr failure = {};
    std::optional<SolveResult> best = {};
    std::size_t best_place = 0;
    Vector<Scalar, Space> best_x = {};  ///< Unless it is in x.
  };

  struct Refusal {
    Config config;
    std::string cause;
  };

 public:
  static Operator<Scalar, Space> make(const Exec& exec, const AnyMatrix<Scalar, Space>& A, const Config& config,
                                      const SolverInputs<Scalar, Space>& inputs) {
    const auto made = std::make_shared<Chooser>(exec, A, config, inputs);
    return OperatorAccess::from_model(made, made->current_.solver->A);
  }

  Chooser(const Exec& exec, const AnyMatrix<Scalar, Space>& A, const Config& config,
          const SolverInputs<Scalar, Space>& inputs)
      : asked_(config), inputs_(inputs), rows_(A.row_partition()) {
    const Kokkos::Timer timer;
    const Config whole = together([&] { return complete(config, MethodRole::solver); });
    together(
        [&] {
          Setup<Scalar, Space> checked("Solver", exec, A, false);
          if (inputs.near_null_space.count > 0) checked.set_near_null_space("Solver", inputs.near_null_space);
          near_null_space_ = checked.near_null_space;
          checked.matrix.visit([&](const auto& block) { matrix_ = {block, A.spread()}; });
          is_open_ = leaves_open(config);
          if (is_open_) guess_ = allocate<Scalar>(exec, "lacuna::solver::guess", A.rows());
        },
        settings_of(whole, inputs.near_null_space.count) + (inputs.fixed_values ? " and fixed values" : ""));
    if (rows_.ranks().sum(together([&] { return std::int64_t(inputs.fields.view().size()); })) > 0)
      fields_ = together([&] { return checked_fields(exec, inputs.fields.view(), rows()); });
    choose(exec, matrix_);
    report_.setup_seconds = current_.report.setup_seconds = timer.seconds();
  }

  const SolverReport& report() const { return report_; }

  SolveResult solve(const Exec& exec, const InputVector<Scalar, Space>& b, const OutputVector<Scalar, Space>& x,
                    bool as_operator) override {
    *column_ = 0;
    if (is_open_) {
      together([&] { current_.solver->check_vectors(b, x); });
      retry_refused(exec);
      if (!as_operator) copy(exec, x.view(), guess_);
      return try_in_turn(exec, b.view(), x.view(), as_operator, std::nullopt);
    }
    const SolveResult result = timed(current_, [&](Krylov& with) { return with.solve(exec, b, x, as_operator); });
    report_ = current_.report;
    return result;
  }

  /// A column that the present choice fails on goes on alone, from the best x that it has.
  std::vector<SolveResult> solve_several(const Exec& exec, const AnyVectors<const Scalar, Space>& b,
                                         const AnyVectors<Scalar, Space>& x) override {
    *column_ = 0;
    if (is_open_) retry_refused(exec);
    const Kokkos::Timer timer;
    const std::shared_ptr<Krylov> first = current_.solver;
    auto results = timed(current_, [&](Krylov& with) { return with.solve_several(exec, b, x); });
    report_ = current_.report;
    list_refusals();
    for (std::int64_t k = 0; is_open_ && k < x.count; ++k) {
      if (results[k].converged()) continue;
      const auto room = together([&] { return allocate<Scalar>(exec, "lacuna::solver::column", 2 * rows()); });
      const auto pair = vectors_at<Space>(room.data(), rows(), 2);
      copy_columns(exec, b.columns(k, 1), pair.columns(0, 1));
      copy_columns(exec, x.columns(k, 1), pair.columns(1, 1));
      copy(exec, pair.column(1), guess_);
      *column_ = k;
      results[k] = try_in_turn(exec, pair.column(0), pair.column(1), false,
                               current_.solver == first ? std::optional(results[k]) : std::nullopt);
      copy_columns(exec, pair.columns(1, 1), x.columns(k, 1));
      exec.fence("lacuna::solver");
    }
    current_.has_solved = true;
    report_.solve_seconds = timer.seconds();
    return results;
  }

  void update_values(Refresh<Scalar, Space>& refresh) override {
    try {
      refresh.visit(current_.solver.get());
      if (current_.hierarchy) report_.multigrid = current_.hierarchy->report;
      if (!refused_.empty()) choose(refresh.exec, refresh.matrix, true);
    } catch (const PivotError&) {
      if (!is_open_) throw;
      choose(refresh.exec, refresh.matrix);
    }
    matrix_ = refresh.matrix;
  }

  /// Within another solver, it keeps the choice that is being held alive, even if it goes on to the next.
  void follow_values(const Exec&) override {
    held_ = current_.solver;
    this->parts = {held_.get()};
  }

  void set_null_space(const Exec& exec, const AnyVectors<const Scalar, Space>& vectors) override {
    current_.solver->set_null_space(exec, vectors);
  }
  std::int64_t rows() const override { return matrix_.rows(); }
  bool takes(const AnyMatrix<Scalar, Space>& A) const override { return current_.solver->takes(A); }

 private:
  template <class Work>
  auto together(const Work& work, const std::string& settings = {}) const {
    return rows_.ranks().together(work, settings, rows_.first());
  }

  void copy(const Exec& exec, const Vector<Scalar, Space>& from, const Vector<Scalar, Space>& to) const {
    current_.solver->system(exec).copy(from, to);
  }

  MatrixTraits traits(const Exec& exec, const AnyMatrix<Scalar, Space>& A) const {
    if (!is_open_) return {rows_.global_size()};
    const auto own = together([&] { return A.visit([&](const auto& block) { return statistics(exec, block); }); });
    const Ranks& ranks = rows_.ranks();
    const double asymmetry = ranks.max(std::isnan(own.asymmetry) ? HUGE_VAL : own.asymmetry);
    const DiagonalSigns signs = count_diagonal_signs(exec, A);
    return {rows_.global_size(),
            signs.zeros,
            ranks.size() > 1 ? std::max(asymmetry, A.spread()->ghost_asymmetry(exec)) : asymmetry,
            signs.constraints(),
            fields_.has_value(),
            near_null_space_.extent(1) > 0};
  }

  template <class Solve>
  static auto timed(Attempt& attempt, const Solve& solve) {
    const Kokkos::Timer timer;
    auto result = solve(*attempt.solver);
    attempt.report.solve_seconds = timer.seconds();
    if (attempt.hierarchy) attempt.report.multigrid = attempt.hierarchy->report;
    return result;
  }

  /// The values that had a bad pivot may since have changed in place.
  void retry_refused(const Exec& exec) {
    if (!refused_.empty() && !inputs_.fixed_values && !this->held()) choose(exec, matrix_, true);
  }

  /// Starts with the present choice, unless that has given `known` for the x that is there.
  SolveResult try_in_turn(const Exec& exec, const Vector<const Scalar, Space>& b, const Vector<Scalar, Space>& x,
                          bool as_operator, const std::optional<SolveResult>& known) {
    Trials trials;
    const Attempt first = current_;
    std::optional<MatrixTraits> matrix;
    if (!try_choice(exec, b, x, as_operator, first.choice, trials, known)) {
      // Factors and blocks lag behind values that change in place, so they get a fresh start.
      const bool lags = first.has_solved && !inputs_.fixed_values && !first.hierarchy;
      for (const SolveChoice& listed : choices_for(asked_, matrix.emplace(traits(exec, matrix_)))) {
        if (!is_due(listed, trials.slow, trials.refused_for_size) || (listed.config == first.choice.config && !lags) ||
            std::ranges::count(refused_, listed.config, &Refusal::config) > 0) {
          continue;
        }
        if (try_choice(exec, b, x, as_operator, listed.turn == Turn::resumes ? resumed(trials.slow) : listed, trials,
                       {}))
          break;
      }
    }
    if (!trials.best) std::rethrow_exception(trials.failure);
    if (trials.best_x.size() > 0) copy(exec, trials.best_x, x);
    exec.fence("lacuna::solver");
    list_refusals();
    const auto best = trials.outcomes.begin() + trials.best_place;
    report_.tried_first.insert(report_.tried_first.end(), trials.outcomes.begin(), best);
    report_.tried_after.assign(best + 1, trials.outcomes.end());
    if (!trials.best->converged() && !as_operator)
      report_.advice = advice_for(matrix.value_or(MatrixTraits()), *trials.best, trials.refused_for_size);
    return *trials.best;
  }

  /// Returns whether no other choice should follow.
  bool try_choice(const Exec& exec, const Vector<const Scalar, Space>& b, const Vector<Scalar, Space>& x,
                  bool as_operator, const SolveChoice& choice, Trials& trials,
                  const std::optional<SolveResult>& known) {
    const std::size_t place = trials.outcomes.size();
    const std::string name = name_of(choice.config) + ": ";
    try {
      Attempt attempt = place == 0 ? current_ : build(exec, matrix_, choice);
      if (place > 0 && !as_operator) copy(exec, guess_, x);
      const SolveResult result =
          known ? *known : timed(attempt, [&](Krylov& with) { return with.solve(exec, b, x, as_operator); });
      attempt.has_solved = true;
      trials.outcomes.push_back(name + to_string(result));
      if (result.status == SolveStatus::too_slow && choice.turn != Turn::resumes)
        trials.slow.emplace_back(choice, result.scaled_residual);
      const bool is_best = !trials.best || result.converged() || result.scaled_residual < trials.best->scaled_residual;
      if (is_best) {
        trials.best = result;
        trials.best_place = place;
        trials.best_x = {};
        report_ = attempt.report;
      }
      if (is_final(choice, result)) {
        // A b that no choice has solved says nothing of which suits the next. A preconditioner need not solve it.
        if (is_best && (as_operator || result.status != SolveStatus::iteration_limit)) current_ = attempt;
        return true;
      }
      if (is_best) trials.best_x = together([&] { return copy_to<Space>(exec, x); });
    } catch (const Error& error) {
      const bool too_large = place > 0 && dynamic_cast<const MemoryError*>(&error) != nullptr;
      if (!too_large && dynamic_cast<const PivotError*>(&error) == nullptr) throw;
      trials.outcomes.resize(place);
      trials.outcomes.push_back(name + error.what());
      trials.failure = std::current_exception();
      if (preconditioner_of(choice.config) == "lu") trials.refused_for_size = too_large;
    }
    return false;
  }

  /// Takes the first choice that can be built. Changes nothing if there is none. If it only `retries` those that were
  /// refused, and they are refused again, the present choice stays.
  void choose(const Exec& exec, const AnyMatrix<Scalar, Space>& A, bool retries = false) {
    std::vector<Refusal> refused;
    std::exception_ptr failure;
    for (const SolveChoice& choice : choices_for(asked_, traits(exec, A))) {
      if (!may_come_first(choice)) break;
      if (retries && choice.config == first_built_) return;
      try {
        current_ = build(exec, A, choice);
      } catch (const Error& error) {
        const bool too_large = is_open_ && preconditioner_of(choice.config) == "lu" && !refused.empty() &&
                               dynamic_cast<const MemoryError*>(&error) != nullptr;
        if (!too_large && dynamic_cast<const PivotError*>(&error) == nullptr) throw;
        // A solve that fails asks again for factors that are too large, and so learns that it may ask for larger.
        if (!too_large) refused.push_back({choice.config, error.what()});
        failure = std::current_exception();
        continue;
      }
      first_built_ = choice.config;
      refused_ = refused;
      report_ = current_.report;
      return list_refusals();
    }
    std::rethrow_exception(failure);
  }

  void list_refusals() {
    for (const Refusal& each : refused_) report_.tried_first.push_back(name_of(each.config) + ": " + each.cause);
  }

  /// Elimination mostly fills the zeros on the diagonal, as it does those of Stokes flow. A shift could swamp such
  /// pivots, whose units it does not know, so it takes the least that adds the entries, unless one of them stays zero.
  Attempt build(const Exec& exec, const AnyMatrix<Scalar, Space>& A, const SolveChoice& choice) const {
    if (choice.shift_path.empty()) return build(exec, A, choice, std::nullopt);
    try {
      return build(exec, A, choice, 0);
    } catch (const PivotError&) {
      const auto values = together([&] { return copy_to<Kokkos::HostSpace>(exec, A.values()); });
      double largest = 0;
      for (std::size_t k = 0; k < values.size(); ++k) largest = std::max<double>(largest, Kokkos::abs(values(k)));
      return build(exec, A, choice,
                   rows_.ranks().max(std::isfinite(largest) ? largest : 0) * std::pow(Limits::epsilon(), 0.75));
    }
  }

  Attempt build(const Exec& exec, const AnyMatrix<Scalar, Space>& A, const SolveChoice& choice,
                std::optional<double> shift) const {
    const Kokkos::Timer timer;
    Attempt attempt{choice,
                    {},
                    {.config = choice.config,
                     .preconditioner = preconditioner_of(choice.config),
                     .shift = shift,
                     .reason = choice.reason}};
    if (shift) attempt.report.config.set(choice.shift_path, std::max<double>(*shift, Limits::min()));
    Setup<Scalar, Space> setup("Solver", exec, A, inputs_.fixed_values);
    setup.near_null_space = near_null_space_;
    setup.transfer = inputs_.transfer;
    setup.fields = fields_;
    attempt.solver = build_krylov(setup, attempt.report.config, attempt.hierarchy);
    if (attempt.hierarchy) attempt.report.multigrid = attempt.hierarchy->report;
    attempt.solver->budget = choice.budget;
    if (inputs_.monitor) {
      attempt.solver->options.monitor = [monitor = inputs_.monitor, column = column_](SolveProgress now) {
        now.column += *column;
        monitor(now);
      };
    }
    if (current_.solver) attempt.solver->null_space = current_.solver->null_space;
    attempt.report.method = attempt.solver->method;
    attempt.report.options = attempt.solver->options;
    attempt.report.setup_seconds = timer.seconds();
    return attempt;
  }

  std::shared_ptr<Krylov> build_krylov(Setup<Scalar, Space>& setup, const Config& tree,
                                       std::shared_ptr<MultigridModel<Scalar, Space>>& hierarchy) const {
    KrylovOptions options;
    read_options(tree, options.declared());
    Operator<Scalar, Space> A;
    Operator<Scalar, Space> M;
    if (find_method(options.preconditioner, MethodRole::preconditioner).role == MethodRole::solver) {
      const auto inner = build_krylov(setup, options.preconditioner, hierarchy);
      A = inner->A;
      M = OperatorAccess::from_model(inner, A);
    } else {
      setup.keeps_symmetry = needs_symmetry(method_of(tree));
      // A later matrix may have another duplicate of the communicator than the first, and the set-up runs on that.
      const Partition rows = setup.matrix.row_partition();
      const auto built =
          rows.ranks().together([&] { return build_preconditioner(setup, options.preconditioner); }, {}, rows.first());
      hierarchy = std::dynamic_pointer_cast<MultigridModel<Scalar, Space>>(built);
      M = OperatorAccess::from_model(built, M);
      A = rows.ranks().together([&] { return setup.product(); }, {}, rows.first());
      if (!setup.matrix.spread()) A.set_partitions(rows_, rows_);
    }
    return Krylov::make(setup.exec, method_of(tree), A, M, options);
  }

  Config asked_;
  SolverInputs<Scalar, Space> inputs_;
  Partition rows_;
  AnyMatrix<Scalar, Space> matrix_;
  Dense<Scalar, Space> near_null_space_;
  std::optional<Vector<const std::int32_t, Space>> fields_;
  /// For the monitor, the right-hand side that is being solved alone.
  std::shared_ptr<std::int64_t> column_ = std::make_shared<std::int64_t>(0);
  bool is_open_ = false;
  Vector<Scalar, Space> guess_;
  Attempt current_;
  Config first_built_;
  std::vector<Refusal> refused_;  ///< The choices before that, which met a bad pivot in the set-up.
  SolverReport report_;
  std::shared_ptr<Krylov> held_;
};

}  // namespace detail

std::string to_string(const SolverReport& report) {
  std::string text = detail::name_of(report.config) + ", since " + report.reason + '\n';
  for (const std::string& outcome : report.tried_first) text += "tried first: " + outcome + '\n';
  for (const std::string& outcome : report.tried_after) text += "tried after: " + outcome + '\n';
  if (!report.advice.empty()) text += "what to try: " + report.advice + '\n';
  return text;
}

template <class Scalar, class Space>
Solver<Scalar, Space>::Solver(const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A,
                              const Config& config, const SolverInputs<Scalar, Space>& inputs)
    : IterativeSolver<Scalar, Space>("Solver", detail::Chooser<Scalar, Space>::make(exec, A, config, inputs)) {}

template <class Scalar, class Space>
const SolverReport& Solver<Scalar, Space>::report() const {
  return this->template model<detail::Chooser<Scalar, Space>>().report();
}

#define INSTANTIATE(Scalar, Space, ...) template class Solver<Scalar, Space>;
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna
