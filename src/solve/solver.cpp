// Solver: going on to the next choice when one fails.
#include "base/message.hpp"
#include "matrix/asymmetry.hpp"
#include "matrix/value_watch.hpp"
#include "solve/attempt.hpp"
#include "solve/columns.hpp"
#include "solve/precondition/fields.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/error.hpp>
#include <lacuna/solver.hpp>

namespace lacuna {
namespace detail {

/// Every rank makes the same calls, and comes to the same choices.
template <class Scalar, class Space>
class Chooser final : public SolverModel<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Krylov = KrylovModel<Scalar, Space>;
  using Candidate = Attempt<Scalar, Space>;

  struct Trials : Findings {
    std::vector<std::string> outcomes = {};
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
      : asked_(config), given_{A.row_partition(), inputs.fixed_values, inputs.transfer} {
    const Kokkos::Timer timer;
    const Config whole = together([&] { return complete(config, MethodRole::solver); });
    together(
        [&] {
          Setup<Scalar, Space> checked("Solver", exec, A, false);
          if (inputs.near_null_space.count > 0) checked.set_near_null_space("Solver", inputs.near_null_space);
          given_.near_null_space = checked.near_null_space;
          if (const auto& product = given_.product = inputs.product)
            require_size("Solver", "the operator", product.rows(), product.cols(), A.rows(), A.rows());
          checked.matrix.visit([&](const auto& block) { matrix_ = {block, A.spread()}; });
          is_open_ = leaves_open(config);
          if (is_open_) guess_ = allocate<Scalar>(exec, "lacuna::solver::guess", A.rows());
        },
        settings_of(whole, inputs.near_null_space.count) + (inputs.fixed_values ? " and fixed values" : "") +
            (inputs.product ? " and an operator" : ""));
    if (given_.rows.ranks().sum(together([&] { return std::int64_t(inputs.fields.view().size()); })) > 0)
      given_.fields = together([&] { return checked_fields(exec, inputs.fields.view(), rows()); });
    if (inputs.monitor) {
      given_.monitor = [monitor = inputs.monitor, column = column_](SolveProgress now) {
        now.column += *column;
        monitor(now);
      };
    }
    choose(exec, matrix_);
    report_.setup_seconds = current_.report.setup_seconds = timer.seconds();
  }

  const SolverReport& report() const { return report_; }

  /// The present choice, after a trial solve unless it can be trusted.
  Candidate proven(const Exec& exec) {
    if (!is_open_ || !needs_trial(asked_, current_.choice, current_.report.multigrid)) return current_;
    SolverOptions options = current_.solver->options;
    options.restart = SolverOptions().restart;
    options.max_iterations = most_trial_iterations;
    change_trees(
        [&](Config& tree) { tree.set("restart", options.restart).set("max_iterations", options.max_iterations); });
    const std::shared_ptr<Krylov> narrow = current_.solver;
    current_.solver = Krylov::make(exec, narrow->method, narrow->A, narrow->M, options);
    current_.solver->budget = narrow->budget;
    const auto x = together([&] { return allocate<Scalar>(exec, "lacuna::solver::trial", rows()); });
    Kokkos::deep_copy(exec, x, Scalar(0));
    solve(exec, trial_right_hand_side(exec, narrow->A), x, false);
    return current_;
  }

  void set_tolerances(double relative, double absolute, std::int64_t iterations) {
    const auto set = [&](Config& tree) {
      tree.set("relative_tolerance", relative).set("absolute_tolerance", absolute).set("max_iterations", iterations);
    };
    Config asked = asked_;
    together([&] { set(asked), validate(asked); }, message("tolerances ", relative, ", ", absolute, ", ", iterations));
    change_trees(set);
    for (SolverOptions* const options : {&current_.solver->options, &current_.report.options}) {
      options->relative_tolerance = relative;
      options->absolute_tolerance = absolute;
      options->max_iterations = iterations;
    }
  }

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

