// What a caller can ask of algebraic multigrid, and what its hierarchy says of itself.
#pragma once

#include <lacuna/conversion_options.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// The sweeps of Gauss-Seidel are symmetric.
enum class Smoother { chebyshev, jacobi, gauss_seidel, multicolor_gauss_seidel };

/// A W-cycle visits the next coarser level twice, and a V-cycle once.
enum class MultigridCycle { v, w };

struct MultigridOptions {
  Smoother smoother = Smoother::chebyshev;
  /// Before each coarse correction, and again after it; for Chebyshev, the degree. Unless it is set, 2, or 1 for
  /// Gauss-Seidel.
  std::optional<int> sweeps = {};
  MultigridCycle cycle = MultigridCycle::v;
  /// A node is this many consecutive rows, which are aggregated together.
  int unknowns_per_node = 1;
  /// From 0 to 1. Two nodes are strongly connected if their coupling, relative to their diagonals, is at least this
  /// share of the greatest that one of them has.
  double strength_threshold = 0.25;
  /// Whether the finest level's aggregates reach one connection further. That takes less time and memory to set up and
  /// to apply, and more iterations. Unless it is set, they do if a node has about 4 to 8 strong connections.
  std::optional<bool> aggressive = {};
  /// A level with no more rows than this, at most 4096, is the last and is solved exactly.
  int coarse_rows = 300;
  /// If there are this many, or the coarsening stalls, a last level that is larger is only smoothed.
  int max_levels = 20;
  bool fixed_values = false;  ///< As in SpmvOptions.
};

struct MultigridLevel {
  std::int64_t rows = 0;
  std::int64_t nnz = 0;
  Format format = Format::csr;    ///< The storage that its products read.
  double largest_eigenvalue = 0;  ///< The estimate for D^-1 * A, or 0 on a level that is solved exactly.
  /// Of the prolongator from the next level, which is left unsmoothed if that level would otherwise fill in.
  std::int64_t prolongator_nnz = 0;
  bool smoothed_prolongator = false;
};

struct MultigridReport {
  std::vector<MultigridLevel> levels = {};  ///< The finest first.
  bool exact_last_level = false;
  double grid_complexity = 1;      ///< The rows of all levels over those of the first.
  double operator_complexity = 1;  ///< The same for entries.
};

std::string_view to_string(Smoother smoother);
/// A table of the levels for people, in whole lines.
std::string to_string(const MultigridReport& report);

}  // namespace lacuna
