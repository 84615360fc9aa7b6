// The reference of `solve --check`: textbook loops on one core in double precision, sharing no code with the library.
#pragma once

#include "apps/common/report.hpp"

#include <lacuna/solver_options.hpp>

#include <cstdint>
#include <vector>

namespace lacuna::apps {

/// What the library was asked, and what it says that it reached.
struct SolveClaim {
  KrylovMethod method;
  std::string preconditioner;
  SolverOptions options;
  SolveResult result;
  double seconds;
  double epsilon;  ///< Both of the precision that it worked in.
  double smallest;
};

/// `Number` is double or std::complex<double>.
template <class Number>
struct SequentialSystem {
  std::vector<std::int64_t> offsets;
  std::vector<int> columns;
  std::vector<Number> values;
  std::vector<Number> b;

  /// Adds the fields of --check. It passes if x meets the tolerance and has the residuals that are claimed, to
  /// rounding. The distance from the reference's own solution is reported but cannot be judged, since it grows with the
  /// condition of the matrix.
  void check(const SolveClaim& claim, const std::vector<Number>& guess, const std::vector<Number>& x,
             Report& report) const;
};

}  // namespace lacuna::apps
