// Groups of strongly connected nodes, each of which becomes a node of the next level.
#pragma once

#include "solve/multigrid/strength.hpp"

#include <optional>

namespace lacuna::detail {

template <class Space, class Index>
struct Aggregates {
  Vector<Index, Space> of_node;  ///< -1 for a node with no strong connection.
  Index count = 0;
};

/// The result depends on the graph alone. Aggregates are numbered in the order of their roots. Waits for `exec`.
template <class Space, class Index, class Offset>
Aggregates<Space, Index> find_aggregates(const ExecutionSpaceOf<Space>& exec, const StrongGraph<Index, Offset>& graph,
                                         std::optional<bool> aggressive);

}  // namespace lacuna::detail
