#include "distributed/spread_matrix.hpp"

#include "device/hash.hpp"
#include "device/instantiate.hpp"

#include <lacuna/copy.hpp>

#include <complex>

namespace lacuna::detail {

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
