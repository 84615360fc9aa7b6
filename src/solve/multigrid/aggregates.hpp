// Groups of strongly connected nodes, each of which becomes a node of the next level.
#pragma once

#include "solve/multigrid/strength.hpp"

#include <optional>

namespace lacuna::detail {

template <class Space>
struct Aggregates {
  Vector<std::int64_t, Space>
      of_node;      ///< A global number for each of the rank's nodes, or -1 if it has no strong connection.
  Partition roots;  ///< The aggregates are numbered in the order of their roots.
};

/// The result depends on the whole graph alone, however that is spread. All ranks make this call, which waits for
/// `exec`.
template <class Space, class Index, class Offset>
Aggregates<Space> find_aggregates(const ExecutionSpaceOf<Space>& exec, const StrongGraph<Index, Offset>& graph,
                                  const IndexMap<Space>& map, std::optional<bool> aggressive);

}  // namespace lacuna::detail
