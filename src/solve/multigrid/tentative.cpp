#include "solve/multigrid/tentative.hpp"

#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/row_lanes.hpp"
#include "device/scan.hpp"
#include "distributed/row_assembly.hpp"

namespace lacuna::detail {

/// Gram-Schmidt, twice, on the columns of T that one aggregate has: Q replaces them, and R becomes the coarse vectors.
/// A vector that depends on those before it leaves a column of zeros. It works on the transpose, in which those columns
/// are equally long rows of the aggregate's owner.
template <class Scalar, class Space, class Offset>
struct OrthonormalizeAggregate {
  using Real = RealOf<Scalar>;

  const Offset* offsets;
  Scalar* values;
  Dense<Scalar, Space> coarse;

  template <class Lanes>
  KOKKOS_FUNCTION void operator()(std::int64_t aggregate, const Lanes& lanes) const {
    const int count = coarse.extent_int(1);
    const std::int64_t first = aggregate * count;
    const Offset length = offsets[first + 1] - offsets[first];
    const auto dot = [&](const Scalar* left, const Scalar* right) {
      const auto add = [&](Offset k, Total<Scalar>& sum) { sum.value += conjugate(left[k]) * right[k]; };
      return lanes.template tally<Total<Scalar>>(Offset{0}, length, add).value;
    };
    for (int j = 0; j < count; ++j) {
      Scalar* const vector = values + offsets[first + j];
      lanes.once([&] {
        for (int i = 0; i < count; ++i) coarse(first + i, j) = 0;
      });
      const Real before = Kokkos::sqrt(Kokkos::real(dot(vector, vector)));
      for (int turn = 0; turn < 2 * j; ++turn) {
        const int i = turn % j;
        const Scalar* const earlier = values + offsets[first + i];
        const Scalar part = dot(earlier, vector);
        lanes.each(Offset{0}, length, [&](Offset k) { vector[k] -= part * earlier[k]; });
        lanes.once([&] { coarse(first + i, j) += part; });
      }
      const Real norm = Kokkos::sqrt(Kokkos::real(dot(vector, vector)));
      const bool independent = norm > 100 * Kokkos::Experimental::epsilon_v<Real> * before;
      lanes.each(Offset{0}, length, [&](Offset k) { vector[k] = independent ? vector[k] / norm : Scalar(0); });
      lanes.once([&] { coarse(first + j, j) = independent ? norm : 0; });
    }
  }
};

/// The columns of the aggregates that this rank's nodes belong to.
template <class Space>
IndexMap<Space> map_aggregates(const ExecutionSpaceOf<Space>& exec, const Partition& coarse_rows,
                               const Vector<std::int64_t, Space>& of_node, int count) {
  auto foreign =
      find_ghosts(exec, coarse_rows.resized(coarse_rows.local_size() / count), of_node.data(), of_node.size());
  keep_distinct(foreign);
  std::vector<std::int64_t> ghosts;
  for (const std::int64_t aggregate : foreign) {
    for (int j = 0; j < count; ++j) ghosts.push_back(aggregate * count + j);
  }
  return {exec, coarse_rows, std::move(ghosts)};
}

template <class Scalar, class Space, class Index, class Offset>
auto Tentative<Scalar, Space, Index, Offset>::of(const ExecutionSpaceOf<Space>& exec, const Partition& fine_rows,
                                                 const Partition& coarse_rows, const Aggregates<Space>& aggregates,
                                                 const NearNullSpace<Scalar, Space>& fine) -> Tentative {
  const int unknowns = fine.unknowns_per_node;
  const int count = fine.count();
  const auto vectors = fine.vectors;
  const bool given = vectors.extent(1) > 0;
  const Scalar* const profile = fine.profile.data() + fine.profile_below;
  const int length = fine.piece_length();
  const std::int64_t rows = fine_rows.local_size();
  const std::int64_t* const of_node = aggregates.of_node.data();
  const IndexMap<Space> map = map_aggregates<Space>(exec, coarse_rows, aggregates.of_node, count);
  const Numbering numbering = map.numbering();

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
          columns(offsets(row) + j) = numbering.local(of_node[row / unknowns] * count + (given ? j : row % unknowns));
          values(offsets(row) + j) = given ? vectors(row, j) : OrOnes<Scalar>{profile}[row];
        }
      });

  Tentative result{
      {fine_rows, map, made_here(Csr<Scalar, Space, Index, Offset>(rows, map.size(), offsets, columns, values))},
      {.unknowns_per_node = count, .is_relaxed = fine.is_relaxed, .is_finest = false, .has_opposed = fine.has_opposed}};
  if (given) {
    using Transposed = TransposedRows<Scalar, Space, Index, Offset>;
    const auto by_aggregate = Transposed(exec, result.rows, Operation::transpose).result;
    result.coarse.vectors =
        allocate_view<Dense<Scalar, Space>>(exec, "lacuna::multigrid::near_null_space", numbering.own, count);
    for_each_row_shared(
        "lacuna::multigrid::orthonormalize", exec, numbering.own / count, by_aggregate.matrix.nnz() / count,
        OrthonormalizeAggregate<Scalar, Space, Offset>{by_aggregate.matrix.offsets().data(),
                                                       by_aggregate.matrix.values().data(), result.coarse.vectors});
    const Transposed back(exec, by_aggregate, Operation::transpose);
    exec.fence("lacuna::multigrid::orthonormalize");
    result.rows = back.result;
  }
  exec.fence("lacuna::multigrid::tentative");
  return result;
}

#define INSTANTIATE_SPACE(Scalar, Space) template struct NearNullSpace<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE_SPACE)

#define INSTANTIATE(Scalar, Space, Index, Offset) template struct Tentative<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
