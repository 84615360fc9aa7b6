#include "solve/multigrid/coarsening.hpp"

#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/warps.hpp"
#include "solve/multigrid/fill_in.hpp"
#include "solve/multigrid/rules.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
auto Coarsening<Scalar, Space, Index, Offset>::of(const Exec& exec, const Diagonal& A, const Scalar* fine_magnitudes,
                                                  double largest_eigenvalue, const MultigridOptions& options,
                                                  NearNullSpace<Scalar, Space>& near_null)
    -> std::optional<Coarsening> {
  const Matrix& fine = A.A.matrix;
  const Matrix nodes = near_null.unknowns_per_node > 1 ? couple_nodes(exec, fine, near_null.unknowns_per_node) : fine;
  const auto strengths = find_strengths(exec, nodes, options.strength_threshold);
  const bool finest = fine_magnitudes == nullptr;
  const auto aggregates = find_aggregates<Space, Index, Offset>(exec, {pattern_of(nodes), strengths.data()},
                                                                finest ? options.aggressive : false);
  if (!coarsens(fine.rows(), std::int64_t{aggregates.count} * near_null.count())) return std::nullopt;
  const auto tentative = Tentative<Scalar, Space, Index, Offset>::of(exec, aggregates, near_null);

  Coarsening result;
  result.smoothed = std::make_unique<Smoothed>(exec, A, largest_eigenvalue, tentative.matrix,
                                               near_null.is_constant() ? strengths.data() : nullptr);
  result.prolongator = result.smoothed->matrix();
  if (!foresees_fill_in(exec, pattern_of(fine), pattern_of(result.prolongator))) {
    result.product = std::make_unique<Product>(exec, fine, result.prolongator);
  }
  if (!result.product || fills_in(fine.nnz(), result.product->matrix().nnz())) {
    result.smoothed.reset();
    result.prolongator = tentative.matrix;
    result.product.reset();
    result.product = std::make_unique<Product>(exec, fine, result.prolongator);
  }
  result.magnitudes = allocate<Scalar>(exec, "lacuna::multigrid::magnitudes", tentative.matrix.cols());
  result.mend_diagonal(exec, A, fine_magnitudes);
  exec.fence("lacuna::multigrid::coarsen");
  near_null = tentative.coarse;
  return result;
}

template <class Scalar, class Space, class Index, class Offset>
void Coarsening<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Diagonal& A,
                                                             const Scalar* fine_magnitudes, double largest_eigenvalue) {
  if (smoothed) smoothed->update_values(exec, A, largest_eigenvalue);
  product->update_values(exec, A.A.matrix, prolongator);
  mend_diagonal(exec, A, fine_magnitudes);
}

template <class Scalar, class Space, class Index, class Offset>
void Coarsening<Scalar, Space, Index, Offset>::mend_diagonal(const Exec& exec, const Diagonal& A,
                                                             const Scalar* fine_magnitudes) const {
  const auto R = pattern_of(product->restriction());
  const Scalar* const weights = product->restriction().values().data();
  const auto coarse = pattern_of(product->matrix());
  Scalar* const values = product->matrix().values().data();
  const Scalar* const inverse = A.values.data();
  Scalar* const found = magnitudes.data();
  for_each_share<64>(
      "lacuna::multigrid::mend_diagonal", exec, R.rows, 256, 0, KOKKOS_LAMBDA(const Share& share, ScratchArrays) {
        for (auto row = static_cast<Index>(share.first); row < static_cast<Index>(share.end); row += share.step) {
          Scalar sum(0);
          for (std::int64_t k = std::int64_t{R.offsets[row]} + lane_in_step(); k < R.offsets[row + 1];
               k += lanes_in_step<Exec>) {
            sum += squared(weights[k]) * magnitude_of(R.columns[k], fine_magnitudes, inverse);
          }
          sum = sum_of_lanes(sum);
          if (lane_in_step() != 0) continue;
          found[row] = sum == Scalar(0) ? Scalar(1) : sum;
          Scalar& diagonal = values[coarse.first_from(row, row)];
          const auto noise = 4 * Kokkos::Experimental::epsilon_v<RealOf<Scalar>> * Kokkos::abs(sum);
          if (Kokkos::abs(diagonal) <= noise) diagonal = found[row];
        }
      });
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template struct Coarsening<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
