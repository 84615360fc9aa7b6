// Cuthill-McKee is a breadth-first search that takes the neighbours of a node by ascending degree. The nodes are first
// renumbered by degree, so that a sorted row is in that order. A graph may have as many levels as nodes, so one team
// goes through all of them in a single launch, and shares out the nodes of each.
#include "device/backend/polling.hpp"
#include "device/fill.hpp"
#include "device/instantiate.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <lacuna/add.hpp>
#include <lacuna/ordering.hpp>
#include <lacuna/permute.hpp>
#include <lacuna/transpose.hpp>

namespace lacuna {
namespace detail {

template <class Index, class Offset>
struct CuthillMcKee {
  static constexpr Index unclaimed = INT32_MAX;

  Pattern<Index, Offset> graph;
  Index* order;
  /// For each node, the first place in the order that holds a neighbour, or -1 for a root.
  Index* parents;

  /// The places that a search has filled, and those of its last level.
  struct Reach {
    Index last_level;
    Index end;
  };

  template <class Visit>
  KOKKOS_FUNCTION void for_each_edge(Index first, Index end, const Visit& visit) const {
    for (Index place = first; place < end; ++place) {
      const Index node = order[place];
      for (Offset k = graph.offsets[node]; k < graph.offsets[node + 1]; ++k) visit(place, graph.columns[k]);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION Reach search(const Team& team, Index root, Index start) const {
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      order[start] = root;
      parents[root] = -1;
    });
    for (Reach level{start, start + 1};;) {
      team.team_barrier();
      // Each thread keeps to consecutive places, so that one scan orders the children of all.
      const std::int64_t width = level.end - level.last_level;
      const auto share_start = [&](int thread) {
        return static_cast<Index>(level.last_level + width * thread / team.team_size());
      };
      const Index first = share_start(team.team_rank());
      const Index end = share_start(team.team_rank() + 1);
      for_each_edge(first, end, [&](Index place, Index other) { Kokkos::atomic_min(parents + other, place); });
      team.team_barrier();
      Index children = 0;
      for_each_edge(first, end,
                    [&](Index place, Index other) { children += load_fresh(parents + other) == place ? 1 : 0; });
      Index next = level.end + team.team_scan(children);
      for_each_edge(first, end, [&](Index place, Index other) {
        if (load_fresh(parents + other) == place) order[next++] = other;
      });
      team.team_reduce(Kokkos::Sum<Index>(children));
      if (children == 0) return level;
      level = {level.end, level.end + children};
    }
  }

  /// Each component starts from its node of least degree, and then twice more from the least of the last level, which
  /// comes near one end of its longest path, as in the method of George and Liu.
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for (Index start = 0, least = 0; start < graph.rows;) {
      team.team_barrier();
      while (load_fresh(parents + least) != unclaimed) ++least;
      Reach reach = search(team, least, start);
      for (int again = 0; again < 2 && reach.end - start > 2; ++again) {
        team.team_barrier();
        Index root = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, reach.last_level, reach.end),
            [&](Index place, Index& lowest) { lowest = Kokkos::min(lowest, order[place]); }, Kokkos::Min<Index>(root));
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, start, reach.end),
                             [&](Index place) { parents[order[place]] = unclaimed; });
        reach = search(team, root, start);
      }
      start = reach.end;
    }
  }
};

/// The rows by ascending length, and among equals in their order. They are the columns of the transpose of a matrix
/// that has one entry in each row, in the column of its length.
template <class Scalar, class Space, class Index, class Offset>
Vector<const Index, Space> rows_by_length(const ExecutionSpaceOf<Space>& exec,
                                          const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = pattern_of(A);
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", A.rows() + std::int64_t{1});
  const auto lengths = allocate<Index>(exec, "lacuna::csr::columns", A.rows());
  for_each_index(
      "lacuna::ordering::lengths", exec, offsets.size(), KOKKOS_LAMBDA(std::int64_t row) {
        offsets(row) = static_cast<Offset>(row);
        if (row < pattern.rows)
          lengths(row) = static_cast<Index>(Kokkos::min<Offset>(pattern.length(row), pattern.rows - 1));
      });
  const auto values = allocate_filled<Scalar, Space>(exec, "lacuna::csr::values", A.rows(), 0);
  return transpose(exec, Csr<Scalar, Space, Index, Offset>(A.rows(), A.rows(), offsets, lengths, values)).columns();
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
Vector<Index, Space> reverse_cuthill_mckee(const ExecutionSpaceOf<Space>& exec,
                                           const Csr<Scalar, Space, Index, Offset>& A) {
  using namespace detail;
  using Exec = ExecutionSpaceOf<Space>;
  using Search = CuthillMcKee<Index, Offset>;
  const auto checked = checked_square("reverse_cuthill_mckee", exec, A);
  auto graph = add(exec, 0, checked, 0, transpose(exec, checked));
  const auto by_degree = rows_by_length(exec, graph);
  graph = permute(exec, graph, by_degree, by_degree);
  const Index rows = A.rows();
  const auto order = allocate<Index>(exec, "lacuna::ordering::search", rows);
  const auto parents = allocate<Index>(exec, "lacuna::ordering", rows);
  Kokkos::deep_copy(exec, parents, Search::unclaimed);
  Kokkos::parallel_for("lacuna::ordering::cuthill_mckee",
                       Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<512>>(launchable(exec), 1, is_gpu<Exec> ? 512 : 1),
                       Search{pattern_of(graph), order.data(), parents.data()});
  for_each_index(
      "lacuna::ordering::reverse", exec, rows,
      KOKKOS_LAMBDA(std::int64_t place) { parents(place) = by_degree(order(rows - 1 - place)); });
  exec.fence("lacuna::ordering");
  return parents;
}

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(reverse_cuthill_mckee<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
