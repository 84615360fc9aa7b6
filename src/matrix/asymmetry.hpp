// The one statistic that a solver's choice needs.
#pragma once

#include <lacuna/csr.hpp>

namespace lacuna::detail {

/// `MatrixStatistics::asymmetry` of a valid square matrix. Waits for `exec`.
template <class Scalar, class Space, class Index, class Offset>
double find_asymmetry(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

}  // namespace lacuna::detail
