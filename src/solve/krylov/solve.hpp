// One solve: the cycles of a method, the checks of x between and within them, and the choice of what to return.
#pragma once

#include "solve/krylov/null_space.hpp"

#include <lacuna/solver_options.hpp>

#include <span>

namespace lacuna::detail {

template <class Scalar, class Space>
struct SolveRequest {
  KrylovMethod method;
  const SolverOptions& options;
  const NullSpace<Scalar, Space>& null_space;  ///< If it has no vectors, the constant one is looked for.
  const RowSizes<Scalar, Space>& row_sizes;
  AnyVectors<const Scalar, Space> b;  ///< Contiguous vectors, as x has.
  AnyVectors<Scalar, Space> x;
  std::int64_t first_column;  ///< The monitor's name for the first of them.
  bool keeps_last;            ///< At the iteration limit, even if an earlier x was better.
  std::int64_t budget;        ///< Of the RateWatch.
};

/// Solves for the columns in lockstep, each in the next of the workspaces. Waits for the execution space. What a
/// caller's function throws on one of several processes is thrown on all.
template <class Scalar, class Space>
void solve_system(const System<Scalar, Space>& system, std::span<Workspace<Scalar, Space>> workspaces,
                  const SolveRequest<Scalar, Space>& request, SolveResult* results);

}  // namespace lacuna::detail
