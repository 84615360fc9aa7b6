#include "matrix/generate/generate.hpp"

#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "distributed/parts.hpp"
#include "matrix/assemble/assembly.hpp"

#include <lacuna/distributed/generate.hpp>
#include <lacuna/error.hpp>

namespace lacuna {
namespace detail {

/// Calls `visit(local_row, column)` for the entries that one of `groups` interleaved sets of edges puts in a range of
/// rows.
template <class Edges>
struct OwnEdges {
  Edges edge_ends;
  std::int64_t edges;
  std::int64_t groups;
  std::uint64_t first;
  std::uint64_t rows;

  template <class Visit>
  KOKKOS_FUNCTION void operator()(std::int64_t group, const Visit& visit) const {
    for (std::int64_t edge = group; edge < edges; edge += groups) {
      const Edge ends = edge_ends(edge);
      if (ends.from - first < rows) visit(ends.from - first, ends.to);
      if (ends.to - first < rows) visit(ends.to - first, ends.from);
    }
    for (auto row = static_cast<std::uint64_t>(group); row < rows; row += groups) visit(row, first + row);
  }
};

template <class Space, class Offset, class Edges>
GeneratedRows<Space, std::int64_t, Offset> part_of_graph(const ExecutionSpaceOf<Space>& exec,
                                                         const distributed::Partition& rows, std::int64_t edges,
                                                         const Edges& edge_ends) {
  using Index = std::int32_t;
  const OwnEdges<Edges> own{edge_ends, edges, exec.concurrency(), static_cast<std::uint64_t>(rows.first()),
                            static_cast<std::uint64_t>(rows.local_size())};
  const auto starts = allocate<std::int64_t>(exec, "lacuna::generate::starts", own.groups + 1);
  for_each_index(
      "lacuna::generate::count_own_edges", exec, own.groups, KOKKOS_LAMBDA(std::int64_t group) {
        std::int64_t found = 0;
        own(group, [&](std::uint64_t, std::uint64_t) { ++found; });
        starts(group) = found;
      });
  const std::int64_t count = counts_to_offsets(exec, starts.data(), own.groups);
  require_offsets_hold("generate", count, sizeof(Offset));
  Assembly<Space, Index, Offset> assembly;
  {
    const auto from = allocate<Index>(exec, "lacuna::generate::rows", count);
    const auto to = allocate<Index>(exec, "lacuna::generate::columns", count);
    for_each_index(
        "lacuna::generate::own_edges", exec, own.groups, KOKKOS_LAMBDA(std::int64_t group) {
          std::int64_t k = starts(group);
          own(group, [&](std::uint64_t row, std::uint64_t column) {
            from(k) = static_cast<Index>(row);
            to(k++) = static_cast<Index>(column);
          });
        });
    assembly = Assembly<Space, Index, Offset>::from_unsorted(
        exec,
        {static_cast<Index>(rows.local_size()), static_cast<Index>(rows.global_size()), count, from.data(), to.data()});
  }
  assembly.sort_and_merge(exec);
  const auto columns = as_global(exec, assembly.columns);
  exec.fence("lacuna::distributed::generate");
  return {rows.first(), assembly.offsets, columns};
}

template <class Space, class Offset>
GeneratedRows<Space, std::int64_t, Offset> generate_part(const ExecutionSpaceOf<Space>& exec,
                                                         const distributed::Partition& rows,
                                                         const Generator& generator) {
  const std::int64_t size = distributed::generated_size(generator);
  if (rows.global_size() != size) {
    throw ShapeError(message("generate: the partition has ", rows.global_size(), " rows, but the matrix has ", size));
  }
  if (!is_graph(generator.family)) {
    return grid_rows<Space, std::int64_t, Offset>(exec, generator, rows.first(), rows.local_size());
  }
  return with_edges(generator, size, [&](std::int64_t edges, const auto& edge_ends) {
    return part_of_graph<Space, Offset>(exec, rows, edges, edge_ends);
  });
}

}  // namespace detail

namespace distributed {

std::int64_t generated_size(const Generator& generator) {
  return detail::generated_size(generator, detail::is_graph(generator.family) ? 32 : 64);
}

template <class Scalar, class Index, class Offset, class Exec>
Matrix<Scalar, MemorySpaceOf<Exec>, Index, Offset> generate(const Exec& exec, const Partition& rows,
                                                            const Generator& generator) {
  const auto make = [&] {
    const auto pattern = detail::generate_part<MemorySpaceOf<Exec>, Offset>(exec, rows, generator);
    return std::pair(pattern, detail::generate_values<Scalar>(exec, generator, pattern));
  };
  const auto [pattern, values] = rows.communicator().together(
      make, detail::message("the generator ", to_string(generator.family), ':', generator.size, ':',
                            generator.edges_per_row, ':', generator.cubes[0], 'x', generator.cubes[1], 'x',
                            generator.cubes[2], generator.symmetric_values ? "" : ":unsymmetric"));
  return {exec, rows, rows, pattern.offsets, pattern.columns, values};
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                                               \
  template Matrix<Scalar, Space, Index, Offset> generate<Scalar, Index, Offset>(const ExecutionSpaceOf<Space>&, \
                                                                                const Partition&, const Generator&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace distributed
}  // namespace lacuna
