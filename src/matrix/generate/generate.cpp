#include "matrix/generate/generate.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "matrix/assemble/assembly.hpp"

#include <lacuna/error.hpp>
#include <lacuna/generate.hpp>

#include <algorithm>
#include <cmath>

namespace lacuna {
namespace detail {

std::int64_t generated_size(const Generator& generator, int index_bits) {
  if (to_string(generator.family) == "unknown") {
    throw ArgumentError(message("generate: there is no family ", static_cast<int>(generator.family)));
  }
  const std::string name = message("generate: ", to_string(generator.family), " of size ", generator.size);
  if (generator.size < 1) throw ArgumentError(name + ": the size must be at least 1");
  if (generator.edges_per_row < 1) {
    throw ArgumentError(message(name, ": edges_per_row is ", generator.edges_per_row, " but must be at least 1"));
  }
  if (poisson_diagonal(generator.family) != 0 && !generator.symmetric_values) {
    throw ArgumentError(name + ": the Poisson matrices have no unsymmetric form; stencil7 and stencil27 have one");
  }
  const auto [x, y, z] = generator.cubes;
  if (std::min({x, y, z}) < 1) throw ArgumentError(name + ": there must be at least 1 cube along each axis");
  if (is_graph(generator.family) && std::max({x, y, z}) > 1) throw ArgumentError(name + ": a graph has no cubes");
  const auto size = static_cast<double>(generator.size);
  double rows = size * size * size * x * y * z;
  if (generator.family == MatrixFamily::fem3) rows *= 3;
  if (is_graph(generator.family)) rows = generator.family == MatrixFamily::rmat ? std::exp2(size) : size;
  // Up to the second limit the count above is exact.
  const std::int64_t most = index_bits == 32 ? max_dimension : std::int64_t{1} << 53U;
  if (rows > static_cast<double>(most)) {
    throw OverflowError(
        message(name, " has more than the ", most, " rows that ", index_bits, "-bit indices allow",
                generator.family == MatrixFamily::rmat ? "; its size is the base-2 logarithm of its rows" : ""));
  }
  return std::llround(rows);
}

/// Each edge both ways, and the diagonal.
template <class Space, class Index, class Offset, class Edges>
GeneratedRows<Space, Index, Offset> whole_graph(const ExecutionSpaceOf<Space>& exec, Index rows, std::int64_t edges,
                                                const Edges& edge_ends) {
  const std::int64_t count = 2 * edges + rows;
  require_offsets_hold("generate", count, sizeof(Offset));
  Assembly<Space, Index, Offset> assembly;
  {
    const auto from = allocate<Index>(exec, "lacuna::generate::rows", count);
    const auto to = allocate<Index>(exec, "lacuna::generate::columns", count);
    for_each_index(
        "lacuna::generate::edges", exec, edges, KOKKOS_LAMBDA(std::int64_t edge) {
          const Edge ends = edge_ends(edge);
          from(2 * edge) = to(2 * edge + 1) = static_cast<Index>(ends.from);
          to(2 * edge) = from(2 * edge + 1) = static_cast<Index>(ends.to);
        });
    for_each_index(
        "lacuna::generate::diagonal", exec, rows,
        KOKKOS_LAMBDA(std::int64_t row) { from(2 * edges + row) = to(2 * edges + row) = static_cast<Index>(row); });
    assembly = Assembly<Space, Index, Offset>::from_unsorted(exec, {rows, rows, count, from.data(), to.data()});
  }
  assembly.sort_and_merge(exec);
  return {0, assembly.offsets, assembly.columns};
}

template <class Space, class Index, class Offset>
GeneratedRows<Space, Index, Offset> generate_pattern(const ExecutionSpaceOf<Space>& exec, const Generator& generator) {
  const auto rows = static_cast<Index>(generated_size(generator, 32));
  if (!is_graph(generator.family)) return grid_rows<Space, Index, Offset>(exec, generator, 0, rows);
  return with_edges(generator, rows, [&](std::int64_t edges, const auto& edge_ends) {
    return whole_graph<Space, Index, Offset>(exec, rows, edges, edge_ends);
  });
}

}  // namespace detail

template <class Scalar, class Index, class Offset, class Exec>
Csr<Scalar, MemorySpaceOf<Exec>, Index, Offset> generate(const Exec& exec, const Generator& generator) {
  const auto pattern = detail::generate_pattern<MemorySpaceOf<Exec>, Index, Offset>(exec, generator);
  return {pattern.rows(), pattern.rows(), pattern.offsets, pattern.columns,
          detail::generate_values<Scalar>(exec, generator, pattern)};
}

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(generate<Scalar, Index, Offset, ExecutionSpaceOf<Space>>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
