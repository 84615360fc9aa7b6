#include "core/instantiate.hpp"
#include "core/scan.hpp"
#include "structure/assembly.hpp"
#include "structure/families.hpp"
#include "text/limits.hpp"
#include "text/message.hpp"

#include <lacuna/error.hpp>
#include <lacuna/generate.hpp>

#include <cmath>

namespace lacuna {
namespace detail {

template <class Space, class Index, class Offset>
struct GeneratedPattern {
  Index rows;
  Vector<Offset, Space> offsets;
  Vector<Index, Space> columns;
};

template <class Space, class Index, class Offset, class Rows>
GeneratedPattern<Space, Index, Offset> pattern_from_rows(const ExecutionSpaceOf<Space>& exec, Index rows,
                                                         const Rows& list_row) {
  const auto offsets = allocate<Offset, Space>("lacuna::csr::offsets", rows + 1);
  for_each_index(
      "lacuna::generate::count", exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        Offset length = 0;
        list_row(static_cast<Index>(row), [&](Index) { ++length; });
        offsets(row) = length;
      });
  const std::int64_t nnz = counts_to_offsets(exec, offsets.data(), rows);
  require_offsets_hold("generate", nnz, sizeof(Offset));

  const auto columns = allocate<Index, Space>("lacuna::csr::columns", nnz);
  for_each_index(
      "lacuna::generate::columns", exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        Offset k = offsets(row);
        list_row(static_cast<Index>(row), [&](Index column) { columns(k++) = column; });
      });
  return {rows, offsets, columns};
}

/// Each edge both ways, and the diagonal.
template <class Space, class Index, class Offset, class Edges>
GeneratedPattern<Space, Index, Offset> pattern_from_edges(const ExecutionSpaceOf<Space>& exec, Index rows,
                                                          std::int64_t edges, const Edges& edge_ends) {
  const std::int64_t count = 2 * edges + rows;
  require_offsets_hold("generate", count, sizeof(Offset));
  Assembly<Space, Index, Offset> assembly;
  {
    const auto from = allocate<Index, Space>("lacuna::generate::rows", count);
    const auto to = allocate<Index, Space>("lacuna::generate::columns", count);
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
  return {rows, assembly.offsets, assembly.columns};
}

namespace {

/// 0 for the families with pseudo-random values.
int poisson_diagonal(Family family) {
  if (family == Family::poisson7) return 6;
  return family == Family::poisson27 ? 26 : 0;
}

std::int64_t checked_rows(const Generator& generator) {
  const std::string name = message("generate: ", to_string(generator.family), " of size ", generator.size);
  if (generator.size < 1) throw ArgumentError(name + ": the size must be at least 1");
  if (generator.edges_per_row < 1) {
    throw ArgumentError(message(name, ": edges_per_row is ", generator.edges_per_row, " but must be at least 1"));
  }
  if (poisson_diagonal(generator.family) != 0 && !generator.symmetric_values) {
    throw ArgumentError(name + ": the Poisson matrices have no unsymmetric form; stencil7 and stencil27 have one");
  }
  const auto size = static_cast<double>(generator.size);
  double rows = size * size * size;
  if (generator.family == Family::fem3) rows *= 3;
  if (generator.family == Family::rmat) rows = std::exp2(size);
  if (generator.family == Family::chains || generator.family == Family::circuit) rows = size;
  if (rows > max_dimension) {
    throw OverflowError(
        message(name, " has more than the ", max_dimension, " rows that 32-bit indices allow",
                generator.family == Family::rmat ? "; its size is the base-2 logarithm of its rows" : ""));
  }
  return std::llround(rows);
}

}  // namespace

template <class Space, class Index, class Offset>
GeneratedPattern<Space, Index, Offset> generate_pattern(const ExecutionSpaceOf<Space>& exec,
                                                        const Generator& generator) {
  const std::int64_t count = checked_rows(generator);
  const auto rows = static_cast<Index>(count);
  const auto size = static_cast<int>(generator.size);
  const auto vertices = static_cast<std::uint64_t>(count);
  switch (generator.family) {
    case Family::poisson7:
    case Family::stencil7: return pattern_from_rows<Space, Index, Offset>(exec, rows, StencilRows{size, 1, true});
    case Family::poisson27:
    case Family::stencil27: return pattern_from_rows<Space, Index, Offset>(exec, rows, StencilRows{size, 1, false});
    case Family::fem3: return pattern_from_rows<Space, Index, Offset>(exec, rows, StencilRows{size, 3, false});
    case Family::mesh: return pattern_from_rows<Space, Index, Offset>(exec, rows, MeshRows{size});
    case Family::rmat:
      return pattern_from_edges<Space, Index, Offset>(exec, rows, count * generator.edges_per_row, RmatEdges{size});
    case Family::chains: return pattern_from_edges<Space, Index, Offset>(exec, rows, count, ChainEdges{vertices});
    case Family::circuit:
      return pattern_from_edges<Space, Index, Offset>(exec, rows, 3 * count + count / 2, CircuitEdges{vertices});
  }
  throw ArgumentError(message("generate: there is no family ", static_cast<int>(generator.family)));
}

template <class Scalar, class Exec, class Index, class Offset>
void fill_values(const Exec& exec, const Pattern<Index, Offset>& pattern, const Generator& generator, Scalar* values) {
  const bool symmetric = generator.symmetric_values;
  const int diagonal = poisson_diagonal(generator.family);
  for_each_entry(
      "lacuna::generate::values", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const Index column = pattern.columns[k];
        const bool mirror = symmetric && column < row;
        const auto key = (static_cast<std::uint64_t>(mirror ? column : row) << 32U) + (mirror ? row : column);
        double value = row == column ? diagonal : -1;
        if (diagonal == 0) value = row == column ? 1.5 * static_cast<double>(pattern.length(row)) : -0.5 - uniform(key);
        values[k] = Scalar(static_cast<RealOf<Scalar>>(value));
      });
  exec.fence("lacuna::generate");
}

}  // namespace detail

template <class Scalar, class Index, class Offset, class Exec>
Csr<Scalar, MemorySpaceOf<Exec>, Index, Offset> generate(const Exec& exec, const Generator& generator) {
  using Space = MemorySpaceOf<Exec>;
  const auto [rows, offsets, columns] = detail::generate_pattern<Space, Index, Offset>(exec, generator);
  const auto values = detail::allocate<Scalar, Space>("lacuna::csr::values", static_cast<std::int64_t>(columns.size()));
  Csr<Scalar, Space, Index, Offset> A(rows, rows, offsets, columns, values);
  detail::fill_values(exec, detail::pattern_of(A), generator, values.data());
  return A;
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                                            \
  template Csr<Scalar, Space, Index, Offset> generate<Scalar, Index, Offset>(const ExecutionSpaceOf<Space>&, \
                                                                             const Generator&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
