#include "solve/multigrid/strength.hpp"

#include "device/instantiate.hpp"

#include <lacuna/galerkin.hpp>
#include <lacuna/transpose.hpp>

namespace lacuna::detail {

template <class Scalar, class Index, class Offset>
struct Couplings {
  using Real = RealOf<Scalar>;

  Pattern<Index, Offset> pattern;
  const Scalar* values;
  const Real* scales;
  Index below;

  /// The same bits as for the mirrored entry.
  KOKKOS_FUNCTION Real operator()(std::int64_t row, std::int64_t k) const {
    return Kokkos::abs(values[k]) * (scales[row + below] * scales[pattern.columns[k]]);
  }
};

/// 1 / sqrt|a(i, i)| for each column.
template <class Scalar, class Space, class Index, class Offset>
Vector<RealOf<Scalar>, Space> coupling_scales(const ExecutionSpaceOf<Space>& exec,
                                              const LocalRows<Scalar, Space, Index, Offset>& A) {
  const auto pattern = pattern_of(A.matrix);
  const Scalar* const values = A.matrix.values().data();
  const Index below = A.columns.below();
  const auto scales = allocate<RealOf<Scalar>>(exec, "lacuna::multigrid::scales", pattern.cols);
  for_each_index(
      "lacuna::multigrid::scales", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const auto own = static_cast<Index>(row);
        scales(own + below) = 1 / Kokkos::sqrt(Kokkos::abs(values[pattern.first_from(own, own + below)]));
      });
  A.columns.fill_ghosts(exec, scales.data());
  return scales;
}

template <class Scalar, class Space, class Index, class Offset>
Vector<std::uint8_t, Space> find_strengths(const ExecutionSpaceOf<Space>& exec,
                                           const LocalRows<Scalar, Space, Index, Offset>& rows, double threshold) {
  using Real = RealOf<Scalar>;
  const auto& A = rows.matrix;
  const auto scales = coupling_scales(exec, rows);
  const Couplings<Scalar, Index, Offset> coupling{pattern_of(A), A.values().data(), scales.data(),
                                                  rows.columns.below()};
  const auto greatest = allocate<Real>(exec, "lacuna::multigrid::greatest_couplings", A.cols());
  for_each_index(
      "lacuna::multigrid::greatest_couplings", exec, A.rows(), KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t self = row + coupling.below;
        Real most = 0;
        Real others = 0;
        for (Offset k = coupling.pattern.offsets[row]; k < coupling.pattern.offsets[row + 1]; ++k) {
          if (coupling.pattern.columns[k] == self) continue;
          most = Kokkos::max(most, coupling(row, k));
          others += Kokkos::abs(coupling.values[k]);
        }
        const bool ruled_by_diagonal = others * scales(self) * scales(self) <= Real(0.1);
        greatest(self) = ruled_by_diagonal ? 0 : most;
      });
  rows.columns.fill_ghosts(exec, greatest.data());

  const auto strengths = allocate<std::uint8_t>(exec, "lacuna::multigrid::strengths", A.nnz());
  const auto share = static_cast<Real>(threshold);
  for_each_entry(
      "lacuna::multigrid::strengths", exec, coupling.pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const Index self = row + coupling.below;
        const Index column = coupling.pattern.columns[k];
        const Real own = coupling(row, k);
        const Real bar = Kokkos::min(greatest(self), greatest(column));
        const bool strong = column != self && own > 0 && bar > 0 && own >= share * bar;
        const Real rank = own / greatest(self);
        strengths(k) = strong ? static_cast<std::uint8_t>(rank < 1 ? 1 + 254 * rank : 255) : 0;
      });
  exec.fence("lacuna::multigrid::strengths");
  return strengths;
}

template <class Scalar, class Space, class Index, class Offset>
LocalRows<Scalar, Space, Index, Offset> couple_nodes(const ExecutionSpaceOf<Space>& exec,
                                                     const LocalRows<Scalar, Space, Index, Offset>& rows,
                                                     int unknowns) {
  const auto& A = rows.matrix;
  const auto scales = coupling_scales(exec, rows);
  const Couplings<Scalar, Index, Offset> coupling{pattern_of(A), A.values().data(), scales.data(),
                                                  rows.columns.below()};
  const auto couplings = allocate<Scalar>(exec, "lacuna::multigrid::couplings", A.nnz());
  for_each_entry(
      "lacuna::multigrid::couplings", exec, coupling.pattern,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { couplings(k) = coupling(row, k); });

  std::vector<std::int64_t> ghosts = rows.columns.ghosts();
  for (std::int64_t& ghost : ghosts) ghost /= unknowns;
  const IndexMap<Space> map(exec, rows.rows.resized(A.rows() / unknowns), std::move(ghosts));
  const Numbering columns = rows.columns.numbering();
  const Numbering nodes = map.numbering();
  const auto node_of = allocate<Index>(exec, "lacuna::multigrid::nodes", A.cols());
  for_each_index(
      "lacuna::multigrid::list_nodes", exec, A.cols(),
      KOKKOS_LAMBDA(std::int64_t column) { node_of(column) = nodes.local(columns.global(column) / unknowns); });
  const auto by_rows = selection<Scalar, Space, Index, Offset>(exec, count_up(exec, A.rows(), unknowns), nodes.own);
  return {map.owners(), map,
          galerkin(exec, made_here(transpose(exec, by_rows)), with_pattern_of(A, couplings),
                   selection<Scalar, Space, Index, Offset>(exec, node_of, map.size()))};
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                   \
  LACUNA_INSTANTIATE(find_strengths<Scalar, Space, Index, Offset>); \
  LACUNA_INSTANTIATE(couple_nodes<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
