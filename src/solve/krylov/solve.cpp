#include "solve/krylov/solve.hpp"

#include "device/instantiate.hpp"
#include "solve/krylov/cycle.hpp"

#include <cmath>
#include <deque>
#include <limits>
#include <numbers>
#include <optional>

namespace lacuna::detail {

/// x = from + step * (x - from).
template <class Exec, class Scalar>
void shorten_step(const Passes<Exec>& passes, const Scalar* from, RealOf<Scalar> step, Scalar* x) {
  passes.update(
      "lacuna::krylov::shorten_step", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i, Scalar start, Scalar end) { x[i] = start + step * (end - start); }, from, x);
      });
}

template <class Scalar, class Space>
class Solve final : public Cycle<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Real = RealOf<Scalar>;
  using Limits = std::numeric_limits<Real>;
  using Status = std::optional<SolveStatus>;

 public:
  /// Unless it is set, another cycle should follow.
  std::optional<SolveResult> outcome;

  Solve(const System<Scalar, Space>& system, const SolveRequest<Scalar, Space>& request, std::int64_t column)
      : Cycle<Scalar, Space>(system, request.x.column(column).data()),
        asked_(request),
        column_(request.first_column + column),
        b_(request.b.column(column).data()),
        x_(request.x.column(column)),
        null_space_(request.null_space),
        rate_(request.method, request.budget) {
    this->restart = request.options.restart;
    // The processes behind a hook could differ in their precisions, and must not differ in their steps. Columns that go
    // together have the full precision, and keep it when the others have ended.
    this->flexible = is_flexible(request.method, request.options) && !system.A.dot_hook() && request.x.count == 1;
  }

  std::optional<SolveResult> start() {
    survey_ = residuals_.survey(asked_.row_sizes, b_, x_);
    guess_ = best_ = now_ = survey_.residual;
    if (survey_.b.plain == 0) {
      clear_vector(this->passes, this->x);
      now_ = {};
    }
    tell_monitor(now_.plain);
    if (survey_.b.plain == 0) return result(SolveStatus::converged);
    if (!is_finite(now_) || !is_finite(survey_.b)) return result(SolveStatus::not_finite);
    tolerance_ = {asked_.options, survey_.b, Limits::epsilon()};
    if (tolerance_.shortfall(now_) <= 1) return result(SolveStatus::converged);

    prepare();
    return verdict();
  }

  /// Other columns' products may have overwritten the residual that the last cycle left.
  void begin_cycle() {
    if (asked_.x.count > 1 && this->iterations > 0) measure();
    const double norm = own(reducible_);
    // What CG divides by is about the product of both norms.
    const bool balances = this->badly_scaled && !this->equilibrates;
    const double size = balances ? std::sqrt(reducible_.plain) * std::sqrt(reducible_.scaled) : norm;
    this->scale = std::ldexp(Real(1), -std::clamp(std::ilogb(size), Limits::min_exponent, -Limits::min_exponent));
    this->first_norm = static_cast<Real>(norm * this->scale);
    scale_vector<Exec, Scalar>(this->passes, this->scale,
                               this->equilibrates ? this->workspace.weights().data() : nullptr, residual().data(),
                               this->workspace.vector(0).data());
    plain_over_own_ = reducible_.plain / norm;
    goal_ = tolerance_.goal(reducible_, this->equilibrates, norm);
    estimates_ = {asked_.method, survey_.rows, norm, Limits::epsilon()};
    this->earlier_iterations = this->iterations;
    earlier_best_ = best_.scaled;
    is_measured_ = was_rough_ = false;
    trouble_.reset();
  }

  void end_cycle() override {
    if (needs_symmetry(asked_.method) && trouble_ && trouble_ != SolveStatus::not_finite) {
      if (cg_asymmetry(*this) > notable_asymmetry(Limits::epsilon())) trouble_ = SolveStatus::not_symmetric;
      is_measured_ = false;
    }
    if (!is_measured_) measure();
    outcome = verdict();
  }

  bool goes_on() override {
    const double posted = this->workspace.mailbox.wait(this->passes.exec());
    if (posted < 0) {
      trouble_ = posted == posted_breakdown ? SolveStatus::breakdown : SolveStatus::not_finite;
      return false;
    }
    ++this->iterations;
    const double estimate = posted / this->scale;
    tell_monitor(estimate * plain_over_own_);
    // A cycle must end well before the squares that it sums underflow.
    if (this->iterations >= asked_.options.max_iterations || posted < std::pow(double{Limits::min()}, 0.375)) {
      return false;
    }
    if (rate_.will_miss(estimate / goal_)) {
      trouble_ = SolveStatus::too_slow;
      return false;
    }
    // GMRES has no x before the end of its cycle, and its residual never rises.
    if (asked_.method == KrylovMethod::gmres)
      return estimate > goal_ && this->iterations - this->earlier_iterations < this->restart;

    estimates_.note(estimate);
    trouble_ = estimates_.verdict();
    if (needs_symmetry(asked_.method) && estimates_.is_slow() && cg_asymmetry(*this) > estimates_.fatal_asymmetry()) {
      trouble_ = SolveStatus::not_symmetric;
    }
    if (trouble_) return false;
    if (estimates_.is_slow()) raise_precision();
    return (estimate > goal_ && !estimates_.wants_check()) || passes_check(estimate);
  }

 private:
  static bool is_finite(const Norms& norms) { return std::isfinite(norms.plain) && std::isfinite(norms.scaled); }
  Vector<Scalar, Space> residual() const { return this->workspace.vector(1); }
  /// The norm that the method estimates.
  double own(const Norms& norms) const { return this->equilibrates ? norms.scaled : norms.plain; }

  /// Returns whether the preconditioner has had a lower one during this cycle.
  bool raise_precision() {
    was_rough_ = was_rough_ || (this->flexible && this->M && OperatorAccess::model(this->M)->raise_precision());
    return was_rough_;
  }

  void tell_monitor(double norm) {
    const auto& monitor = asked_.options.monitor;
    if (!monitor || this->failure) return;
    this->keep_in_step([&] { monitor({this->iterations, norm, norm == 0 ? 0 : norm / survey_.b.plain, column_}); });
  }

  void prepare() {
    this->badly_scaled = survey_.badly_scaled;
    this->equilibrates = survey_.badly_scaled && !needs_symmetry(asked_.method);
    this->copy(x_, this->workspace.best_x());
    if (!null_space_.still_holds(*this)) null_space_ = {};
    if (null_space_.count == 0 && survey_.annihilates_constants) null_space_ = null_space_.constants(survey_.rows);
    projects_ = null_space_.count > 0 &&
                (needs_symmetry(asked_.method) || null_space_.is_orthogonal_to_range(*this, survey_.rows));
    project_residual();
    best_bound_ = reducible_.scaled;
  }

  void project_residual() {
    reducible_ = now_;
    if (!projects_) return;
    null_space_.align(*this, residual().data());
    reducible_ = residuals_.norms(residual());
  }

  /// Leaves the part of the true residual that x can change in `residual()`.
  void measure() {
    null_space_.align(*this, this->x, this->workspace.best_x().data());
    now_ = residuals_.measure(b_, x_, residual());
    project_residual();
  }

  /// By how much the residual differs if every product is rounded differently. On a singular system x can grow so
  /// large that A * x is all rounding, which in a small one may come near b by chance.
  Norms measure_rounding() {
    constexpr auto factor = std::numbers::ln2_v<Real>;
    const auto again = this->workspace.vector(0);
    const auto scaled_x = this->workspace.vector(2);
    scale_vector<Exec, Scalar>(this->passes, factor, nullptr, this->x, scaled_x.data());
    residuals_.enqueue(b_, scaled_x, again, factor);
    if (projects_) null_space_.align(*this, again.data());
    const Norms difference = residuals_.subtract_from(factor, residual().data(), again);
    return {difference.plain / factor, difference.scaled / factor, difference.ordinary / factor};
  }

  /// What rounding has put between the method's residual and the true one, which it overwrites.
  Norms measure_drift() {
    Scalar* const r = residual().data();
    if (this->equilibrates) scale_vector<Exec, Scalar>(this->passes, 1, this->workspace.weights().data(), r, r);
    const Norms drift = residuals_.subtract_from(1 / this->scale, this->workspace.vector(0).data(), residual());
    return this->equilibrates ? Norms{drift.plain * (now_.plain / now_.scaled), drift.plain} : drift;
  }

  /// Keeps x if it is the best so far, and no worse than the guess even after rounding. The scaled norm counts only
  /// the part of the residual that x can change.
  bool keep_if_best(const Norms& rounding) {
    const double bound = reducible_.scaled + rounding.scaled;
    if (!(bound < best_bound_ && now_.plain + rounding.plain <= guess_.plain)) return false;
    // On a singular system, a huge x can seem a little better than the guess.
    if (reducible_.scaled + rounding_margin * rounding.scaled > guess_.scaled) return false;
    this->copy(x_, this->workspace.best_x());
    // Rounding may have cancelled the residual by chance.
    best_ = {std::max(now_.plain, rounding.plain), std::max(now_.scaled, rounding.scaled)};
    best_bound_ = bound;
    return true;
  }

  /// Whether nearly all that is left of the residual lies outside the range of A.
  bool only_null_part_is_left() const { return projects_ && reducible_.plain <= 0.1 * now_.plain; }

  /// Measures x within a cycle, and returns whether that should go on. A fresh start would cost CG what it has learnt
  /// of the spectrum, so there is one only if the method's residual has drifted away from the true one.
  bool passes_check(double estimate) {
    measure();
    estimates_.checked();
    is_measured_ = true;
    if (!is_finite(now_) || tolerance_.shortfall(now_) <= 1) return false;
    if (only_null_part_is_left() && tolerance_.shortfall(reducible_) <= 1) return false;
    const bool scaled_is_met = tolerance_.scaled_is_met(reducible_);
    if (this->equilibrates && scaled_is_met) return false;
    // In large rows, a drift of the plain residual is mere rounding.
    const bool drifted = this->badly_scaled && !this->equilibrates && !scaled_is_met
                             ? reducible_.scaled > 2 * residuals_.norms(this->workspace.vector(0)).scaled / this->scale
                             : own(reducible_) > 2 * estimate;
    if (drifted) return false;
    if (reducible_.scaled < best_bound_) keep_if_best(measure_drift());
    goal_ = tolerance_.goal(reducible_, this->equilibrates, estimate);
    is_measured_ = false;
    return true;
  }

  /// Whether another cycle may get past the trouble that ended this one.
  bool may_recover() const {
    if (trouble_ == SolveStatus::breakdown && !needs_symmetry(asked_.method)) {
      // It has another basis or shadow residual.
      return this->iterations > this->earlier_iterations;
    }
    // After a good gain, rounding is the likely cause, as where it has led out of the range of a singular matrix.
    return (trouble_ == SolveStatus::breakdown || trouble_ == SolveStatus::diverged) &&
           10 * best_.scaled < earlier_best_;
  }

  std::optional<SolveResult> verdict() {
    const Status status = judge();
    if (!status) return std::nullopt;
    return *status == SolveStatus::converged ? result(*status) : give_up(*status);
  }

  /// Between two cycles. Nothing if another should follow.
  Status judge() {
    x_is_best_ = this->iterations == 0 && is_finite(now_);
    if (!is_finite(now_)) return SolveStatus::not_finite;
    const Norms rounding = this->iterations > 0 || tolerance_.scaled_is_met(reducible_) ? measure_rounding() : Norms{};
    if (tolerance_.is_met(now_, rounding)) return SolveStatus::converged;
    x_is_best_ = keep_if_best(rounding) || x_is_best_;
    if (only_null_part_is_left() && tolerance_.is_met(reducible_, rounding)) return SolveStatus::inconsistent;
    const bool is_stuck = trouble_ && !may_recover();
    if (is_stuck && (trouble_ == SolveStatus::not_symmetric || !raise_precision())) return trouble_;
    if (this->iterations >= asked_.options.max_iterations) return SolveStatus::iteration_limit;
    if (reducible_.plain == 0 || (cycles_.stagnates_at(reducible_) && !raise_precision())) {
      if (only_null_part_is_left()) return SolveStatus::inconsistent;
      return now_.scaled > 10 * guess_.scaled ? SolveStatus::diverged : SolveStatus::stagnated;
    }
    if (trouble_ && !x_is_best_ && (is_stuck || best_.scaled < earlier_best_)) {
      this->copy(this->workspace.best_x(), x_);
      measure();
    }
    return std::nullopt;
  }

  /// The first steps of CG lower the error but often raise the residual. A part of the way mostly lowers both, so that
  /// a short solve does not return its guess.
  SolveResult give_up(SolveStatus status) {
    if (asked_.keeps_last && status == SolveStatus::iteration_limit) return result(status);
    const auto best_x = this->workspace.best_x();
    if (!x_is_best_ && is_finite(now_)) {
      if (const double step = residuals_.best_step(b_, best_x, x_, best_); step > 0) {
        shorten_step(this->passes, best_x.data(), static_cast<Real>(step), this->x);
        measure();
        keep_if_best(measure_rounding());
      }
    }
    if (!x_is_best_) this->copy(best_x, x_);
    now_ = best_;
    return result(status);
  }

  SolveResult result(SolveStatus status) const {
    const auto over = [](double norm, double of_b) { return norm == 0 ? 0 : norm / of_b; };
    return {status, this->iterations, now_.plain, over(now_.plain, survey_.b.plain),
            over(now_.scaled, survey_.b.scaled)};
  }

  const SolveRequest<Scalar, Space>& asked_;
  std::int64_t column_;
  const Scalar* b_;
  Vector<Scalar, Space> x_;
  Residuals<Scalar, Space> residuals_{*this};
  NullSpace<Scalar, Space> null_space_;
  bool projects_ = false;  ///< Whether residuals lose their part in the null space.
  SystemSurvey survey_;
  Tolerance tolerance_;
  CycleWatch cycles_;
  RateWatch rate_;

  // Of true residuals.
  Norms guess_;
  Norms best_;
  double best_bound_ = 0;  ///< The scaled norm of the best one's reducible part, with its rounding.
  Norms now_;
  Norms reducible_;
  bool x_is_best_ = false;

  // Of the cycle.
  double earlier_best_ = 0;  ///< The scaled norm of the best x before it.
  EstimateWatch estimates_;
  double goal_ = 0;
  double plain_over_own_ = 1;
  bool is_measured_ = false;
  bool was_rough_ = false;
  Status trouble_;
};

