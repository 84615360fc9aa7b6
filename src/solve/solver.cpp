// Building a solver from a tree, and going on to the next choice when one fails.
#include "base/message.hpp"
#include "solve/choice_rules.hpp"
#include "solve/krylov/model.hpp"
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
    choose(exec, matrix_);
    report_.setup_seconds = current_.report.setup_seconds = timer.seconds();
  }

  const SolverReport& report() const { return report_; }

  SolveResult solve(const Exec& exec, const InputVector<Scalar, Space>& b, const OutputVector<Scalar, Space>& x,
                    bool as_operator) override {
    const auto run = [&](Attempt& attempt) {
      const Kokkos::Timer timer;
      const SolveResult result = attempt.solver->solve(exec, b, x, as_operator);
      attempt.report.solve_seconds = timer.seconds();
      return result;
    };
    if (!is_open_) {
      const SolveResult result = run(current_);
      report_ = current_.report;
      return result;
    }
    together([&] { current_.solver->check_vectors(b, x); });
    // The values that had a bad pivot may since have changed in place.
    if (!refused_.empty() && !inputs_.fixed_values && !this->held()) choose(exec, matrix_);
    if (!as_operator) copy(exec, x.view(), guess_);

    std::vector<SolveChoice> queue = {current_.choice};
    std::vector<std::string> outcomes;
    std::exception_ptr failure;
    std::optional<SolveResult> best;
    std::size_t best_place = 0;
    Vector<Scalar, Space> best_x;
    for (std::size_t k = 0; k < queue.size(); ++k) {
      try {
        Attempt attempt = k == 0 ? current_ : build(exec, matrix_, queue[k]);
        if (k > 0 && !as_operator) copy(exec, guess_, x.view());
        const SolveResult result = run(attempt);
        outcomes.push_back(name_of(queue[k].config) + ": " + to_string(result));
        if (!best || result.converged() || result.scaled_residual < best->scaled_residual) {
          best = result;
          best_place = k;
          report_ = attempt.report;
          best_x = {};
        }
        if (is_final(queue[k], result)) {
          // A b that no choice has solved says nothing of which suits the next. A preconditioner need not solve it.
          if (best_place == k && (as_operator || result.status != SolveStatus::iteration_limit)) current_ = attempt;
          break;
        }
        if (best_place == k) best_x = together([&] { return copy_to<Space>(exec, x.view()); });
      } catch (const Error& error) {
        if (!dynamic_cast<const PivotError*>(&error) && !(k > 0 && dynamic_cast<const MemoryError*>(&error))) throw;
        outcomes.resize(k);
        outcomes.push_back(name_of(queue[k].config) + ": " + error.what());
        failure = std::current_exception();
      }
      if (k > 0) continue;
      for (const SolveChoice& choice : choices(exec, matrix_)) {
        if (choice.config != queue[0].config && std::ranges::count(refused_, choice.config, &Refusal::config) == 0)
          queue.push_back(choice);
      }
    }
    if (!best) std::rethrow_exception(failure);
    if (best_x.size() > 0) copy(exec, best_x, x.view());
    exec.fence("lacuna::solver");
    list_refusals();
    report_.tried_first.insert(report_.tried_first.end(), outcomes.begin(), outcomes.begin() + best_place);
    report_.tried_after.assign(outcomes.begin() + best_place + 1, outcomes.end());
    return *best;
  }

  void update_values(Refresh<Scalar, Space>& refresh) override {
    try {
      refresh.visit(current_.solver.get());
      if (!refused_.empty()) choose(refresh.exec, refresh.matrix);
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

  std::vector<SolveChoice> choices(const Exec& exec, const AnyMatrix<Scalar, Space>& A) const {
    if (!is_open_) return choices_for(asked_, {rows_.global_size()});
    const auto own = together([&] { return A.visit([&](const auto& block) { return statistics(exec, block); }); });
    const Ranks& ranks = rows_.ranks();
    const double asymmetry = ranks.max(std::isnan(own.asymmetry) ? HUGE_VAL : own.asymmetry);
    return choices_for(asked_, {rows_.global_size(), ranks.sum(own.zeros_on_diagonal),
                                ranks.size() > 1 ? std::max(asymmetry, A.spread()->ghost_asymmetry(exec)) : asymmetry});
  }

  /// Takes the first choice that can be built. Changes nothing if there is none.
  void choose(const Exec& exec, const AnyMatrix<Scalar, Space>& A) {
    const std::vector<SolveChoice> all = choices(exec, A);
    std::vector<Refusal> refused;
    for (const SolveChoice& choice : all) {
      try {
        current_ = build(exec, A, choice);
        break;
      } catch (const PivotError& error) {
        if (&choice == &all.back()) throw;
        refused.push_back({choice.config, error.what()});
      }
    }
    refused_ = refused;
    report_ = current_.report;
    list_refusals();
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
    attempt.solver = build_krylov(setup, attempt.report.config, attempt.report);
    attempt.solver->options.monitor = inputs_.monitor;
    if (current_.solver) attempt.solver->null_space = current_.solver->null_space;
    attempt.report.method = attempt.solver->method;
    attempt.report.options = attempt.solver->options;
    attempt.report.setup_seconds = timer.seconds();
    return attempt;
  }

  std::shared_ptr<Krylov> build_krylov(Setup<Scalar, Space>& setup, const Config& tree, SolverReport& report) const {
    KrylovOptions options;
    read_options(tree, options.declared());
    Operator<Scalar, Space> A;
    Operator<Scalar, Space> M;
    if (find_method(options.preconditioner, MethodRole::preconditioner).role == MethodRole::solver) {
      const auto inner = build_krylov(setup, options.preconditioner, report);
      A = inner->A;
      M = OperatorAccess::from_model(inner, A);
    } else {
      setup.for_cg = tree.type() == "cg";
      // A later matrix may have another duplicate of the communicator than the first, and the set-up runs on that.
      const Partition rows = setup.matrix.row_partition();
      const auto built =
          rows.ranks().together([&] { return build_preconditioner(setup, options.preconditioner); }, {}, rows.first());
      if (const auto* const hierarchy = dynamic_cast<MultigridModel<Scalar, Space>*>(built.get()))
        report.multigrid = hierarchy->report;
      M = OperatorAccess::from_model(built, M);
      A = rows.ranks().together([&] { return setup.product(); }, {}, rows.first());
      if (!setup.matrix.spread()) A.set_partitions(rows_, rows_);
    }
    KrylovMethod method{};
    while (to_string(method) != tree.type()) method = KrylovMethod(static_cast<int>(method) + 1);
    return Krylov::make(setup.exec, method, A, M, options);
  }

  Config asked_;
  SolverInputs<Scalar, Space> inputs_;
  Partition rows_;
  AnyMatrix<Scalar, Space> matrix_;
  Dense<Scalar, Space> near_null_space_;
  bool is_open_ = false;
  Vector<Scalar, Space> guess_;
  Attempt current_;
  std::vector<Refusal> refused_;  ///< The choices before it, which met a bad pivot in the set-up.
  SolverReport report_;
  std::shared_ptr<Krylov> held_;
};

}  // namespace detail

std::string to_string(const SolverReport& report) {
  std::string text = detail::name_of(report.config) + ", since " + report.reason + '\n';
  for (const std::string& outcome : report.tried_first) text += "tried first: " + outcome + '\n';
  for (const std::string& outcome : report.tried_after) text += "tried after: " + outcome + '\n';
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
