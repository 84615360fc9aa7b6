// The near-null vector of a scalar problem. It is constant as a discretisation leaves the matrix, and S^-1 times that
// once the matrix has become S A S.
#pragma once

#include "solve/multigrid/tentative.hpp"
#include "solve/setup.hpp"

namespace lacuna::detail {

/// Makes a single vector that was given the profile. Without any it relaxes a guess on A u = 0, if `is_relaxed` says
/// so. All ranks make this call, which waits for the instance.
template <class Scalar, class Space>
void find_profile(Setup<Scalar, Space>& level, const IndexMap<Space>& columns, NearNullSpace<Scalar, Space>& near_null);

template <class Scalar, class Space>
struct ProfileTrial {
  bool has_converged = false;
  std::optional<Vector<Scalar, Space>> better_guess = {};  ///< Where CG has got to, if it was merely slow.
};

/// Relaxation mends a guess only locally, which on a graded mesh is too little. This tries `cycle`, a hierarchy built
/// on such a guess, in some steps of CG towards the lowest eigenvector. They never converge if A is singular. All ranks
/// make this call, which waits for `exec`.
template <class Scalar, class Space>
ProfileTrial<Scalar, Space> try_profile(const ExecutionSpaceOf<Space>& exec, const ScaledMatrix<Scalar, Space>& A,
                                        const Operator<Scalar, Space>& cycle, int steps);

}  // namespace lacuna::detail
