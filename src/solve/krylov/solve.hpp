// One solve: the cycles of a method, the checks of x between and within them, and the choice of what to return.
#pragma once

#include "solve/krylov/null_space.hpp"

#include <lacuna/solver_options.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
struct SolveRequest {
  KrylovMethod method;
  const SolverOptions& options;
  const NullSpace<Scalar, Space>& null_space;  ///< If it has no vectors, the constant one is looked for.
  const RowSizes<Scalar, Space>& row_sizes;
  const Scalar* b;
  Vector<Scalar, Space> x;
  bool keeps_last;  ///< At the iteration limit, even if an earlier x was better.
};

/// Waits for the execution space. What a caller's function throws on one of several processes is thrown on all.
template <class Scalar, class Space>
SolveResult solve_system(const System<Scalar, Space>& system, const SolveRequest<Scalar, Space>& request);

}  // namespace lacuna::detail
