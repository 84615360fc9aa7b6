// The roots are a maximal set of nodes no two of which are within two strong connections, or three, found in rounds
// after Bell, Dalton and Olson. Each root takes its neighbours, and ring by ring the rest join the aggregate that pulls
// hardest. No pass reads what it writes, and the ghosts are filled after each, so neither the order of the threads nor
// the ranks matter.
#include "solve/multigrid/aggregates.hpp"

#include "device/instantiate.hpp"
#include "device/row_lanes.hpp"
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

template <class Index, class Offset, class Lanes>
KOKKOS_FORCEINLINE_FUNCTION Bid highest_around(const StrongGraph<Index, Offset>& graph, const Bid* bids,
                                               std::int64_t node, const Lanes& lanes) {
  const Bid own = bids[node + graph.below];
  const Offset begin = graph.pattern.offsets[node];
  // The lanes meet here even if there is nothing to read, so that all have seen the node's state before one writes it.
  const auto around = lanes.template tally<Maximum<Bid>>(
      begin, own == root_bid ? begin : graph.pattern.offsets[node + 1], [&](Offset k, Maximum<Bid>& highest) {
        const Bid bid = bids[graph.pattern.columns[k]];
        highest.merge({graph.is_strong(k) ? bid : Bid{no_bid}});
      });
  return Kokkos::max(own, around.value);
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
  return tally_rows_shared<Bidders>(
      "lacuna::multigrid::bid", exec, graph.pattern.rows, graph.pattern.nnz,
      KOKKOS_LAMBDA(std::int64_t node, const RowLanes<Exec>& lanes, Bidders& bidders) {
        const auto own = lanes.template tally<Bidders>(graph.pattern.offsets[node], graph.pattern.offsets[node + 1],
                                                       [&](Offset k, Bidders& tally) {
                                                         tally.connections += graph.is_strong(k) ? 1 : 0;
                                                         tally.strength += graph.strengths[k];
                                                       });
        lanes.once([&] {
          bids[node + graph.below] = own.connections > 0 ? bid_of(first + node) : Bid{no_bid};
          if (own.connections > 0)
            bidders.merge(Bidders{1, own.connections, graph.pattern.length(node) - 1, own.strength});
        });
      });
}

/// A node becomes a root if its bid is the highest within reach, and gives up if a root is.
template <class Index, class Offset>
struct SettleBids {
  StrongGraph<Index, Offset> graph;
  const Bid* far;
  Bid* bids;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t node, const Lanes& lanes, Count& still_open) const {
    const Bid bid = bids[node + graph.below];
    if (bid == no_bid || bid == root_bid) return;
    const Bid highest = highest_around(graph, far, node, lanes);
    lanes.once([&] {
      if (highest == bid) {
        bids[node + graph.below] = root_bid;
      } else if (highest == root_bid) {
        bids[node + graph.below] = no_bid;
      } else {
        ++still_open.value;
      }
    });
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t node, const Lanes& lanes) const {
    Count uncounted;
    (*this)(node, lanes, uncounted);
  }
};

template <class Space, class Index, class Offset>
void find_roots(const ExecutionSpaceOf<Space>& exec, const StrongGraph<Index, Offset>& graph,
                const IndexMap<Space>& map, int reach, const Vector<Bid, Space>& bids) {
  using Exec = ExecutionSpaceOf<Space>;
  const Index nodes = graph.pattern.rows;
  map.fill_ghosts(exec, bids.data());
  // Element d holds the highest bid within d connections of each node. Once that is a root's or none, it stays so.
  std::vector<Vector<Bid, Space>> within = {bids};
  while (std::ssize(within) < reach) {
    Kokkos::deep_copy(exec, within.emplace_back(allocate<Bid>(exec, "lacuna::multigrid::bids", map.size())), bids);
  }
  const SettleBids<Index, Offset> settle{graph, within.back().data(), bids.data()};
  for (int round = 1;; ++round) {
    for (int distance = 1; distance < reach; ++distance) {
      const Bid* const from = within[distance - 1].data();
      Bid* const to = within[distance].data() + graph.below;
      for_each_row_shared(
          "lacuna::multigrid::spread_bids", exec, nodes, graph.pattern.nnz,
          KOKKOS_LAMBDA(std::int64_t node, const RowLanes<Exec>& lanes) {
            if (to[node] == no_bid || to[node] == root_bid) return;
            const Bid highest = highest_around(graph, from, node, lanes);
            lanes.once([&] { to[node] = highest; });
          });
      map.fill_ghosts(exec, within[distance].data());
    }
    Count open{1};
    const bool counts = counts_open_bids(round, map.owners().global_size(), is_gpu<Exec>);
    if (counts) {
      open = tally_rows_shared<Count>("lacuna::multigrid::settle_bids", exec, nodes, graph.pattern.nnz, settle);
    } else {
      for_each_row_shared("lacuna::multigrid::settle_bids", exec, nodes, graph.pattern.nnz, settle);
    }
    map.fill_ghosts(exec, bids.data());
    if (counts && in_step(map.owners()).sum(open.value) == 0) return;
  }
}