template <class Scalar, class Space>
void run_cycles(const SolveRequest<Scalar, Space>& request, Lockstep<Scalar, Space> columns) {
  switch (request.method) {
    case KrylovMethod::cg: request.options.single_reduction ? run_merged_cg(columns) : run_cg(columns); break;
    case KrylovMethod::bicgstab: run_bicgstab(columns); break;
    case KrylovMethod::gmres: run_gmres(columns); break;
    case KrylovMethod::minres: run_minres(columns); break;
  }
}

template <class Scalar, class Space>
void solve_system(const System<Scalar, Space>& system, std::span<Workspace<Scalar, Space>> workspaces,
                  const SolveRequest<Scalar, Space>& request, SolveResult* results) {
  std::deque<Solve<Scalar, Space>> solves;
  std::vector<Cycle<Scalar, Space>*> all;
  try {
    for (std::int64_t k = 0; k < request.x.count; ++k) {
      auto& solve =
          solves.emplace_back(System<Scalar, Space>{system.passes, system.A, system.M, workspaces[k]}, request, k);
      all.push_back(&solve);
      solve.outcome = solve.start();
    }
    for (;;) {
      std::vector<Cycle<Scalar, Space>*> open;
      for (auto& solve : solves) {
        if (solve.outcome) continue;
        solve.begin_cycle();
        open.push_back(&solve);
      }
      if (open.empty()) break;
      run_cycles(request, Lockstep<Scalar, Space>(all, std::move(open)));
    }
  } catch (...) {
    // A caller's function threw, and the caller is about to have x back.
    system.passes.exec().fence("lacuna::krylov");
    throw;
  }
  system.passes.exec().fence("lacuna::krylov");
  std::exception_ptr failure;
  for (const auto& solve : solves) {
    *results++ = solve.outcome.value();
    if (!failure) failure = solve.failure;
  }
  if (const auto& agree = system.A.agreement_hook()) agree(failure, {});
}

#define INSTANTIATE(Scalar, Space) LACUNA_INSTANTIATE(solve_system<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
