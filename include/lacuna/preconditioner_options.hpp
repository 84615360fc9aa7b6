// What a caller can ask of the preconditioners that work on one level.
#pragma once

#include <lacuna/sweep_options.hpp>

#include <optional>

namespace lacuna {

struct ChebyshevOptions {
  /// The number of steps. An application takes one product fewer.
  int degree = 3;
  /// The greatest over the least of the eigenvalues of D^-1 * A that are damped. At least 1.
  double eigenvalue_ratio = 30;
  /// An upper bound on those eigenvalues. Unless it is set, it is 1.1 times an estimate from a few Lanczos steps.
  std::optional<double> largest_eigenvalue = {};
  bool fixed_values = false;  ///< As in SpmvOptions.
};

/// What is factored is A + shift * I + relative_shift * diag(A).
struct IncompleteOptions {
  /// Unless it is zero, a diagonal entry that A lacks is added.
  double shift = 0;
  double relative_shift = 0;
  /// For the two triangular solves.
  SweepVariant variant = SweepVariant::automatic;
};

struct IlukOptions {
  /// An entry of A has level 0, and one that elimination makes from levels p and q has p + q + 1. Those up to this
  /// level are kept.
  int fill_level = 1;
  double shift = 0;  ///< This and the rest are as in IncompleteOptions.
  double relative_shift = 0;
  SweepVariant variant = SweepVariant::automatic;
};

}  // namespace lacuna