/// Of the aggregates that a node is connected to. As an unsigned number, -1 is the largest.
struct AggregateRange {
  std::int64_t highest = -1;
  std::uint64_t lowest = UINT64_MAX;
  std::uint64_t first = UINT64_MAX;  ///< The first entry in any of them.

  KOKKOS_FORCEINLINE_FUNCTION void merge(const AggregateRange& other) {
    first = Kokkos::min(first, other.first);
    highest = Kokkos::max(highest, other.highest);
    lowest = Kokkos::min(lowest, other.lowest);
  }
};

/// The strength of a node's connections to one aggregate, and its first entry in one that it has not yet weighed.
struct Pull {
  std::int64_t strength = 0;
  std::int64_t next = INT64_MAX;

  KOKKOS_FORCEINLINE_FUNCTION void merge(const Pull& other) {
    strength += other.strength;
    next = Kokkos::min(next, other.next);
  }
};

/// The aggregate to which a node's connections are strongest in sum, or -1.
template <class Index, class Offset, class Lanes>
KOKKOS_FUNCTION std::int64_t strongest_pull(const StrongGraph<Index, Offset>& graph, const std::int64_t* aggregates,
                                            std::int64_t node, const Lanes& lanes) {
  const Offset begin = graph.pattern.offsets[node];
  const Offset end = graph.pattern.offsets[node + 1];
  const auto aggregate_at = [&](Offset k) {
    return aggregates[graph.pattern.columns[k]] | -std::int64_t{!graph.is_strong(k)};
  };
  // Most nodes meet one aggregate or none, which needs no branch to see.
  const auto range = lanes.template tally<AggregateRange>(begin, end, [&](Offset k, AggregateRange& tally) {
    const std::int64_t aggregate = aggregate_at(k);
    tally.merge({aggregate, static_cast<std::uint64_t>(aggregate), static_cast<std::uint64_t>(aggregate < 0 ? -1 : k)});
  });
  if (static_cast<std::int64_t>(range.lowest) == range.highest) return range.highest;
  // The first four that the row meets compete, and the earlier wins a tie.
  std::int64_t rivals[4] = {-1, -1, -1, -1};
  std::int64_t strongest = -1;
  std::int64_t most = 0;
  auto first = static_cast<Offset>(range.first);
  LACUNA_UNROLL
  for (std::int64_t& rival : rivals) {
    rival = aggregate_at(first);
    const auto pull = lanes.template tally<Pull>(first, end, [&](Offset k, Pull& tally) {
      const std::int64_t aggregate = aggregate_at(k);
      const bool is_new =
          (aggregate >= 0) & (aggregate != rivals[0]) & (aggregate != rivals[1]) & (aggregate != rivals[2]);
      tally.merge({aggregate == rival ? graph.strengths[k] : 0, is_new ? std::int64_t{k} : INT64_MAX});
    });
    strongest = pull.strength > most ? rival : strongest;
    most = Kokkos::max(most, pull.strength);
    if (pull.next == INT64_MAX) break;
    first = static_cast<Offset>(pull.next);
  }
  return strongest;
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
    for_each_row_shared(
        "lacuna::multigrid::join", exec, nodes, graph.pattern.nnz,
        KOKKOS_LAMBDA(std::int64_t node, const RowLanes<ExecutionSpaceOf<Space>>& lanes) {
          const std::int64_t self = node + graph.below;
          const std::int64_t joined = before[self] >= 0 ? before[self] : strongest_pull(graph, before, node, lanes);
          lanes.once([&] { after[self] = joined; });
        });
  }
  exec.fence("lacuna::multigrid::aggregates");
  return {Kokkos::subview(aggregates, std::pair<Index, Index>(graph.below, graph.below + nodes)), roots.members};
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(find_aggregates<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