  /// A column that the present choice fails on goes on alone, from the best x that it has, and later groups start with
  /// the choice that has solved it. The report is that of the first that fails on all, or else tells what was given up.
  std::vector<SolveResult> solve_several(const Exec& exec, const AnyVectors<const Scalar, Space>& b,
                                         const AnyVectors<Scalar, Space>& x) override {
    if (is_open_) retry_refused(exec);
    const Kokkos::Timer timer;
    std::vector<SolveResult> results;
    std::optional<SolverReport> telling;
    do {
      const std::int64_t done = *column_ = std::ssize(results);
      const std::shared_ptr<Krylov> first = current_.solver;
      std::vector<std::optional<SolveResult>> group(1);
      try {
        const auto found = timed(current_, [&](Krylov& with) {
          return with.solve_groups(exec, b.columns(done, b.count - done), x.columns(done, x.count - done), is_open_);
        });
        group.assign(found.begin(), found.end());
      } catch (const PivotError&) {
        // Values have changed in place, and the next column alone finds the choice that suits them.
        if (!is_open_ || x.count == 0) throw;
      }
      report_ = current_.report;
      list_refusals();
      for (const std::optional<SolveResult>& known : group) {
        const std::shared_ptr<Krylov> before = current_.solver;
        const bool is_settled = known && (known->converged() || !is_open_);
        const SolveResult result =
            is_settled ? *known : try_column(exec, b, x, std::ssize(results), before == first ? known : std::nullopt);
        const bool tells = !is_settled && (!result.converged() || current_.solver != before);
        if (tells && std::ranges::all_of(results, &SolveResult::converged)) telling = report_;
        results.push_back(result);
      }
    } while (std::ssize(results) < x.count);
    if (telling) report_ = *telling;
    current_.has_solved = true;
    report_.solve_seconds = timer.seconds();
    return results;
  }

