// The roots are a maximal set of nodes no two of which are within two strong connections, found in rounds after Bell,
// Dalton and Olson. Each root takes its neighbours, and each node that is left joins the aggregate that pulls hardest.
// No pass reads what it writes, so the order of the threads does not matter.
#include "multigrid/aggregates.hpp"

#include "core/instantiate.hpp"
#include "core/scan.hpp"

namespace lacuna::detail {

/// A node's bid to become a root, or how that ended.
using Bid = std::uint32_t;
inline constexpr Bid no_bid = 0;
inline constexpr Bid root_bid = ~Bid{0};

/// Distinct for all nodes, since each step is a bijection on 31 bits.
KOKKOS_FORCEINLINE_FUNCTION Bid bid_of(std::int64_t node) {
  constexpr Bid low_bits = root_bid >> 1U;
  Bid bits = (static_cast<Bid>(node) * 0x2c1b3c6dU + 0x3779b97fU) & low_bits;
  bits = ((bits ^ (bits >> 15U)) * 0x297a2d39U) & low_bits;
  bits = ((bits ^ (bits >> 13U)) * 0x1ce4e5b9U) & low_bits;
  return (bits ^ (bits >> 16U)) + 1;
}

template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Bid highest_around(const StrongGraph<Index, Offset>& graph, const Bid* bids,
                                               std::int64_t node) {
  Bid highest = bids[node];
  for (Offset k = graph.pattern.offsets[node]; k < graph.pattern.offsets[node + 1]; ++k) {
    const Bid bid = bids[graph.pattern.columns[k]];
    highest = Kokkos::max(highest, graph.strengths[k] != 0 ? bid : Bid{no_bid});
  }
  return highest;
}

template <class Space, class Index, class Offset>
Vector<Bid, Space> find_roots(const ExecutionSpaceOf<Space>& exec, const StrongGraph<Index, Offset>& graph) {
  const Index nodes = graph.pattern.rows;
  const auto bids = allocate<Bid, Space>("lacuna::multigrid::bids", nodes);
  const auto near = allocate<Bid, Space>("lacuna::multigrid::bids", nodes);
  for_each_index(
      "lacuna::multigrid::bid", exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
        Offset k = graph.pattern.offsets[node];
        while (k < graph.pattern.offsets[node + 1] && graph.strengths[k] == 0) ++k;
        bids(node) = near(node) = k < graph.pattern.offsets[node + 1] ? bid_of(node) : Bid{no_bid};
      });
  for (Count open{1}; open.value > 0;) {
    for_each_index(
        "lacuna::multigrid::spread_bids", exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
          if (near(node) != no_bid && near(node) != root_bid) near(node) = highest_around(graph, bids.data(), node);
        });
    open = tally_indices<Count>(
        "lacuna::multigrid::settle_bids", exec, nodes, KOKKOS_LAMBDA(std::int64_t node, Count & still_open) {
          if (bids(node) == no_bid || bids(node) == root_bid) return;
          const Bid highest = near(node) == root_bid ? near(node) : highest_around(graph, near.data(), node);
          if (highest == bids(node)) {
            bids(node) = root_bid;
          } else if (highest == root_bid) {
            bids(node) = no_bid;
          } else {
            ++still_open.value;
          }
        });
  }
  return bids;
}

/// The aggregate to which a node's connections are strongest in sum, or -1.
template <class Index, class Offset>
KOKKOS_FUNCTION Index strongest_pull(const StrongGraph<Index, Offset>& graph, const Index* aggregates,
                                     std::int64_t node) {
  constexpr int most_rivals = 4;
  Index rivals[most_rivals] = {-1, -1, -1, -1};
  std::int64_t pulls[most_rivals] = {};
  for (Offset k = graph.pattern.offsets[node]; k < graph.pattern.offsets[node + 1]; ++k) {
    Index aggregate = graph.strengths[k] != 0 ? aggregates[graph.pattern.columns[k]] : -1;
    LACUNA_UNROLL
    for (int r = 0; r < most_rivals; ++r) {
      if (aggregate < 0 || (rivals[r] >= 0 && rivals[r] != aggregate)) continue;
      rivals[r] = aggregate;
      pulls[r] += graph.strengths[k];
      aggregate = -1;
    }
  }
  LACUNA_UNROLL
  for (int r = 1; r < most_rivals; ++r) {
    if (pulls[r] <= pulls[0]) continue;
    pulls[0] = pulls[r];
    rivals[0] = rivals[r];
  }
  return rivals[0];
}

template <class Space, class Index, class Offset>
Aggregates<Space, Index> find_aggregates(const ExecutionSpaceOf<Space>& exec, const StrongGraph<Index, Offset>& graph) {
  const Index nodes = graph.pattern.rows;
  const auto bids = find_roots<Space>(exec, graph);
  const auto numbers = allocate<Index, Space>("lacuna::multigrid::roots", nodes + std::int64_t{1});
  const auto aggregates = allocate<Index, Space>("lacuna::multigrid::aggregates", nodes);
  for_each_index(
      "lacuna::multigrid::count_roots", exec, nodes,
      KOKKOS_LAMBDA(std::int64_t node) { numbers(node) = bids(node) == root_bid ? 1 : 0; });
  const auto count = static_cast<Index>(counts_to_offsets(exec, numbers.data(), nodes));
  for_each_index(
      "lacuna::multigrid::number_roots", exec, nodes,
      KOKKOS_LAMBDA(std::int64_t node) { aggregates(node) = bids(node) == root_bid ? numbers(node) : -1; });
  for (int distance = 1; distance <= 2; ++distance) {
    const Index* const before = distance == 1 ? aggregates.data() : numbers.data();
    Index* const after = distance == 1 ? numbers.data() : aggregates.data();
    for_each_index(
        "lacuna::multigrid::join", exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
          after[node] = before[node] >= 0 ? before[node] : strongest_pull(graph, before, node);
        });
  }
  exec.fence("lacuna::multigrid::aggregates");
  return {aggregates, count};
}

#define INSTANTIATE(Space, Index, Offset)                                                  \
  template Aggregates<Space, Index> find_aggregates<Space>(const ExecutionSpaceOf<Space>&, \
                                                           const StrongGraph<Index, Offset>&);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
