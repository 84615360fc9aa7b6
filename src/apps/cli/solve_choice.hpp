// What `lacuna solve` tries when the command line leaves the method or the preconditioner open.
#pragma once

#include "arguments.hpp"

#include <lacuna/statistics.hpp>

#include <algorithm>
#include <vector>

namespace lacuna::apps {

struct SolveChoice {
  KrylovMethod method;
  Preconditioner preconditioner;
  bool shifted = false;  ///< If need be, by just enough to stand in for the zeros on the diagonal.
};

/// In order. The next is tried after a bad pivot, or a result that is not final.
inline std::vector<SolveChoice> choices_for(const SolveArguments& asked, const MatrixStatistics& matrix) {
  const bool full_diagonal = matrix.zeros_on_diagonal == 0;
  std::vector<KrylovMethod> methods = {asked.method.value_or(KrylovMethod::gmres)};
  // Assembly, single precision and files of six digits all leave less asymmetry than this, and CG does not mind it.
  const bool symmetric = matrix.asymmetry <= 1e-5;
  if (!asked.method && symmetric && full_diagonal) methods.insert(methods.begin(), KrylovMethod::cg);

  std::vector<SolveChoice> choices;
  for (const KrylovMethod method : methods) {
    if (asked.preconditioner) {
      choices.push_back({method, *asked.preconditioner});
    } else if (method == KrylovMethod::cg) {
      if (full_diagonal) choices.push_back({method, Preconditioner::amg});
      choices.push_back({method, full_diagonal ? Preconditioner::jacobi : Preconditioner::none});
    } else {
      choices.push_back({method, Preconditioner::ilu0, !full_diagonal && asked.incomplete.shift == 0});
      choices.push_back({method, Preconditioner::none});
    }
  }
  return choices;
}

/// Whether no other choice is likely to do better. A solve that stagnates this far down has met the limit of rounding.
inline bool is_final(const SolveChoice& choice, const SolveResult& result) {
  if (result.status == SolveStatus::stagnated) return result.scaled_residual < 0.01;
  return result.converged() || result.status == SolveStatus::inconsistent ||
         (result.status == SolveStatus::iteration_limit && !choice.shifted);
}

/// GMRES stalls far less with a long basis, which on a small matrix costs little.
inline int restart_for(const SolveArguments& asked, std::int64_t rows) {
  constexpr std::int64_t basis_elements = 1 << 21;
  const std::int64_t affordable = std::min(rows, basis_elements / std::max<std::int64_t>(rows, 1));
  return asked.restart.value_or(static_cast<int>(std::clamp<std::int64_t>(affordable, SolverOptions().restart, 500)));
}

}  // namespace lacuna::apps
