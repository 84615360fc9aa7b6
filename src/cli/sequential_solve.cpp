#include "sequential_solve.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>

namespace lacuna::cli {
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

/// Jacobi stands in for Chebyshev and multigrid. ILU(0) stands in for IC(0), which it equals on a Hermitian matrix.
template <class Number>
class Textbook {
 public:
  using Numbers = std::vector<Number>;

  std::int64_t iterations = 0;

  Textbook(const SequentialSystem<Number>& system, const SolveClaim& claim, double tolerance)
      : system_(system), claim_(claim), tolerance_(tolerance), rows_(static_cast<int>(system.b.size())) {
    const Preconditioner asked = claim.preconditioner;
    for (int row = 0; row < rows_; ++row) diagonal_.push_back(find(row, row));
    const bool full = std::find(diagonal_.begin(), diagonal_.end(), -1) == diagonal_.end();
    preconditioned_ = full && asked != Preconditioner::none;
    const bool eliminates = asked == Preconditioner::ilu0 || asked == Preconditioner::ic0;
    if (preconditioned_ && (eliminates || asked == Preconditioner::sgs)) factor(eliminates);
  }

  Numbers solve(Numbers x) {
    for (std::int64_t before = -1; before < iterations;) {
      before = iterations;
      Numbers r = system_.b;
      add_to(r, Number(-1), multiply(x));
      if (claim_.method == KrylovMethod::cg) cg(x, r);
      if (claim_.method == KrylovMethod::bicgstab) bicgstab(x, r);
      if (claim_.method == KrylovMethod::gmres) conjugate_residuals(x, r);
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
        for (std::int64_t j = k + 1; eliminates && j < system_.offsets[row + 1]; ++j) {
          const std::int64_t above = find(earlier, system_.columns[j]);
          if (above >= 0) factors_[j] -= factors_[k] * factors_[above];
        }
      }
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

  /// Counts the iteration, if there is to be one.
  bool iterates(const Numbers& r) {
    const bool wanted = length(r) > tolerance_ && iterations < claim_.options.max_iterations;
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
      if (length(r) <= tolerance_) return;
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
  double tolerance_;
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
Norms measure(const SequentialSystem<Number>& system, const std::vector<Number>& x, const SolveClaim& claim) {
  using Wide = std::complex<long double>;
  long double b = 0;
  long double residual = 0;
  long double rounding = 0;
  for (std::size_t row = 0; row < x.size(); ++row) {
    Wide left(system.b[row]);
    b += std::norm(left);
    long double terms = std::abs(system.b[row]);
    for (std::int64_t k = system.offsets[row]; k < system.offsets[row + 1]; ++k) {
      left -= Wide(system.values[k]) * Wide(x[system.columns[k]]);
      terms += std::abs(system.values[k]) * std::abs(x[system.columns[k]]);
    }
    residual += std::norm(left);
    const auto roundings = static_cast<double>(system.offsets[row + 1] - system.offsets[row] + 4);
    rounding += std::norm(roundings * claim.epsilon * (terms + claim.smallest));
  }
  const auto root = [](long double sum) { return static_cast<double>(std::sqrt(sum)); };
  return {root(b), root(residual), root(rounding) + claim.epsilon * static_cast<double>(x.size()) * root(residual)};
}

}  // namespace

template <class Number>
void SequentialSystem<Number>::check(const SolveClaim& claim, const std::vector<Number>& guess,
                                     const std::vector<Number>& x, Report& report) const {
  const Norms norms = measure(*this, x, claim);
  const double relative = claim.options.relative_tolerance.value_or(claim.epsilon > 1e-10 ? 1e-5 : 1e-8);
  const double tolerance = std::max(relative * norms.b, claim.options.absolute_tolerance);
  const bool agrees = std::abs(norms.residual - claim.result.residual_norm) <= norms.rounding ||
                      claim.result.status == SolveStatus::not_finite;
  // Rounding excuses a claim of convergence only so far: on a singular system it can be as large as b.
  const double excused = std::min(norms.rounding, 100 * tolerance + std::sqrt(claim.epsilon) * norms.b);
  const bool passed = agrees && (!claim.result.converged() || norms.residual <= tolerance + excused);

  const auto start = std::chrono::steady_clock::now();
  Textbook<Number> textbook(*this, claim, tolerance);
  const auto reference = norms.b == 0 ? b : textbook.solve(guess);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  double max_error = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double error = std::abs(x[i] - reference[i]);
    max_error = std::isnan(error) ? INFINITY : std::max(max_error, error);
  }
  const auto over_b = [&](double norm) { return norm == 0 ? 0 : norm / norms.b; };
  report.add("check.relative_residual", over_b(norms.residual));
  report.add("check.reference_iterations", textbook.iterations);
  report.add("check.reference_relative_residual", over_b(measure(*this, reference, claim).residual));
  report.add_check(passed, max_error, claim.seconds, elapsed.count());
}

template struct SequentialSystem<double>;
template struct SequentialSystem<std::complex<double>>;

}  // namespace lacuna::cli
