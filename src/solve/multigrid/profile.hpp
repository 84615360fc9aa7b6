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

}  // namespace lacuna::detail
