// Moving values along a map that an analysis of the pattern has made.
#pragma once

#include <lacuna/types.hpp>

namespace lacuna::detail {

/// Enqueues `output[k] = input[sources[k]]`, conjugated if asked. `sources` and `repeats` are as in Assembly, and
/// either may be null.
template <class Scalar, class Space, class Offset>
void gather_values(const ExecutionSpaceOf<Space>& exec, const Offset* sources, const Offset* repeats,
                   const Scalar* input, const Vector<Scalar, Space>& output, bool conjugated = false);

}  // namespace lacuna::detail
