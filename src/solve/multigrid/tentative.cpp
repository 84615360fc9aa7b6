#include "solve/multigrid/tentative.hpp"

#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/scan.hpp"
#include "matrix/assemble/assembly.hpp"
#include "solve/multigrid/rules.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

/// Gram-Schmidt, twice, on the rows of one aggregate: Q replaces them in T, and R becomes the coarse vectors. A vector
/// that depends on those before it leaves a column of zeros.
template <class Scalar, class Space, class Index, class Offset>
struct OrthonormalizeAggregate {
  using Real = RealOf<Scalar>;

  Pattern<Index, Offset> members;  ///< Row a + 1 lists the nodes of aggregate a.
  int unknowns;
  const Offset* offsets;
  Scalar* values;
  Dense<Scalar, Space> coarse;

  template <class Visit>
  KOKKOS_FUNCTION void each_row(std::int64_t aggregate, const Visit& visit) const {
    for (Offset k = members.offsets[aggregate + 1]; k < members.offsets[aggregate + 2]; ++k) {
      for (int unknown = 0; unknown < unknowns; ++unknown)
        visit(values + offsets[members.columns[k] * unknowns + unknown]);
    }
  }

  KOKKOS_FUNCTION Scalar dot(std::int64_t aggregate, int left, int right) const {
    Scalar sum(0);
    each_row(aggregate, [&](const Scalar* row) { sum += conjugate(row[left]) * row[right]; });
    return sum;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t aggregate) const {
    const int count = coarse.extent_int(1);
    const std::int64_t first = aggregate * count;
    for (int j = 0; j < count; ++j) {
      for (int i = 0; i < count; ++i) coarse(first + i, j) = 0;
      const Real before = Kokkos::sqrt(Kokkos::real(dot(aggregate, j, j)));
      for (int turn = 0; turn < 2 * j; ++turn) {
        const int i = turn % j;
        const Scalar part = dot(aggregate, i, j);
        each_row(aggregate, [&](Scalar* row) { row[j] -= part * row[i]; });
        coarse(first + i, j) += part;
      }
      const Real norm = Kokkos::sqrt(Kokkos::real(dot(aggregate, j, j)));
      const bool independent = norm > 100 * Kokkos::Experimental::epsilon_v<Real> * before;
      each_row(aggregate, [&](Scalar* row) { row[j] = independent ? row[j] / norm : Scalar(0); });
      coarse(first + j, j) = independent ? norm : 0;
    }
  }
};

/// Row 0 lists the nodes that have no aggregate, and row a + 1 those of aggregate a.
template <class Offset, class Space, class Index>
Assembly<Space, Index, Offset> list_members(const ExecutionSpaceOf<Space>& exec,
                                            const Aggregates<Space, Index>& aggregates) {
  const auto count = static_cast<Index>(aggregates.of_node.size());
  const auto groups = allocate<Index>(exec, "lacuna::multigrid::groups", count);
  const Index* const of_node = aggregates.of_node.data();
  for_each_index(
      "lacuna::multigrid::groups", exec, count, KOKKOS_LAMBDA(std::int64_t node) { groups(node) = of_node[node] + 1; });
  return Assembly<Space, Index, Offset>::from_keys(exec, aggregates.count + 1, groups);
}

template <class Scalar, class Space, class Index, class Offset>
auto Tentative<Scalar, Space, Index, Offset>::of(const ExecutionSpaceOf<Space>& exec,
                                                 const Aggregates<Space, Index>& aggregates,
                                                 const NearNullSpace<Scalar, Space>& fine) -> Tentative {
  const int unknowns = fine.unknowns_per_node;
  const int count = fine.count();
  const auto vectors = fine.vectors;
  const bool given = vectors.extent(1) > 0;
  const int length = given ? count : 1;
  const auto rows = static_cast<std::int64_t>(aggregates.of_node.size()) * unknowns;
  const std::int64_t cols = std::int64_t{aggregates.count} * count;
  const Index* const of_node = aggregates.of_node.data();

  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows + 1);
  for_each_index(
      "lacuna::multigrid::tentative_lengths", exec, rows,
      KOKKOS_LAMBDA(std::int64_t row) { offsets(row) = of_node[static_cast<Index>(row) / unknowns] < 0 ? 0 : length; });
  const std::int64_t nnz = counts_to_offsets(exec, offsets.data(), rows);
  require_offsets_hold("Multigrid", nnz, sizeof(Offset));
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
  const auto values = allocate<Scalar>(exec, "lacuna::csr::values", nnz);
  for_each_index(
      "lacuna::multigrid::tentative", exec, rows, KOKKOS_LAMBDA(std::int64_t place) {
        const auto row = static_cast<Index>(place);
        for (int j = 0; j < offsets(row + 1) - offsets(row); ++j) {
          columns(offsets(row) + j) = of_node[row / unknowns] * count + (given ? j : row % unknowns);
          values(offsets(row) + j) = given ? vectors(row, j) : Scalar(1);
        }
      });

  Tentative result{{rows, cols, offsets, columns, values}, {count}};
  if (given) {
    const auto members = list_members<Offset>(exec, aggregates);
    result.coarse.vectors =
        allocate_view<Dense<Scalar, Space>>(exec, "lacuna::multigrid::near_null_space", cols, count);
    for_each_index("lacuna::multigrid::orthonormalize", exec, aggregates.count,
                   OrthonormalizeAggregate<Scalar, Space, Index, Offset>{
                       {members.rows, 0, 0, members.offsets.data(), members.columns.data()},
                       unknowns,
                       offsets.data(),
                       values.data(),
                       result.coarse.vectors});
    exec.fence("lacuna::multigrid::orthonormalize");
  }
  exec.fence("lacuna::multigrid::tentative");
  return result;
}

#define INSTANTIATE_SPACE(Scalar, Space) template struct NearNullSpace<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE_SPACE)

#define INSTANTIATE(Scalar, Space, Index, Offset) template struct Tentative<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
