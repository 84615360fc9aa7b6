#include "base/message.hpp"

#include <lacuna/solver_options.hpp>

namespace lacuna {

std::string to_string(const SolveResult& result) {
  const std::string when = detail::message(" after ", result.iterations, " iterations");
  switch (result.status) {
    case SolveStatus::converged: return "converged" + when;
    case SolveStatus::iteration_limit: return "reached max_iterations" + when;
    case SolveStatus::stagnated: return "stagnated" + when + ", above the tolerance";
    case SolveStatus::not_finite: return "met an infinity or a NaN" + when;
    case SolveStatus::diverged: return "diverged" + when;
    case SolveStatus::not_symmetric: return "found" + when + " that the matrix is not symmetric; use gmres or bicgstab";
    case SolveStatus::inconsistent:
      return "found" + when + " that the matrix is singular, and that the rest of b lies outside its range";
    case SolveStatus::too_slow: return "was given up" + when + ", since at its rate it would not arrive";
    case SolveStatus::breakdown: break;
  }
  return "broke down" + when;
}

}  // namespace lacuna
