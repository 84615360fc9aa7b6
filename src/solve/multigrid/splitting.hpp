// The rows of a level that become the next, in classical coarsening.
#pragma once

#include "distributed/local_rows.hpp"
#include "distributed/subset.hpp"

namespace lacuna::detail {

/// No coarse row depends strongly on another, and every other row that has an influence depends on a coarse one.
/// `strong` has a byte for each entry. The result depends on the whole graph alone. All ranks make this call.
template <class Space, class Index, class Offset>
Subset<Space> choose_coarse_rows(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                                 const std::uint8_t* strong, const IndexMap<Space>& map);

}  // namespace lacuna::detail
