// What a caller can ask of algebraic multigrid, and what its hierarchy says of itself.
#pragma once

#include <lacuna/conversion_options.hpp>
#include <lacuna/detail/option.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// The sweeps of Gauss-Seidel are symmetric.
enum class Smoother { chebyshev, jacobi, gauss_seidel, multicolor_gauss_seidel, l1_jacobi };

/// A W-cycle visits the next coarser level twice, and a V-cycle once.
enum class MultigridCycle { v, w };

/// Smoothed aggregation suits diffusion and elasticity, and classical coarsening convection.
enum class MultigridCoarsening { automatic, aggregation, classical };

std::string_view to_string(MultigridCoarsening coarsening);
std::string_view to_string(Smoother smoother);
std::string_view to_string(MultigridCycle cycle);

struct MultigridOptions {
  Config smoother = "automatic";
  std::optional<int> sweeps = {};
  MultigridCycle cycle = MultigridCycle::v;
  std::optional<int> unknowns_per_node = {};
  double strength_threshold = 0.25;
  std::optional<bool> aggressive = {};
  int coarse_rows = 300;
  int max_levels = 20;
  bool fixed_values = false;
  MultigridCoarsening coarsening = MultigridCoarsening::automatic;
  bool rebuild = true;
  std::optional<bool> single_precision = {};

  detail::Options declared() {
    return {{"smoother", detail::Subtree{&smoother, MethodRole::smoother}, "What damps the error on each level"},
            {"sweeps",
             &sweeps,
             "Of the smoother, before and after each coarse correction. Unless it is set, 2 for "
             "chebyshev and both kinds of jacobi, and 1 for the others.",
             {1}},
            {"cycle", &cycle, "A W-cycle visits the next coarser level twice"},
            {"unknowns_per_node",
             &unknowns_per_node,
             "The consecutive rows that are aggregated together. Unless it is set, the pattern tells.",
             {1}},
            {"strength_threshold",
             &strength_threshold,
             "A coupling is strong if it is this share of the greatest in its row. Stretched elements raise that up to "
             "a half.",
             {0, 1}},
            {"aggressive", &aggressive,
             "Whether the first aggregates reach one connection further: less time and memory, more "
             "iterations. Unless it is set, they do if a node has about 3 to 8 strong connections, which are all equal "
             "or among at least 12."},
            {"coarse_rows", &coarse_rows, "A level this small is the last, and is solved exactly", {0, 4096}},
            {"max_levels", &max_levels, "The most levels. A last one above coarse_rows is only smoothed.", {1}},
            {"fixed_values", &fixed_values, "A promise that the values change only through update_values"},
            {"coarsening", &coarsening,
             "The automatic one is classical for a scalar problem that is not symmetric, except under cg and minres"},
            {"rebuild", &rebuild,
             "Whether new values that the coarsening no longer fits bring a new one, for which a refresh allocates"},
            {"single_precision", &single_precision,
             "Whether cg and gmres get their cycles in single precision where that is safe. Unless it is "
             "set, they do on a GPU."}};
  }
};

/// Its sizes are of all ranks together.
struct MultigridLevel {
  std::int64_t rows = 0;
  std::int64_t nnz = 0;
  Format format = Format::csr;    ///< The storage that this rank's products read.
  double largest_eigenvalue = 0;  ///< The estimate for D^-1 * A, or 0 on a level that is solved exactly or classical.
  /// Of the prolongator from the next level, which is left unsmoothed if that level would otherwise fill in.
  std::int64_t prolongator_nnz = 0;
  bool smoothed_prolongator = false;
  int ranks = 1;  ///< Those that own rows of it.
  /// The most ranks that one exchanges with, and the most bytes that one sends, in a product with the matrix and in one
  /// with the prolongator.
  int neighbors = 0;
  std::int64_t sent_bytes = 0;
  int prolongator_neighbors = 0;
  std::int64_t prolongator_sent_bytes = 0;
};

struct MultigridReport {
  std::vector<MultigridLevel> levels = {};  ///< The finest first.
  bool exact_last_level = false;
  double grid_complexity = 1;      ///< The rows of all levels over those of the first.
  double operator_complexity = 1;  ///< The same for entries.
  MultigridCoarsening coarsening = MultigridCoarsening::aggregation;
  int unknowns_per_node = 1;
  int rebuilds = 0;               ///< How often new values have brought a new coarsening.
  bool single_precision = false;  ///< Whether CG and GMRES get their cycles in that.
};

/// A table of the levels for people, in whole lines.
std::string to_string(const MultigridReport& report);

}  // namespace lacuna
