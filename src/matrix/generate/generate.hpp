// Rows of a generated matrix, for the whole of it or for one process's part.
#pragma once

#include "device/scan.hpp"
#include "matrix/formats/pattern.hpp"
#include "matrix/generate/families.hpp"

#include <lacuna/generator.hpp>

namespace lacuna::detail {

/// The rows and columns of the whole matrix. Throws ArgumentError, or OverflowError if `index_bits` cannot count them.
std::int64_t generated_size(const Generator& generator, int index_bits);

/// 0 for the families with pseudo-random values.
inline int poisson_diagonal(MatrixFamily family) {
  if (family == MatrixFamily::poisson7) return 6;
  return family == MatrixFamily::poisson27 ? 26 : 0;
}

inline bool is_graph(MatrixFamily family) {
  return family == MatrixFamily::rmat || family == MatrixFamily::chains || family == MatrixFamily::circuit;
}

/// The rows from `first` on. `Index` must hold the columns of the whole matrix.
template <class Space, class Index, class Offset>
struct GeneratedRows {
  std::int64_t first;
  Vector<Offset, Space> offsets;
  Vector<Index, Space> columns;

  Index rows() const { return static_cast<Index>(offsets.size() - 1); }
};

template <class Space, class Index, class Offset, class Rows>
static GeneratedRows<Space, Index, Offset> list_rows(const ExecutionSpaceOf<Space>& exec, std::int64_t first,
                                                     std::int64_t rows, const Rows& list_row) {
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows + 1);
  for_each_index(
      "lacuna::generate::count", exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        Offset length = 0;
        list_row(static_cast<Index>(first + row), [&](Index) { ++length; });
        offsets(row) = length;
      });
  const std::int64_t nnz = counts_to_offsets(exec, offsets.data(), rows);
  require_offsets_hold("generate", nnz, sizeof(Offset));

  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
  for_each_index(
      "lacuna::generate::columns", exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        Offset k = offsets(row);
        list_row(static_cast<Index>(first + row), [&](Index column) { columns(k++) = column; });
      });
  return {first, offsets, columns};
}

/// For a family that is not a graph.
template <class Space, class Index, class Offset>
GeneratedRows<Space, Index, Offset> grid_rows(const ExecutionSpaceOf<Space>& exec, const Generator& generator,
                                              std::int64_t first, std::int64_t rows) {
  const CubeGrid grid{static_cast<int>(generator.size), {generator.cubes[0], generator.cubes[1], generator.cubes[2]}};
  const MatrixFamily family = generator.family;
  if (family == MatrixFamily::mesh) return list_rows<Space, Index, Offset>(exec, first, rows, MeshRows{grid});
  const bool faces_only = family == MatrixFamily::stencil7 || family == MatrixFamily::poisson7;
  return list_rows<Space, Index, Offset>(exec, first, rows,
                                         StencilRows{grid, family == MatrixFamily::fem3 ? 3 : 1, faces_only});
}

/// Returns `use(count, edge_ends)` for a graph family of `size` rows.
template <class Use>
auto with_edges(const Generator& generator, std::int64_t size, const Use& use) {
  const auto vertices = static_cast<std::uint64_t>(size);
  if (generator.family == MatrixFamily::chains) return use(size, ChainEdges{vertices});
  if (generator.family == MatrixFamily::circuit) return use(3 * size + size / 2, CircuitEdges{vertices});
  return use(size * generator.edges_per_row, RmatEdges{static_cast<int>(generator.size)});
}

/// Waits for `exec`.
template <class Scalar, class Space, class Index, class Offset>
static Vector<Scalar, Space> generate_values(const ExecutionSpaceOf<Space>& exec, const Generator& generator,
                                             const GeneratedRows<Space, Index, Offset>& part) {
  const auto nnz = static_cast<Offset>(part.columns.size());
  const Pattern<Index, Offset> pattern{part.rows(), 0, nnz, part.offsets.data(), part.columns.data()};
  const auto values = allocate<Scalar>(exec, "lacuna::csr::values", nnz);
  const std::int64_t first = part.first;
  const bool symmetric = generator.symmetric_values;
  const int diagonal = poisson_diagonal(generator.family);
  for_each_entry(
      "lacuna::generate::values", exec, pattern, KOKKOS_LAMBDA(Index own, std::int64_t k) {
        const auto row = static_cast<std::uint64_t>(first + own);
        const auto column = static_cast<std::uint64_t>(pattern.columns[k]);
        const std::uint64_t key = symmetric && column < row ? (column << 32U) + row : (row << 32U) + column;
        double value = row == column ? diagonal : -1;
        if (diagonal == 0) value = row == column ? 1.5 * static_cast<double>(pattern.length(own)) : -0.5 - uniform(key);
        values(k) = Scalar(static_cast<RealOf<Scalar>>(value));
      });
  exec.fence("lacuna::generate");
  return values;
}

}  // namespace lacuna::detail