  void update_values(Refresh<Scalar, Space>& refresh) override {
    try {
      refresh.visit(current_.solver.get());
      if (current_.hierarchy) report_.multigrid = current_.hierarchy->report;
      if (is_displaced_ || !refused_.empty()) choose(refresh.exec, refresh.matrix, true);
    } catch (const Error& error) {
      if (!is_open_ || !is_refusal(error, current_.choice)) throw;
      choose(refresh.exec, refresh.matrix);
      is_displaced_ = true;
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
    return given_.rows.ranks().together(work, settings, given_.rows.first());
  }

  /// Choices are told apart by their trees, so all must change alike.
  template <class Change>
  void change_trees(const Change& change) {
    for (Config* const tree : {&asked_, &first_built_, &current_.choice.config, &current_.report.config}) change(*tree);
    for (Refusal& each : refused_) change(each.config);
  }

  void copy(const Exec& exec, const Vector<Scalar, Space>& from, const Vector<Scalar, Space>& to) const {
    current_.solver->system(exec).copy(from, to);
  }

  MatrixTraits traits(const Exec& exec, const AnyMatrix<Scalar, Space>& A) const {
    if (!is_open_) return {given_.rows.global_size()};
    const double own =
        together([&] { return A.visit([&](const auto& block) { return find_asymmetry(exec, block); }); });
    const Ranks& ranks = given_.rows.ranks();
    const double asymmetry = ranks.max(own);
    const DiagonalSigns signs = count_diagonal_signs(exec, A);
    return {given_.rows.global_size(),
            signs.zeros,
            ranks.size() > 1 ? std::max(asymmetry, A.spread()->ghost_asymmetry(exec)) : asymmetry,
            signs.constraints(),
            given_.fields.has_value(),
            given_.near_null_space.extent(1) > 0};
  }

  template <class Solve>
  static auto timed(Candidate& attempt, const Solve& solve) {
    const Kokkos::Timer timer;
    auto result = solve(*attempt.solver);
    attempt.report.solve_seconds = timer.seconds();
    if (attempt.hierarchy) attempt.report.multigrid = attempt.hierarchy->report;
    return result;
  }

  /// The values that had a bad pivot may since have changed in place.
  void retry_refused(const Exec& exec) {
    if (refused_.empty() || given_.fixed_values || this->held()) return;
    if (given_.rows.ranks().sum(std::int64_t{hash_values(exec, matrix_) != refused_values_}) > 0)
      choose(exec, matrix_, true);
  }

  ValueHashes hash_values(const Exec& exec, const AnyMatrix<Scalar, Space>& A) {
    return together([&] {
      if (!watch_) watch_.emplace(exec, A.values());
      return read_hashes(exec, *watch_, A);
    });
  }

  /// Whether it says that the choice does not suit the values, where another may.
  static bool is_refusal(const Error& error, const SolveChoice& choice) {
    return dynamic_cast<const PivotError*>(&error) != nullptr ||
           (dynamic_cast<const MemoryError*>(&error) != nullptr && preconditioner_of(choice.config) == "lu");
  }

  Candidate build(const Exec& exec, const AnyMatrix<Scalar, Space>& A, const SolveChoice& choice) const {
    Candidate attempt = build_attempt(exec, A, choice, given_);
    if (current_.solver) attempt.solver->null_space = current_.solver->null_space;
    return attempt;
  }

  SolveResult try_column(const Exec& exec, const AnyVectors<const Scalar, Space>& b, const AnyVectors<Scalar, Space>& x,
                         std::int64_t k, const std::optional<SolveResult>& known) {
    const auto room = together([&] { return allocate<Scalar>(exec, "lacuna::solver::column", 2 * rows()); });
    const auto pair = vectors_at<Space>(room.data(), rows(), 2);
    copy_columns(exec, b.columns(k, 1), pair.columns(0, 1));
    copy_columns(exec, x.columns(k, 1), pair.columns(1, 1));
    copy(exec, pair.column(1), guess_);
    *column_ = k;
    const SolveResult result = try_in_turn(exec, pair.column(0), pair.column(1), false, known);
    copy_columns(exec, pair.columns(1, 1), x.columns(k, 1));
    exec.fence("lacuna::solver");
    return result;
  }

  /// Starts with the present choice, unless that has given `known` for the x that is there.
  SolveResult try_in_turn(const Exec& exec, const Vector<const Scalar, Space>& b, const Vector<Scalar, Space>& x,
                          bool as_operator, const std::optional<SolveResult>& known) {
    Trials trials;
    for (const Refusal& each : refused_) trials.note_refusal(each.config, each.cause, false);
    const Candidate first = current_;
    std::optional<MatrixTraits> matrix;
    if (!try_choice(exec, b, x, as_operator, first.choice, trials, known)) {
      // Factors and blocks lag behind values that change in place, so they get a fresh start.
      const bool lags = first.has_solved && !given_.fixed_values && !first.hierarchy;
      for (const SolveChoice& listed : choices_for(asked_, matrix.emplace(traits(exec, matrix_)))) {
        if (!trials.is_due(listed) || (listed.config == first.choice.config && !lags) ||
            std::ranges::count(refused_, listed.config, &Refusal::config) > 0) {
          continue;
        }
        if (try_choice(exec, b, x, as_operator, listed.turn == ChoiceTurn::resumes ? trials.resumed() : listed, trials,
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
      report_.advice = trials.advice(matrix.value_or(MatrixTraits()), *trials.best);
    return *trials.best;
  }

  /// Returns whether no other choice should follow.
  bool try_choice(const Exec& exec, const Vector<const Scalar, Space>& b, const Vector<Scalar, Space>& x,
                  bool as_operator, const SolveChoice& choice, Trials& trials,
                  const std::optional<SolveResult>& known) {
    const std::size_t place = trials.outcomes.size();
    const std::string name = name_of(choice.config) + ": ";
    Candidate attempt;
    SolveResult result;
    try {
      attempt = place == 0 ? current_ : build(exec, matrix_, choice);
      if (place > 0 && !as_operator) copy(exec, guess_, x);
      result = known ? *known : timed(attempt, [&](Krylov& with) { return with.solve(exec, b, x, as_operator); });
    } catch (const Error& error) {
      const bool too_large = place > 0 && dynamic_cast<const MemoryError*>(&error) != nullptr;
      if (!too_large && dynamic_cast<const PivotError*>(&error) == nullptr) throw;
      trials.outcomes.push_back(name + error.what());
      trials.failure = std::current_exception();
      trials.note_refusal(choice.config, error.what(), too_large);
      return false;
    }
    attempt.has_solved = true;
    trials.outcomes.push_back(name + to_string(result));
    trials.note(choice, result);
    const bool ends = is_final(choice, result);
    if (trials.best && !result.converged() && !(result.scaled_residual < trials.best->scaled_residual)) return ends;
    trials.best = result;
    trials.best_place = place;
    trials.best_is_final = ends;
    trials.best_x = {};
    report_ = attempt.report;
    if (!ends) trials.best_x = together([&] { return copy_to<Space>(exec, x); });
    // A b that no choice has solved says nothing of which suits the next. A preconditioner need not solve it.
    if (ends && (as_operator || result.status != SolveStatus::iteration_limit)) current_ = attempt;
    return ends;
  }

  /// Takes the first choice that can be built. Changes nothing if there is none. If it only `retries` those that were
  /// refused, and they are refused again, the present choice stays.
  void choose(const Exec& exec, const AnyMatrix<Scalar, Space>& A, bool retries = false) {
    std::vector<Refusal> refused;
    std::exception_ptr failure;
    const MatrixTraits matrix = traits(exec, A);
    std::vector<SolveChoice> choices = choices_for(asked_, matrix, true);
    for (std::size_t k = 0; k < choices.size(); ++k) {
      const SolveChoice choice = choices[k];
      if (!may_come_first(choice)) break;
      if (!refused.empty()) refused_values_ = hash_values(exec, A);
      if (retries && choice.config == first_built_) return;
      try {
        current_ = build(exec, A, choice);
      } catch (const Error& error) {
        if (!is_refusal(error, choice)) throw;
        // A solve that fails asks again for factors that are too large, and so learns that it may ask for larger.
        if (dynamic_cast<const PivotError*>(&error) != nullptr) refused.push_back({choice.config, error.what()});
        failure = std::current_exception();
        if (k == 0) choices = choices_for(asked_, matrix);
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

  Config asked_;
  Ingredients<Scalar, Space> given_;
  AnyMatrix<Scalar, Space> matrix_;
  /// For the monitor, the right-hand side that is being solved alone.
  std::shared_ptr<std::int64_t> column_ = std::make_shared<std::int64_t>(0);
  bool is_open_ = false;
  Vector<Scalar, Space> guess_;
  Candidate current_;
  Config first_built_;
  bool is_displaced_ = false;     ///< Whether new values have ever forced another choice, which later ones may undo.
  std::vector<Refusal> refused_;  ///< The choices before that, which met a bad pivot in the set-up.
  std::optional<ValueWatch<Scalar, Space>> watch_;
  ValueHashes refused_values_ = {};  ///< Their hashes.
  SolverReport report_;
  std::shared_ptr<Krylov> held_;
};

template <class Scalar, class Space>
Attempt<Scalar, Space> proven_attempt(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                      const Config& config, const SolverInputs<Scalar, Space>& inputs) {
  return Chooser<Scalar, Space>(exec, A, config, inputs).proven(exec);
}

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

template <class Scalar, class Space>
void Solver<Scalar, Space>::set_tolerances(double relative_tolerance, double absolute_tolerance,
                                           std::int64_t max_iterations) {
  this->template model<detail::Chooser<Scalar, Space>>().set_tolerances(relative_tolerance, absolute_tolerance,
                                                                        max_iterations);
}

#define INSTANTIATE(Scalar, Space, ...) \
  template class Solver<Scalar, Space>; \
  LACUNA_INSTANTIATE(detail::proven_attempt<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna
