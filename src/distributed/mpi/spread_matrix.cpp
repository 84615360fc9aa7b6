#include "distributed/mpi/spread_matrix.hpp"

#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"

#include <lacuna/copy.hpp>

#include <complex>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
SpreadBlocks<Scalar, Space, Index, Offset>::SpreadBlocks(const Exec& exec, const Rows& rows)
    : whole(exec, rows.rows, rows.columns.owners(), rows.matrix.offsets(),
            global_indices(exec, rows.columns.numbering(), rows.matrix.columns().data(), rows.matrix.nnz()),
            rows.matrix.values()),
      origin(rows) {}

template <class Scalar, class Space, class Index, class Offset>
void SpreadBlocks<Scalar, Space, Index, Offset>::require_pattern_of(const char* call,
                                                                    const SpreadMatrix<Scalar, Space>& planned) const {
  if (row_partition() != planned.row_partition() || column_partition() != planned.column_partition()) {
    throw StructureError(message(call, ": the matrix has another size or partition than the plan; build a new plan"));
  }
  if (whole.state_->identity != dynamic_cast<const SpreadBlocks&>(planned).whole.state_->identity) {
    throw StructureError(message(call, ": the matrix has another pattern than the plan; build a new plan"));
  }
}

template <class Scalar, class Space, class Index, class Offset>
void SpreadBlocks<Scalar, Space, Index, Offset>::sum_ghost_magnitudes(const Exec& exec, Scalar* sums) const {
  const auto ghost = pattern_of(whole.ghost_block());
  const Scalar* const values = ghost_values().data();
  const Index* const boundary = whole.boundary_rows().data();
  for_each_index(
      "lacuna::distributed::ghost_magnitudes", exec, ghost.rows, KOKKOS_LAMBDA(std::int64_t place) {
        RealOf<Scalar> sum = 0;
        for (Offset k = ghost.offsets[place]; k < ghost.offsets[place + 1]; ++k) sum += Kokkos::abs(values[k]);
        sums[boundary[place]] = sum;
      });
}

template <class Scalar, class Space, class Index, class Offset>
auto SpreadBlocks<Scalar, Space, Index, Offset>::join_on(const Exec& exec, const Partition& ranks_of) const -> Rows {
  const IndexMap<Space> map(exec, ranks_of.resized(whole.local_cols()), whole.state_->ghost_columns);
  const Numbering numbering = map.numbering();
  const auto local = pattern_of(whole.local_block());
  const auto ghost = pattern_of(whole.ghost_block());
  const Index* const boundary = whole.boundary_rows().data();
  const Offset* const shifts = whole.state_->shifts.data();
  const Offset* const sources = whole.state_->ghost_sources.data();
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", local.rows + std::int64_t{1});
  for_each_index(
      "lacuna::distributed::local_lengths", exec, local.rows,
      KOKKOS_LAMBDA(std::int64_t row) { offsets(row) = local.length(row); });
  for_each_index(
      "lacuna::distributed::ghost_lengths", exec, ghost.rows,
      KOKKOS_LAMBDA(std::int64_t place) { offsets(boundary[place]) += ghost.length(place); });
  const std::int64_t nnz = counts_to_offsets(exec, offsets.data(), local.rows);
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
  for_each_entry(
      "lacuna::distributed::join_local_columns", exec, local,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { columns(k + shifts[row]) = local.columns[k] + numbering.below; });
  for_each_index(
      "lacuna::distributed::join_ghost_columns", exec, ghost.nnz, KOKKOS_LAMBDA(std::int64_t k) {
        columns(sources[k]) = ghost.columns[k] + (ghost.columns[k] < numbering.below ? 0 : numbering.own);
      });
  const typename Whole::Block matrix(local.rows, map.size(), offsets, columns,
                                     allocate<Scalar>(exec, "lacuna::csr::values", nnz));
  Rows joined{ranks_of.resized(whole.local_rows()), map, made_here(matrix)};
  join_values(exec, joined);
  return joined;
}

template <class Scalar, class Space, class Index, class Offset>
void SpreadBlocks<Scalar, Space, Index, Offset>::join_values(const Exec& exec, const Rows& joined) const {
  Scalar* const values = joined.matrix.values().data();
  if (origin && values == origin->matrix.values().data()) return;
  const Scalar* const local = whole.local_block().values().data();
  const Scalar* const ghost = ghost_values().data();
  const Offset* const shifts = whole.state_->shifts.data();
  const Offset* const sources = whole.state_->ghost_sources.data();
  for_each_entry(
      "lacuna::distributed::join_local_values", exec, pattern_of(whole.local_block()),
      KOKKOS_LAMBDA(Index row, std::int64_t k) { values[k + shifts[row]] = local[k]; });
  for_each_index(
      "lacuna::distributed::join_ghost_values", exec, ghost_values().size(),
      KOKKOS_LAMBDA(std::int64_t k) { values[sources[k]] = ghost[k]; });
}

/// Both entries of a mirrored pair get the same random weight, so they cancel in a sum with no exchange of entries.
template <class Scalar, class Space, class Index, class Offset>
double SpreadBlocks<Scalar, Space, Index, Offset>::ghost_asymmetry(const ExecutionSpaceOf<Space>& exec) const {
  const Ranks& ranks = whole.communicator();
  std::complex<long double> difference = 0;
  long double squares = 0;
  ranks.together([&] {
    const auto boundary = copy_to<Kokkos::HostSpace>(exec, whole.boundary_rows());
    const auto ghosts = copy_to<Kokkos::HostSpace>(exec, whole.ghost_block());
    for (Index place = 0; place < ghosts.rows(); ++place) {
      for (Offset k = ghosts.offsets()(place); k < ghosts.offsets()(place + 1); ++k) {
        const std::int64_t i = row_partition().first() + boundary(place);
        const std::int64_t j = whole.ghost_columns()[ghosts.columns()(k)];
        const long double weight = 2 * uniform(scramble(std::min(i, j)) + std::max(i, j)) - 1;
        const std::complex<long double> entry(Kokkos::real(ghosts.values()(k)), Kokkos::imag(ghosts.values()(k)));
        difference += weight * (i < j ? entry : -std::conj(entry));
        squares += std::norm(entry);
      }
    }
  });
  // MPI does not say how a maximum treats a NaN.
  const auto norm = static_cast<double>(std::sqrt(squares));
  const long double unit = ranks.max(std::isfinite(norm) ? norm : 0);
  if (unit == 0) return 0;
  double sums[] = {static_cast<double>(difference.real() / unit), static_cast<double>(difference.imag() / unit),
                   static_cast<double>(squares / unit / unit)};
  ranks.sum_each(sums);
  return std::hypot(sums[0], sums[1]) / std::sqrt(sums[2]);
}

template <class Scalar, class Space, class Index, class Offset>
std::shared_ptr<const SpreadMatrix<Scalar, Space>> spread_of(
    const distributed::Matrix<Scalar, Space, Index, Offset>& A) {
  return std::make_shared<SpreadBlocks<Scalar, Space, Index, Offset>>(A);
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                        \
  template struct SpreadBlocks<Scalar, Space, Index, Offset>;            \
  template std::shared_ptr<const SpreadMatrix<Scalar, Space>> spread_of( \
      const distributed::Matrix<Scalar, Space, Index, Offset>&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
