// Linear systems for solvers and preconditioners, and the plain vector algebra that their results are held to.
#pragma once

#include "kernels/spgemm/plain_algebra.hpp"
#include "kernels/sweep/sweeps.hpp"

#include <lacuna/krylov.hpp>
#include <lacuna/spmv_plan.hpp>

namespace lacuna::test {

inline constexpr std::array krylov_methods = {KrylovMethod::cg, KrylovMethod::bicgstab, KrylovMethod::gmres};

#ifdef LACUNA_ENABLE_SUPERLU
inline constexpr bool has_superlu = true;
#else
inline constexpr bool has_superlu = false;
#endif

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

/// The largest difference, over the largest element of `exact`.
inline double error_in(const Numbers& x, const Numbers& exact) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    error = std::isnan(std::abs(x[i])) ? INFINITY : std::max(error, std::abs(x[i] - exact[i]));
    size = std::max(size, std::abs(exact[i]));
  }
  return error / size;
}

inline Numbers without_mean(const Numbers& v) {
  const Numbers ones(v.size(), 1);
  return plus(v, -dot(ones, v) / static_cast<double>(v.size()), ones);
}

/// Finite volumes on a grid with no flux through its walls, so that the matrix annihilates constants. The cells are
/// numbered along `width` first.
template <class Conductivity>
Rows neumann_rows(int width, int height, const Conductivity& of_cell) {
  Rows rows(static_cast<std::size_t>(width) * height);
  const auto join = [&](int i, int j) {
    const double face = 2 / (1 / of_cell(i) + 1 / of_cell(j));
    rows[i][j] = rows[j][i] = -face;
    rows[i][i] += face;
    rows[j][j] += face;
  };
  for (int cell = 0; cell < width * height; ++cell) {
    if (cell % width > 0) join(cell, cell - 1);
    if (cell >= width) join(cell, cell - width);
  }
  return rows;
}

inline Rows neumann_rows(int width, int height) {
  return neumann_rows(width, height, [](int) { return 1.0; });
}

/// A system with its exact solution.
struct KnownSystem {
  PlainCsr A;
  Numbers b;
  Numbers x;
};

/// A uniform load on a square, whose first line of cells a penalty holds at 1.
inline KnownSystem penalty_system(int side, double penalty) {
  constexpr double load = 1e-3;
  Rows rows = neumann_rows(side, side);
  KnownSystem system{{}, Numbers(rows.size(), load), Numbers(rows.size())};
  for (int cell = 0; cell < side * side; ++cell) {
    const int line = cell / side;
    // The flux between two lines is the load on all that lie beyond them.
    system.x[cell] = line == 0 ? 1 + load * (side - 1) / penalty : system.x[cell - side] + load * (side - line);
    if (line > 0) continue;
    rows[cell][cell] += penalty;
    system.b[cell] = penalty;
  }
  system.A = from_rows(rows);
  return system;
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
