// The roots are a maximal set of nodes no two of which are within two strong connections, or three, found in rounds
// after Bell, Dalton and Olson. Each root takes its neighbours, and ring by ring the rest join the aggregate that pulls
// hardest. No pass reads what it writes, and the ghosts are filled after each, so neither the order of the threads nor
// the ranks matter.
#include "solve/multigrid/aggregates.hpp"

#include "device/instantiate.hpp"
#include "distributed/subset.hpp"
#include "solve/multigrid/rules.hpp"

#include <array>
#include <vector>

namespace lacuna::detail {

/// A node's bid to become a root, or how that ended.
using Bid = std::uint32_t;
inline constexpr Bid no_bid = 0;
inline constexpr Bid root_bid = ~Bid{0};

/// Distinct for 2^31 consecutive nodes, since each step is a bijection on 31 bits. Beyond that a tie makes two roots.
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
  Bid highest = bids[node + graph.below];
  for (Offset k = graph.pattern.offsets[node]; k < graph.pattern.offsets[node + 1]; ++k) {
    const Bid bid = bids[graph.pattern.columns[k]];
    highest = Kokkos::max(highest, graph.is_strong(k) ? bid : Bid{no_bid});
  }
  return highest;
}

struct Bidders {
  std::int64_t nodes = 0;
  std::int64_t connections = 0;
  std::int64_t neighbors = 0;  ///< Weak ones too.
  std::int64_t strength = 0;

  KOKKOS_FUNCTION void merge(const Bidders& other) {
    nodes += other.nodes;
    connections += other.connections;
    neighbors += other.neighbors;
    strength += other.strength;
  }
};

/// A node with no strong connection makes no bid.
template <class Exec, class Index, class Offset>
Bidders make_bids(const Exec& exec, const StrongGraph<Index, Offset>& graph, std::int64_t first, Bid* bids) {
  return tally_indices<Bidders>(
      "lacuna::multigrid::bid", exec, graph.pattern.rows, KOKKOS_LAMBDA(std::int64_t node, Bidders & bidders) {
        Offset strong = 0;
        std::int64_t strength = 0;
        for (Offset k = graph.pattern.offsets[node]; k < graph.pattern.offsets[node + 1]; ++k) {
          strong += graph.is_strong(k) ? 1 : 0;
          strength += graph.strengths[k];
        }
        bids[node + graph.below] = strong > 0 ? bid_of(first + node) : Bid{no_bid};
        if (strong > 0) bidders.merge({1, strong, graph.pattern.length(node) - 1, strength});
      });
}

template <class Space, class Index, class Offset>
void find_roots(const ExecutionSpaceOf<Space>& exec, const StrongGraph<Index, Offset>& graph,
                const IndexMap<Space>& map, int reach, const Vector<Bid, Space>& bids) {
  const Index nodes = graph.pattern.rows;
  map.fill_ghosts(exec, bids.data());
  // Element d holds the highest bid within d connections of each node. Once that is a root's or none, it stays so.
  std::vector<Vector<Bid, Space>> within = {bids};
  while (std::ssize(within) < reach) {
    Kokkos::deep_copy(exec, within.emplace_back(allocate<Bid>(exec, "lacuna::multigrid::bids", map.size())), bids);
  }
  const Bid* const far = within.back().data();
  for (Count open{1}; in_step(map.owners()).sum(open.value) > 0;) {
    for (int distance = 1; distance < reach; ++distance) {
      const Bid* const from = within[distance - 1].data();
      Bid* const to = within[distance].data() + graph.below;
      for_each_index(
          "lacuna::multigrid::spread_bids", exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
            if (to[node] != no_bid && to[node] != root_bid) to[node] = highest_around(graph, from, node);
          });
      map.fill_ghosts(exec, within[distance].data());
    }
    open = tally_indices<Count>(
        "lacuna::multigrid::settle_bids", exec, nodes, KOKKOS_LAMBDA(std::int64_t node, Count & still_open) {
          Bid& bid = bids(node + graph.below);
          if (bid == no_bid || bid == root_bid) return;
          const Bid highest = far[node + graph.below] == root_bid ? Bid{root_bid} : highest_around(graph, far, node);
          if (highest == bid) {
            bid = root_bid;
          } else if (highest == root_bid) {
            bid = no_bid;
          } else {
            ++still_open.value;
          }
        });
    map.fill_ghosts(exec, bids.data());
  }
}

