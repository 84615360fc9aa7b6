#include "solve/multigrid/rules.hpp"

#include "base/enumerations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lacuna::detail {
namespace {

template <class Number>
void require_at_least(const char* call, const char* name, Number value, int least) {
  if (!(value >= least) || !std::isfinite(static_cast<double>(value))) {
    throw ArgumentError(message(call, ": ", name, " is ", value, " but must be ",
                                std::is_integral_v<Number> ? "" : "finite and ", "at least ", least));
  }
}

template <class Number>
void require_between(const char* call, const char* name, Number value, int least, int most) {
  if (!(value >= least && value <= most)) {
    throw ArgumentError(message(call, ": ", name, " is ", value, " but must be from ", least, " to ", most));
  }
}

void require_finite(const char* call, const char* name, double value) {
  if (!std::isfinite(value)) throw ArgumentError(message(call, ": ", name, " is ", value, " but must be finite"));
}

}  // namespace

const char* solver_name(KrylovMethod method) {
  require_known("KrylovSolver", "method", method, KrylovMethod::gmres);
  if (method == KrylovMethod::cg) return "Cg";
  return method == KrylovMethod::bicgstab ? "Bicgstab" : "Gmres";
}

void check_solver_options(const char* call, const SolverOptions& options) {
  require_at_least(call, "relative_tolerance", options.relative_tolerance.value_or(0), 0);
  require_at_least(call, "absolute_tolerance", options.absolute_tolerance, 0);
  require_at_least(call, "max_iterations", options.max_iterations, 0);
  require_at_least(call, "restart", options.restart, 1);
}

void check_solver_options(const char* call, const ChebyshevOptions& options) {
  require_at_least(call, "degree", options.degree, 1);
  require_at_least(call, "eigenvalue_ratio", options.eigenvalue_ratio, 1);
  const double largest = options.largest_eigenvalue.value_or(1);
  require_finite(call, "largest_eigenvalue", largest);
  if (largest <= 0) throw ArgumentError(message(call, ": largest_eigenvalue is ", largest, " but must be above 0"));
}

void check_solver_options(const char* call, const IncompleteOptions& options) {
  require_finite(call, "shift", options.shift);
  require_finite(call, "relative_shift", options.relative_shift);
  require_known(call, "variant", options.variant, SweepVariant::by_level);
}

void check_solver_options(const char* call, const IlukOptions& options) {
  require_at_least(call, "fill_level", options.fill_level, 0);
  check_solver_options(call, IncompleteOptions{options.shift, options.relative_shift, options.variant});
}

void check_solver_options(const char* call, const MultigridOptions& options) {
  require_known(call, "smoother", options.smoother, Smoother::multicolor_gauss_seidel);
  require_known(call, "cycle", options.cycle, MultigridCycle::w);
  require_at_least(call, "sweeps", options.sweeps.value_or(1), 1);
  require_at_least(call, "unknowns_per_node", options.unknowns_per_node, 1);
  require_between(call, "strength_threshold", options.strength_threshold, 0, 1);
  require_between(call, "coarse_rows", options.coarse_rows, 0, 4096);
  require_at_least(call, "max_levels", options.max_levels, 1);
}

int smoother_sweeps(const MultigridOptions& options) {
  const bool polynomial = options.smoother == Smoother::chebyshev || options.smoother == Smoother::jacobi;
  return options.sweeps.value_or(polynomial ? 2 : 1);
}

Polynomial smoother_polynomial(const MultigridOptions& options, double largest_eigenvalue) {
  const int degree = smoother_sweeps(options);
  const double upper = eigenvalue_margin * largest_eigenvalue;
  if (options.smoother == Smoother::jacobi) return {degree, 0.6 * upper, 0.6 * upper};
  return {degree, upper / 8, upper};
}

bool coarsens_aggressively(std::int64_t nodes, std::int64_t connections) {
  // With more connections the aggregates are large already. With fewer they are lines, which converge slowly if they
  // are long. On amg/poisson7 it shortens both the set-up and the solve.
  return 2 * connections >= 7 * nodes && 2 * connections <= 17 * nodes;
}

bool coarsens(std::int64_t rows, std::int64_t coarse_rows) { return coarse_rows > 0 && 5 * coarse_rows <= 4 * rows; }

bool fills_in(std::int64_t nnz, std::int64_t coarse_nnz) { return coarse_nnz > 2 * nnz + 100000; }

bool sample_fills_in(std::int64_t nnz, std::int64_t coarse_rows, const SampledLengths& of_ap,
                     const SampledLengths& of_coarse) {
  // The estimate errs low, since a level that passes it is still judged by its true size. The longest quarter count as
  // no longer than the rest, lest one hub speak for a whole mesh, and a fifth is taken off for the scatter.
  const auto entries = [&](SampledLengths lengths) {
    std::ranges::sort(lengths);
    std::int64_t sum = 0;
    for (const std::int32_t length : lengths) sum += std::min(length, lengths[sampled_columns * 3 / 4 - 1]);
    return sum / sampled_columns * coarse_rows / 5 * 4;
  };
  // On a mesh A * P has about as many entries as A, so the same limit serves for it.
  return fills_in(nnz, entries(of_coarse)) || fills_in(nnz, entries(of_ap));
}

std::int64_t longest_smoothed_row(std::int64_t rows, std::int64_t nnz) {
  return std::max<std::int64_t>(64, 10 * nnz / std::max<std::int64_t>(rows, 1));
}

}  // namespace lacuna::detail
