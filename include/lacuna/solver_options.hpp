// What a caller can ask of a Krylov solver, and what a solve says of itself.
#pragma once

#include <lacuna/detail/option.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace lacuna {

enum class KrylovMethod { cg, bicgstab, gmres, minres };

/// Norms are Euclidean, and the residual is b - A * x, never a preconditioned one.
struct SolveProgress {
  std::int64_t iteration = 0;
  /// At iteration 0 the true residual, and then the method's running estimate of it.
  double residual_norm = 0;
  double relative_residual = 0;  ///< Over the norm of b.
  std::int64_t column = 0;       ///< Among several right-hand sides.
};

/// A solve has converged when it meets either tolerance.
struct SolverOptions {
  std::optional<double> relative_tolerance = {};
  double absolute_tolerance = 0;
  std::int64_t max_iterations = 20000;
  int restart = 30;
  /// Called on the host before the first iteration and after each. x is not up to date meanwhile. What it throws ends
  /// the solve, and leaves in x an earlier iterate.
  std::function<void(const SolveProgress&)> monitor = {};
  bool single_reduction = false;

  detail::Options declared() {
    return {{"relative_tolerance",
             &relative_tolerance,
             "For the residual over b, both plain and with scaled rows. With neither tolerance set it is 1e-8, "
             "or 1e-5 in single precision.",
             {0}},
            {"absolute_tolerance", &absolute_tolerance, "For the norm of the residual, in the units of b", {0}},
            {"max_iterations", &max_iterations, "The most that a solve makes", {0}},
            {"restart",
             &restart,
             "The iterations after which GMRES starts afresh. On a small matrix, Solver takes up to 500 "
             "unless it is set.",
             {1}},
            {"single_reduction", &single_reduction,
             "Whether CG sums over the ranks once an iteration, not twice. That takes three more vectors, and one more "
             "product and preconditioning in a solve."}};
  }
};

enum class SolveStatus {
  converged,        ///< The true residual is within the tolerance.
  iteration_limit,  ///< `max_iterations` were made.
  breakdown,        ///< The method cannot go on. For CG, A or M is not definite, and for MINRES, M.
  not_finite,       ///< An infinity or a NaN was in the input, or arose.
  stagnated,        ///< The true residual no longer falls, mostly because the tolerance is finer than rounding allows.
  diverged,         ///< The residual has grown far beyond the best, as it does if there is no solution.
  not_symmetric,    ///< CG or MINRES makes no headway, and has found that the matrix is not symmetric (Hermitian).
  inconsistent,     ///< A is singular, and what is left of the residual is the part of b that lies outside its range.
  too_slow,         ///< A Solver has given up a method that it chose, whose rate showed that it would not arrive.
};

struct SolveResult {
  SolveStatus status = SolveStatus::converged;
  std::int64_t iterations = 0;
  double residual_norm = 0;      ///< Of b - A * x, computed afresh from the x that is returned.
  double relative_residual = 0;  ///< Over the norm of b, or 0 if b is zero.
  /// The same with each row of the residual and of b divided by the largest entry of that row of A. It does not depend
  /// on the units of the rows.
  double scaled_residual = 0;

  bool converged() const { return status == SolveStatus::converged; }
};

std::string_view to_string(KrylovMethod method);
std::string_view to_string(SolveStatus status);
/// How a solve ended, for people, such as "diverged after 12 iterations".
std::string to_string(const SolveResult& result);

}  // namespace lacuna
