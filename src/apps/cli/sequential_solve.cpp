#include "sequential_solve.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>
#include <limits>
#include <set>

namespace lacuna::apps {
namespace {

double conjugated(double value) { return value; }
std::complex<double> conjugated(const std::complex<double>& value) { return std::conj(value); }

template <class Number>
Number dot(const std::vector<Number>& u, const std::vector<Number>& v) {
  Number sum = 0;
  for (std::size_t i = 0; i < u.size(); ++i) sum += conjugated(u[i]) * v[i];
  return sum;
}

template <class Number>
double length(const std::vector<Number>& v) {
  return std::sqrt(std::real(dot(v, v)));
}

/// y += factor * x.
template <class Number>
void add_to(std::vector<Number>& y, Number factor, const std::vector<Number>& x) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += factor * x[i];
}

/// One over the largest magnitude in each row.
template <class Number>
std::vector<double> row_weights(const SequentialSystem<Number>& system) {
  std::vector<double> weights(system.b.size());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    double largest = 0;
    for (std::int64_t k = system.offsets[row]; k < system.offsets[row + 1]; ++k) {
      largest = std::max(largest, std::abs(system.values[k]));
    }
    weights[row] = largest == 0 ? 1 : 1 / std::max(largest, std::numeric_limits<double>::min());
  }
  return weights;
}

/// The norms that a residual must meet: the first, or both of the others.
struct Goal {
  double absolute;
  double plain;
  double scaled;
  std::int64_t max_iterations;

  bool is_met(double plain_norm, double scaled_norm) const {
    return plain_norm <= absolute || (plain_norm <= plain && scaled_norm <= scaled);
  }
};

/// Jacobi stands in for Chebyshev and multigrid. ILU(0) stands in for IC(0), which it equals on a Hermitian matrix.
template <class Number>
class Textbook {
 public:
  using Numbers = std::vector<Number>;

  std::int64_t iterations = 0;

  Textbook(const SequentialSystem<Number>& system, const std::vector<double>& weights, const SolveClaim& claim,
           const Goal& goal)
      : system_(system), claim_(claim), goal_(goal), weights_(weights), rows_(static_cast<int>(system.b.size())) {
    const std::string& asked = claim.preconditioner;
    for (int row = 0; row < rows_; ++row) diagonal_.push_back(find(row, row));
    const bool full = std::find(diagonal_.begin(), diagonal_.end(), -1) == diagonal_.end();
    preconditioned_ = full && asked != "none";
    const bool eliminates = asked == "ilu0" || asked == "ic0";
    if (preconditioned_ && (eliminates || asked == "sgs")) factor(eliminates);
  }

  Numbers solve(Numbers x) {
    for (std::int64_t before = -1; before < iterations;) {
      before = iterations;
      Numbers r = system_.b;
      add_to(r, Number(-1), multiply(x));
      if (claim_.method == KrylovMethod::cg) cg(x, r);
      if (claim_.method == KrylovMethod::bicgstab) bicgstab(x, r);
      if (claim_.method == KrylovMethod::gmres || claim_.method == KrylovMethod::minres) conjugate_residuals(x, r);
    }
    return x;
  }

 private:
  std::int64_t find(int row, int column) const {
    const auto end = system_.columns.begin() + system_.offsets[row + 1];
    const auto place = std::lower_bound(system_.columns.begin() + system_.offsets[row], end, column);
    return place != end && *place == column ? place - system_.columns.begin() : -1;
  }

  /// Without the elimination, the factors are those of a symmetric Gauss-Seidel sweep.
  void factor(bool eliminates) {
    factors_ = system_.values;
    for (int row = 0; row < rows_; ++row) {
      for (std::int64_t k = system_.offsets[row]; k < diagonal_[row]; ++k) {
        const int earlier = system_.columns[k];
        factors_[k] /= factors_[diagonal_[earlier]];
        if (eliminates) eliminate(row, k);
      }
    }
  }

  /// It walks the shorter of the two rows, so that a hub costs no more than its entries.
  void eliminate(int row, std::int64_t entry) {
    const int earlier = system_.columns[entry];
    const std::int64_t own_count = system_.offsets[row + 1] - entry - 1;
    const std::int64_t earlier_count = system_.offsets[earlier + 1] - diagonal_[earlier] - 1;
    const bool walks_own = own_count <= earlier_count;
    for (std::int64_t step = 1; step <= std::min(own_count, earlier_count); ++step) {
      const std::int64_t own = walks_own ? entry + step : find(row, system_.columns[diagonal_[earlier] + step]);
      const std::int64_t above = walks_own ? find(earlier, system_.columns[own]) : diagonal_[earlier] + step;
      if (own >= 0 && above >= 0) factors_[own] -= factors_[entry] * factors_[above];
    }
  }

