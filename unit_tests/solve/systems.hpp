// Linear systems for solvers and preconditioners, and the plain vector algebra that their results are held to.
#pragma once

#include "spgemm/plain_algebra.hpp"
#include "sweep/sweeps.hpp"

#include <lacuna/krylov.hpp>
#include <lacuna/spmv_plan.hpp>

namespace lacuna::test {

inline constexpr std::array krylov_methods = {KrylovMethod::cg, KrylovMethod::bicgstab, KrylovMethod::gmres};

inline PlainCsr generated(const std::string& name) {
  return to_plain(generate<double>(HostExec(), parse_generator(name)));
}

/// Each entry becomes `change(row, column, value)`.
template <class Change>
PlainCsr changed(PlainCsr A, const Change& change) {
  for (int row = 0; row < A.rows; ++row) {
    for (auto k = A.offsets[row]; k < A.offsets[row + 1]; ++k) A.values[k] = change(row, A.columns[k], A.values[k]);
  }
  return A;
}

/// D^H * A * D for a random diagonal D of whole numbers, which keeps A Hermitian and definite.
inline PlainCsr rescaled(const PlainCsr& A, Random& random) {
  const Numbers d = random.wholes(A.rows);
  return changed(A, [&](int row, int column, Number value) { return std::conj(d[row]) * value * d[column]; });
}

inline Number dot(const Numbers& u, const Numbers& v) {
  Number sum = 0;
  for (std::size_t i = 0; i < u.size(); ++i) sum += std::conj(u[i]) * v[i];
  return sum;
}

inline double norm_of(const Numbers& v) { return std::sqrt(dot(v, v).real()); }

/// u + factor * v.
inline Numbers plus(Numbers u, Number factor, const Numbers& v) {
  for (std::size_t i = 0; i < u.size(); ++i) u[i] += factor * v[i];
  return u;
}

/// D^-1 * v.
inline Numbers over_diagonal(const PlainCsr& A, Numbers v) {
  for (int row = 0; row < A.rows; ++row) v[row] /= row_of(A, row).at(row);
  return v;
}

inline double relative_residual(const PlainCsr& A, const Numbers& b, const Numbers& x) {
  return norm_of(multiply(-1, A, x, 1, b)) / norm_of(b);
}

struct Solved {
  SolveResult result;
  Numbers x;
};

template <class Matrix>
struct SolveTest : SweepTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;
  using Map = Operator<Scalar, Space>;
  using Solver = KrylovSolver<Scalar, Space>;

  static constexpr double epsilon = std::numeric_limits<RealOf<Scalar>>::epsilon();
  static constexpr double default_tolerance = epsilon > 1e-10 ? 1e-5 : 1e-8;

  Solver solver(KrylovMethod method, const PlainCsr& A, const Map& M = {}, const SolverOptions& options = {}) const {
    return {this->exec, method, SpmvPlan(this->exec, this->matrix(A)), M, options};
  }

  /// From zero, unless there is a guess.
  Solved solved(const Solver& with, const Numbers& b, const Numbers& guess = {}) const {
    const auto x = this->vector(guess.empty() ? Numbers(b.size()) : guess);
    const SolveResult result = with.solve(this->exec, this->vector(b), x);
    return {result, download(x)};
  }

  /// Returns the iterations.
  std::int64_t expect_solves(const Solver& with, const PlainCsr& A, const Numbers& b) const {
    const auto [result, x] = solved(with, b);
    const double residual = relative_residual(A, b, x);
    const double tolerance = with.options().relative_tolerance.value_or(default_tolerance);
    EXPECT_EQ(result.status, SolveStatus::converged);
    EXPECT_LE(residual, 1.1 * tolerance);
    EXPECT_NEAR(result.relative_residual, residual, 0.1 * tolerance);
    return result.iterations;
  }
};

}  // namespace lacuna::test
