// The checks on the options of solvers and preconditioners, and the numbers that they leave open.
#pragma once

#include <lacuna/multigrid_options.hpp>
#include <lacuna/preconditioner_options.hpp>
#include <lacuna/solver_options.hpp>

#include <array>
#include <cstddef>

namespace lacuna::detail {

/// The name of the method's class. Throws ArgumentError if there is none.
const char* solver_name(KrylovMethod method);

/// Each throws an ArgumentError that starts with `call`.
void check_solver_options(const char* call, const SolverOptions& options);
void check_solver_options(const char* call, const ChebyshevOptions& options);
void check_solver_options(const char* call, const IncompleteOptions& options);
void check_solver_options(const char* call, const IlukOptions& options);
void check_solver_options(const char* call, const MultigridOptions& options);

/// Lanczos approaches the largest eigenvalue from below. An eigenvalue that passes the bound would be amplified.
inline constexpr int lanczos_steps = 10;
inline constexpr double eigenvalue_margin = 1.1;

/// Chebyshev's iteration for the eigenvalues between two bounds. If they are equal it is damped Jacobi.
struct Polynomial {
  int degree;
  double lower;
  double upper;
};

inline constexpr int most_near_null_vectors = 64;

int smoother_sweeps(const MultigridOptions& options);
/// For the smoothers chebyshev and jacobi.
Polynomial smoother_polynomial(const MultigridOptions& options, double largest_eigenvalue);

/// Given the nodes that have strong connections, and the sum of their counts.
bool coarsens_aggressively(std::int64_t nodes, std::int64_t connections);
/// Whether a next level of this size is worth having.
bool coarsens(std::int64_t rows, std::int64_t coarse_rows);
/// Whether a smoothed prolongator has made the next level too dense, as it does on graphs with no geometry.
bool fills_in(std::int64_t nnz, std::int64_t coarse_nnz);
inline constexpr int sampled_columns = 32;
using SampledLengths = std::array<std::int32_t, sampled_columns>;
/// Whether the lengths of some columns of the next level leave no doubt of that, or those of A * P show that even a
/// small level would cost many times the entries of A to form.
bool sample_fills_in(std::int64_t nnz, std::int64_t coarse_rows, const SampledLengths& of_ap,
                     const SampledLengths& of_coarse);
/// A longer row is left out of the smoothing of a prolongator, since it would couple all the aggregates that it meets.
std::int64_t longest_smoothed_row(std::int64_t rows, std::int64_t nnz);

}  // namespace lacuna::detail