  Number row_sum(const Numbers& values, std::int64_t begin, std::int64_t end, const Numbers& x) const {
    Number sum = 0;
    for (std::int64_t k = begin; k < end; ++k) sum += values[k] * x[system_.columns[k]];
    return sum;
  }

  Numbers multiply(const Numbers& x) const {
    Numbers y(rows_);
    for (int i = 0; i < rows_; ++i) y[i] = row_sum(system_.values, system_.offsets[i], system_.offsets[i + 1], x);
    return y;
  }

  Numbers precondition(Numbers z) const {
    if (factors_.empty()) {
      for (int i = 0; preconditioned_ && i < rows_; ++i) z[i] /= system_.values[diagonal_[i]];
      return z;
    }
    for (int i = 0; i < rows_; ++i) z[i] -= row_sum(factors_, system_.offsets[i], diagonal_[i], z);
    for (int i = rows_; i-- > 0;) {
      z[i] = (z[i] - row_sum(factors_, diagonal_[i] + 1, system_.offsets[i + 1], z)) / factors_[diagonal_[i]];
    }
    return z;
  }

  /// A NaN ends the solve too.
  bool suffices(const Numbers& r) const {
    double squares = 0;
    for (int i = 0; i < rows_; ++i) squares += std::norm(weights_[i] * r[i]);
    return std::isnan(squares) || goal_.is_met(length(r), std::sqrt(squares));
  }

  /// Counts the iteration, if there is to be one.
  bool iterates(const Numbers& r) {
    const bool wanted = !suffices(r) && iterations < goal_.max_iterations;
    iterations += wanted ? 1 : 0;
    return wanted;
  }

  void cg(Numbers& x, Numbers& r) {
    Numbers p(rows_);
    for (Number last_rho = 1; iterates(r);) {
      Numbers z = precondition(r);
      const Number rho = dot(r, z);
      add_to(z, rho / last_rho, p);
      p = std::move(z);
      const Numbers q = multiply(p);
      const Number alpha = rho / dot(p, q);
      add_to(x, alpha, p);
      add_to(r, -alpha, q);
      last_rho = rho;
    }
  }

  void bicgstab(Numbers& x, Numbers& r) {
    const Numbers shadow = r;
    for (Numbers p = r; iterates(r);) {
      const Numbers y = precondition(p);
      const Numbers v = multiply(y);
      const Number alpha = dot(shadow, r) / dot(shadow, v);
      add_to(x, alpha, y);
      add_to(r, -alpha, v);
      if (suffices(r)) return;
      const Numbers z = precondition(r);
      const Numbers t = multiply(z);
      const Number omega = dot(t, r) / dot(t, t);
      add_to(x, omega, z);
      add_to(r, -omega, t);
      add_to(p, -omega, v);
      Numbers next = r;
      add_to(next, dot(shadow, r) / (dot(shadow, v) * omega), p);
      p = std::move(next);
    }
  }

  /// The Orthodir form of conjugate residuals, whose iterates are those of GMRES.
  void conjugate_residuals(Numbers& x, Numbers& r) {
    std::vector<std::pair<Numbers, Numbers>> earlier;
    while (std::ssize(earlier) < claim_.options.restart && iterates(r)) {
      Numbers p = precondition(earlier.empty() ? r : earlier.back().second);
      Numbers q = multiply(p);
      for (const auto& [old_p, old_q] : earlier) {
        const Number part = dot(old_q, q);
        add_to(p, -part, old_p);
        add_to(q, -part, old_q);
      }
      const double size = length(q);
      for (Numbers* const vector : {&p, &q}) {
        for (Number& element : *vector) element /= size;
      }
      const Number step = dot(q, r);
      add_to(x, step, p);
      add_to(r, -step, q);
      earlier.emplace_back(std::move(p), std::move(q));
    }
  }

  const SequentialSystem<Number>& system_;
  const SolveClaim& claim_;
  Goal goal_;
  const std::vector<double>& weights_;
  int rows_;
  std::vector<std::int64_t> diagonal_;
  bool preconditioned_ = false;
  Numbers factors_;
};

