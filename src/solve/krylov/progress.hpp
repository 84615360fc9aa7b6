// When a solve has converged, and when it is no use going on. These rules see nothing but norms, which are the same on
// every process.
#pragma once

#include <lacuna/solver_options.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace lacuna::detail {

/// Of a vector as it is, and with each element divided by the size of its row of A.
struct Norms {
  double plain = 0;
  double scaled = 0;
  /// Over the `OrdinaryRows` alone, and relative to their b. It is 0 unless other rows dominate b.
  double ordinary = 0;
};

/// A residual that has stopped falling is about twice the difference between two evaluations of it.
inline constexpr double rounding_margin = 8;

class Tolerance {
 public:
  Tolerance() = default;
  /// `epsilon` is that of the solve's precision.
  Tolerance(const SolverOptions& options, const Norms& b, double epsilon);

  /// The factor by which the residual must still fall. It is at most 1 once the tolerance is met.
  double shortfall(const Norms& residual) const;
  bool scaled_is_met(const Norms& residual) const { return residual.scaled <= relative_.scaled; }
  /// The same as a shortfall of at most 1, given what rounding does to the residual. That excuses a plain residual
  /// which it puts out of reach, and discredits one that it may have cancelled by chance.
  bool is_met(const Norms& residual, const Norms& rounding) const;
  /// The estimate at which a method that works in one of the norms should next be checked.
  double goal(const Norms& residual, bool scaled, double estimate) const;

 private:
  Norms relative_;
  double absolute_ = 0;
  Norms most_rounding_;
};

/// Watches the estimates of one cycle of CG, MINRES or BiCGStab, whose residuals may rise as well as fall.
class EstimateWatch {
 public:
  EstimateWatch() = default;
  EstimateWatch(KrylovMethod method, double rows, double first_estimate, double epsilon);

  void note(double estimate);
  /// Whether x should be checked now: just after a low that may not come again, or after a steep rise.
  bool wants_check() const;
  void checked();
  /// True after 50, 100, 200... iterations that have not halved the estimate.
  bool is_slow() const;
  /// The `cg_asymmetry` that explains that. Its harm adds up over the iterations.
  double fatal_asymmetry() const { return 0.5 / static_cast<double>(iteration_ - halved_.iteration); }
  /// `stagnated` or `diverged`, if the estimates give no more hope.
  std::optional<SolveStatus> verdict() const;

 private:
  /// The latest estimate that passed the mark before it by some factor.
  struct Mark {
    double estimate = 0;
    std::int64_t iteration = 0;
  };

  double patience_ = 0;
  double patience_when_high_ = 0;
  double high_ = 0;  ///< An estimate this many times the least has lost most of that one's digits.
  std::int64_t iteration_ = 0;
  double estimate_ = 0;
  double least_ = 0;
  double at_check_ = 0;
  double lowest_check_ = 0;
  Mark gained_;
  Mark halved_;
};

/// Watches the true residuals from cycle to cycle.
class CycleWatch {
 public:
  /// Whether ten cycles in a row have not lowered either norm by a percent.
  bool stagnates_at(const Norms& residual);

 private:
  Norms mark_{HUGE_VAL, HUGE_VAL};
  int idle_cycles_ = 0;
};

/// Watches whether a solve will arrive within a budget of iterations, at the rate of the latter half of those so far.
class RateWatch {
 public:
  /// With a budget of 0 there is none.
  RateWatch(KrylovMethod method, std::int64_t budget);

  /// Takes each iteration's estimate of the residual over the one that is wanted.
  bool will_miss(double shortfall);

 private:
  static constexpr int interval = 25;

  std::int64_t budget_;
  std::int64_t trial_;  ///< It judges no sooner.
  std::int64_t iteration_ = 0;
  double least_ = HUGE_VAL;
  std::vector<double> history_;  ///< The least at the end of each interval.
};

/// How many of the right-hand sides that are left go together. A product takes eight in one pass, which costs as much
/// as three products with one.
inline std::int64_t columns_together(std::int64_t left) {
  return left < 4 ? std::min<std::int64_t>(left, 1) : std::min<std::int64_t>(left, 8);
}

inline bool needs_symmetry(KrylovMethod method) { return method == KrylovMethod::cg || method == KrylovMethod::minres; }

/// Whether the method keeps its residual true to x whatever the preconditioner returns, and bears its rounding.
/// BiCGStab does only the first: on an elastic beam it takes three times the iterations with a cycle in single
/// precision.
inline bool is_flexible(KrylovMethod method, const SolverOptions& options) {
  return method == KrylovMethod::gmres || (method == KrylovMethod::cg && !options.single_reduction);
}

/// The `cg_asymmetry` that is blamed for a failure.
double notable_asymmetry(double epsilon);

}  // namespace lacuna::detail
