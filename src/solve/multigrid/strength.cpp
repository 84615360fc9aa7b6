#include "solve/multigrid/strength.hpp"

#include "device/instantiate.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <lacuna/galerkin.hpp>

namespace lacuna::detail {

template <class Scalar, class Index, class Offset>
struct Couplings {
  using Real = RealOf<Scalar>;

  Pattern<Index, Offset> pattern;
  const Scalar* values;
  const Real* scales;

  /// The same bits as for the mirrored entry.
  KOKKOS_FUNCTION Real operator()(std::int64_t row, std::int64_t k) const {
    return Kokkos::abs(values[k]) * (scales[row] * scales[pattern.columns[k]]);
  }
};

/// 1 / sqrt|a(i, i)|.
template <class Scalar, class Space, class Index, class Offset>
Vector<RealOf<Scalar>, Space> coupling_scales(const ExecutionSpaceOf<Space>& exec,
                                              const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  const auto scales = allocate<RealOf<Scalar>>(exec, "lacuna::multigrid::scales", A.rows());
  for_each_index(
      "lacuna::multigrid::scales", exec, A.rows(), KOKKOS_LAMBDA(std::int64_t row) {
        const auto own = static_cast<Index>(row);
        scales(row) = 1 / Kokkos::sqrt(Kokkos::abs(values[pattern.first_from(own, own)]));
      });
  return scales;
}

template <class Scalar, class Space, class Index, class Offset>
Vector<std::uint8_t, Space> find_strengths(const ExecutionSpaceOf<Space>& exec,
                                           const Csr<Scalar, Space, Index, Offset>& A, double threshold) {
  using Real = RealOf<Scalar>;
  const auto scales = coupling_scales(exec, A);
  const Couplings<Scalar, Index, Offset> coupling{pattern_of(A), A.values().data(), scales.data()};
  const auto greatest = allocate<Real>(exec, "lacuna::multigrid::greatest_couplings", A.rows());
  for_each_index(
      "lacuna::multigrid::greatest_couplings", exec, A.rows(), KOKKOS_LAMBDA(std::int64_t row) {
        Real most = 0;
        Real others = 0;
        for (Offset k = coupling.pattern.offsets[row]; k < coupling.pattern.offsets[row + 1]; ++k) {
          if (coupling.pattern.columns[k] == row) continue;
          most = Kokkos::max(most, coupling(row, k));
          others += Kokkos::abs(coupling.values[k]);
        }
        const bool ruled_by_diagonal = others * scales(row) * scales(row) <= Real(0.1);
        greatest(row) = ruled_by_diagonal ? 0 : most;
      });

  const auto strengths = allocate<std::uint8_t>(exec, "lacuna::multigrid::strengths", A.nnz());
  const auto share = static_cast<Real>(threshold);
  for_each_entry(
      "lacuna::multigrid::strengths", exec, coupling.pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const Index column = coupling.pattern.columns[k];
        const Real own = coupling(row, k);
        const Real bar = Kokkos::min(greatest(row), greatest(column));
        const bool strong = column != row && own > 0 && bar > 0 && own >= share * bar;
        const Real rank = own / greatest(row);
        strengths(k) = strong ? static_cast<std::uint8_t>(rank < 1 ? 1 + 254 * rank : 255) : 0;
      });
  exec.fence("lacuna::multigrid::strengths");
  return strengths;
}

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> couple_nodes(const ExecutionSpaceOf<Space>& exec,
                                               const Csr<Scalar, Space, Index, Offset>& A, int unknowns) {
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  const auto scales = coupling_scales(exec, A);
  const Couplings<Scalar, Index, Offset> coupling{pattern_of(A), A.values().data(), scales.data()};
  const auto couplings = allocate<Scalar>(exec, "lacuna::multigrid::couplings", A.nnz());
  for_each_entry(
      "lacuna::multigrid::couplings", exec, coupling.pattern,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { couplings(k) = coupling(row, k); });

  const std::int64_t rows = A.rows();
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows + 1);
  const auto nodes = allocate<Index>(exec, "lacuna::csr::columns", rows);
  const auto ones = allocate<Scalar>(exec, "lacuna::csr::values", rows);
  for_each_index(
      "lacuna::multigrid::list_nodes", exec, rows + 1, KOKKOS_LAMBDA(std::int64_t row) {
        offsets(row) = static_cast<Offset>(row);
        if (row == rows) return;
        nodes(row) = static_cast<Index>(row / unknowns);
        ones(row) = 1;
      });
  return galerkin(exec, with_pattern_of(A, couplings), made_here(Matrix(rows, rows / unknowns, offsets, nodes, ones)));
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                                        \
  template Vector<std::uint8_t, Space> find_strengths(const ExecutionSpaceOf<Space>&,                    \
                                                      const Csr<Scalar, Space, Index, Offset>&, double); \
  template Csr<Scalar, Space, Index, Offset> couple_nodes(const ExecutionSpaceOf<Space>&,                \
                                                          const Csr<Scalar, Space, Index, Offset>&, int);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