struct Norms {
  double b;
  double residual;
  double rounding;  ///< How far the residual's norm may be off in the precision of the claim.
};

template <class Number>
Norms measure(const SequentialSystem<Number>& system, const std::vector<double>& weights, const std::vector<Number>& x,
              const SolveClaim& claim) {
  using Wide = std::complex<long double>;
  long double b = 0;
  long double residual = 0;
  long double rounding = 0;
  for (std::size_t row = 0; row < x.size(); ++row) {
    Wide left(system.b[row]);
    const long double weight = weights[row];
    b += std::norm(weight * left);
    long double terms = std::abs(system.b[row]);
    for (std::int64_t k = system.offsets[row]; k < system.offsets[row + 1]; ++k) {
      left -= Wide(system.values[k]) * Wide(x[system.columns[k]]);
      terms += std::abs(system.values[k]) * std::abs(x[system.columns[k]]);
    }
    residual += std::norm(weight * left);
    const auto roundings = static_cast<double>(system.offsets[row + 1] - system.offsets[row] + 4);
    rounding += std::norm(weight * roundings * claim.epsilon * (terms + claim.smallest));
  }
  const auto root = [](long double sum) { return static_cast<double>(std::sqrt(sum)); };
  return {root(b), root(residual), root(rounding) + claim.epsilon * static_cast<double>(x.size()) * root(residual)};
}

}  // namespace

template <class Number>
void SequentialSystem<Number>::check(const SolveClaim& claim, const std::vector<Number>& guess,
                                     const std::vector<Number>& x, Report& report) const {
  const std::vector<double> ones(b.size(), 1);
  const std::vector<double> weights = row_weights(*this);
  const Norms norms = measure(*this, ones, x, claim);
  const Norms scaled = measure(*this, weights, x, claim);
  const double absolute = claim.options.absolute_tolerance;
  const double by_default = claim.epsilon > 1e-10 ? 1e-5 : 1e-8;
  const double relative = claim.options.relative_tolerance.value_or(absolute > 0 ? 0 : by_default);
  const bool agrees = std::abs(norms.residual - claim.result.residual_norm) <= norms.rounding &&
                      std::abs(scaled.residual - claim.result.scaled_residual * scaled.b) <= scaled.rounding;
  // Rounding excuses a residual only so far: on a singular system it can be as large as b.
  const auto with_rounding = [&](double tolerance, const Norms& of) {
    return tolerance + std::min(of.rounding, 100 * tolerance + std::sqrt(claim.epsilon) * of.b);
  };
  const Goal lenient{absolute > 0 ? with_rounding(absolute, norms) : 0, relative * norms.b + 4 * norms.rounding,
                     with_rounding(relative * scaled.b, scaled), 0};
  const bool passed = claim.result.converged() && agrees && lenient.is_met(norms.residual, scaled.residual);

  const auto start = std::chrono::steady_clock::now();
  const double attainable = norms.residual > relative * norms.b ? norms.rounding : 0;
  // The reference may never converge where the library has. Only a weaker preconditioner earns it many more iterations.
  const bool weaker = std::set<std::string>{"none", "jacobi", "sgs", "ilu0", "ic0"}.count(claim.preconditioner) == 0;
  const std::int64_t patience =
      claim.result.converged() ? (claim.result.iterations + 20) * (weaker ? 50 : 3) : claim.result.iterations;
  Textbook<Number> textbook(*this, weights, claim,
                            {absolute, std::max(relative * norms.b, attainable), relative * scaled.b,
                             std::min(claim.options.max_iterations, patience)});
  const auto reference = norms.b == 0 ? b : textbook.solve(guess);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  double max_error = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double error = std::abs(x[i] - reference[i]);
    max_error = std::isnan(error) ? INFINITY : std::max(max_error, error);
  }
  const auto over_b = [&](double norm) { return norm == 0 ? 0 : norm / norms.b; };
  report.add("check.relative_residual", over_b(norms.residual));
  report.add("check.scaled_residual", scaled.residual == 0 ? 0 : scaled.residual / scaled.b);
  report.add("check.reference_iterations", textbook.iterations);
  report.add("check.reference_relative_residual", over_b(measure(*this, ones, reference, claim).residual));
  report.add_check(passed, max_error, claim.seconds, elapsed.count());
}

template struct SequentialSystem<double>;
template struct SequentialSystem<std::complex<double>>;

}  // namespace lacuna::apps