/// The aggregate to which a node's connections are strongest in sum, or -1.
template <class Index, class Offset>
KOKKOS_FUNCTION std::int64_t strongest_pull(const StrongGraph<Index, Offset>& graph, const std::int64_t* aggregates,
                                            std::int64_t node) {
  // Most nodes meet one aggregate or none, which needs no branch to see. As an unsigned number, -1 is the largest.
  std::int64_t highest = -1;
  std::uint64_t lowest = UINT64_MAX;
  for (Offset k = graph.pattern.offsets[node]; k < graph.pattern.offsets[node + 1]; ++k) {
    const std::int64_t aggregate = aggregates[graph.pattern.columns[k]] | -std::int64_t{!graph.is_strong(k)};
    highest = Kokkos::max(highest, aggregate);
    lowest = Kokkos::min<std::uint64_t>(lowest, aggregate);
  }
  if (static_cast<std::int64_t>(lowest) == highest) return highest;
  constexpr int most_rivals = 4;
  std::int64_t rivals[most_rivals] = {-1, -1, -1, -1};
  std::int64_t pulls[most_rivals] = {};
  for (Offset k = graph.pattern.offsets[node]; k < graph.pattern.offsets[node + 1]; ++k) {
    std::int64_t aggregate = graph.is_strong(k) ? aggregates[graph.pattern.columns[k]] : -1;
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
Aggregates<Space> find_aggregates(const ExecutionSpaceOf<Space>& exec, const StrongGraph<Index, Offset>& graph,
                                  const IndexMap<Space>& map, std::optional<bool> aggressive) {
  const Index nodes = graph.pattern.rows;
  const auto bids = allocate<Bid>(exec, "lacuna::multigrid::bids", map.size());
  const Bidders own = make_bids(exec, graph, map.owners().first(), bids.data());
  std::array all = {static_cast<double>(own.nodes), static_cast<double>(own.connections),
                    static_cast<double>(own.neighbors), static_cast<double>(own.strength)};
  in_step(map.owners()).sum_each(all);
  const auto [bidders, strong, neighbors, strength] = all;
  const bool gains =
      bidders > 0 && coarsens_aggressively(strong / bidders, neighbors / bidders, strength / neighbors / UINT8_MAX);
  const int reach = aggressive.value_or(gains) ? 3 : 2;
  find_roots<Space>(exec, graph, map, reach, bids);
  const Bid* const outcomes = bids.data() + graph.below;
  const Subset<Space> roots = number_subset(
      exec, map, KOKKOS_LAMBDA(std::int64_t node) { return outcomes[node] == root_bid; });
  auto aggregates = roots.numbers;
  auto numbers = allocate<std::int64_t>(exec, "lacuna::multigrid::aggregates", map.size());
  for (int distance = 1; distance <= reach; ++distance, std::swap(aggregates, numbers)) {
    if (distance > 1) map.fill_ghosts(exec, aggregates.data());
    const std::int64_t* const before = aggregates.data();
    std::int64_t* const after = numbers.data();
    for_each_index(
        "lacuna::multigrid::join", exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
          const std::int64_t self = node + graph.below;
          after[self] = before[self] >= 0 ? before[self] : strongest_pull(graph, before, node);
        });
  }
  exec.fence("lacuna::multigrid::aggregates");
  return {Kokkos::subview(aggregates, std::pair<Index, Index>(graph.below, graph.below + nodes)), roots.members};
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(find_aggregates<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
