#include "solve/krylov/progress.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lacuna::detail {
namespace {

double excess(double norm, double allowed) { return norm == 0 ? 0 : norm / allowed; }

constexpr double least_gain = 0.99;

}  // namespace

Tolerance::Tolerance(const SolverOptions& options, const Norms& b, double epsilon)
    : absolute_(options.absolute_tolerance) {
  const double by_default = epsilon > 1e-10 ? 1e-5 : 1e-8;
  const double relative = options.relative_tolerance.value_or(absolute_ > 0 ? 0 : by_default);
  relative_ = {relative * b.plain, relative * b.scaled, relative};
  most_rounding_ = {100 * absolute_ + std::sqrt(epsilon) * b.plain,
                    100 * relative_.scaled + std::sqrt(epsilon) * b.scaled};
}

double Tolerance::shortfall(const Norms& residual) const {
  return std::min(excess(residual.plain, absolute_),
                  std::max({excess(residual.plain, relative_.plain), excess(residual.scaled, relative_.scaled),
                            excess(residual.ordinary, relative_.ordinary)}));
}

bool Tolerance::is_met(const Norms& residual, const Norms& rounding) const {
  if (residual.plain <= absolute_ && rounding.plain <= most_rounding_.plain) return true;
  return scaled_is_met(residual) && rounding.scaled <= most_rounding_.scaled &&
         residual.plain <= std::max(relative_.plain, rounding_margin * rounding.plain) &&
         residual.ordinary <= std::max(relative_.ordinary, rounding_margin * rounding.ordinary);
}

double Tolerance::goal(const Norms& residual, bool scaled, double estimate) const {
  const double own = scaled ? residual.scaled : residual.plain;
  const double allowed =
      scaled ? std::max(relative_.scaled, absolute_ * (own / residual.plain)) : std::max(relative_.plain, absolute_);
  if (std::min(own, estimate) > allowed) return allowed;
  // The other norm is what is left, and it keeps only roughly in step with this one.
  return estimate / std::clamp(shortfall(residual), 1.02, 1e3);
}

EstimateWatch::EstimateWatch(KrylovMethod method, double rows, double first_estimate, double epsilon)
    // The residual may stay up until the last of as many iterations as there are rows, while the error falls.
    : patience_(std::max(1000.0, needs_symmetry(method) ? 5 * rows : rows)),
      // With strong convection, that of BiCGStab rises by any amount until it has crossed the grid.
      patience_when_high_(needs_symmetry(method) ? 0 : std::max(100.0, 8 * std::sqrt(rows))),
      high_(1 / std::cbrt(epsilon * epsilon)),
      estimate_(first_estimate),
      least_(first_estimate),
      at_check_(first_estimate),
      lowest_check_(first_estimate),
      gained_{first_estimate},
      halved_{first_estimate} {}

void EstimateWatch::note(double estimate) {
  ++iteration_;
  estimate_ = estimate;
  least_ = std::min(least_, estimate);
  if (estimate < least_gain * gained_.estimate) gained_ = {estimate, iteration_};
  if (estimate < halved_.estimate / 2) halved_ = {estimate, iteration_};
}

bool EstimateWatch::wants_check() const {
  return (estimate_ > least_ && estimate_ < lowest_check_ / 4) || estimate_ > 1e3 * at_check_;
}

void EstimateWatch::checked() {
  at_check_ = estimate_;
  lowest_check_ = std::min(lowest_check_, estimate_);
}

bool EstimateWatch::is_slow() const {
  const auto waited = static_cast<std::uint64_t>(iteration_ - halved_.iteration);
  return waited % 50 == 0 && std::has_single_bit(waited / 50);
}

std::optional<SolveStatus> EstimateWatch::verdict() const {
  const auto waited = static_cast<double>(iteration_ - gained_.iteration);
  if (estimate_ > high_ * least_ && waited > patience_when_high_) return SolveStatus::diverged;
  if (waited > std::max(static_cast<double>(gained_.iteration), patience_)) return SolveStatus::stagnated;
  return std::nullopt;
}

bool CycleWatch::stagnates_at(const Norms& residual) {
  bool gained = false;
  for (auto [mark, norm] : {std::pair(&mark_.plain, residual.plain), std::pair(&mark_.scaled, residual.scaled)}) {
    if (!(norm < least_gain * *mark)) continue;
    *mark = norm;
    gained = true;
  }
  idle_cycles_ = gained ? 0 : idle_cycles_ + 1;
  return idle_cycles_ >= 10;
}

RateWatch::RateWatch(KrylovMethod method, std::int64_t budget)
    // Only the residual of GMRES falls from the start. The others may stay up for long while the error falls.
    : budget_(budget), trial_(std::max<std::int64_t>(method == KrylovMethod::gmres ? 100 : 300, budget / 20)) {}

bool RateWatch::will_miss(double shortfall) {
  if (budget_ == 0) return false;
  least_ = std::min(least_, shortfall);
  if (++iteration_ % interval != 0) return false;
  history_.push_back(least_);
  if (!std::isfinite(least_)) return false;
  if (iteration_ >= budget_ || iteration_ < trial_) return iteration_ >= budget_;
  const std::size_t intervals = history_.size() / 2;
  const double gain_each = std::log(history_[history_.size() - 1 - intervals] / least_) / (intervals * interval);
  return std::log(least_) > gain_each * static_cast<double>(budget_ - iteration_);
}

double notable_asymmetry(double epsilon) { return std::cbrt(epsilon); }

}  // namespace lacuna::detail
