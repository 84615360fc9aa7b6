// Coarsening in four steps, after Vanek, Mandel and Brezina: strength, aggregates, a tentative prolongator, and its
// smoothing.
#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/warps.hpp"
#include "solve/multigrid/coarsening.hpp"
#include "solve/multigrid/fill_in.hpp"
#include "solve/multigrid/prolongator.hpp"
#include "solve/multigrid/rules.hpp"

#include <lacuna/galerkin.hpp>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct SmoothedAggregation final : Coarsening<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  std::optional<SmoothedProlongator<Scalar, Space, Index, Offset>>
      smoothed;  ///< Unless that would fill the next level in.
  Matrix P;
  std::optional<GalerkinPlan<Scalar, Space, Index, Offset>> product;

  bool build(const Exec& exec, ScaledMatrix<Scalar, Space>& fine, const Scalar* fine_magnitudes,
             const MultigridOptions& options, NearNullSpace<Scalar, Space>& near_null) {
    const Matrix& A = fine.diagonal.matrix.template block<Offset>();
    const Matrix nodes = near_null.unknowns_per_node > 1 ? couple_nodes(exec, A, near_null.unknowns_per_node) : A;
    const auto strengths = find_strengths(exec, nodes, options.strength_threshold);
    const bool finest = fine_magnitudes == nullptr;
    const auto aggregates = find_aggregates<Space, Index, Offset>(exec, {pattern_of(nodes), strengths.data()},
                                                                  finest ? options.aggressive : false);
    if (!coarsens(A.rows(), std::int64_t{aggregates.count} * near_null.count())) return false;
    const auto tentative = Tentative<Scalar, Space, Index, Offset>::of(exec, aggregates, near_null);

    P = smoothed
            .emplace(exec, A, fine.diagonal.values.data(), fine.largest_eigenvalue(exec), made_here(tentative.matrix),
                     near_null.is_constant() ? strengths.data() : nullptr)
            .matrix();
    if (!foresees_fill_in(exec, pattern_of(A), pattern_of(P))) product.emplace(exec, A, P);
    if (!product || fills_in(A.nnz(), product->matrix().nnz())) {
      smoothed.reset();
      P = made_here(tentative.matrix);
      product.emplace(exec, A, P);
    }
    this->prolongator = P;
    this->restriction = made_here(product->restriction());
    this->coarse = made_here(product->matrix());
    this->is_smoothed = smoothed.has_value();
    this->magnitudes = allocate<Scalar>(exec, "lacuna::multigrid::magnitudes", P.cols());
    mend_diagonal(exec, fine.diagonal.values.data(), fine_magnitudes);
    exec.fence("lacuna::multigrid::coarsen");
    near_null = tentative.coarse;
    return true;
  }

  void update_values(const Exec& exec, ScaledMatrix<Scalar, Space>& fine, const Scalar* fine_magnitudes) override {
    const Matrix& A = fine.diagonal.matrix.template block<Offset>();
    if (smoothed) smoothed->update_values(exec, A, fine.diagonal.values.data(), fine.largest_eigenvalue(exec));
    product->update_values(exec, A, P);
    mend_diagonal(exec, fine.diagonal.values.data(), fine_magnitudes);
  }

  void mend_diagonal(const Exec& exec, const Scalar* inverse, const Scalar* fine_magnitudes) const {
    const auto R = pattern_of(product->restriction());
    const Scalar* const weights = product->restriction().values().data();
    const auto next = pattern_of(product->matrix());
    Scalar* const values = product->matrix().values().data();
    Scalar* const found = this->magnitudes.data();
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
            Scalar& diagonal = values[next.first_from(row, row)];
            const auto noise = 4 * Kokkos::Experimental::epsilon_v<RealOf<Scalar>> * Kokkos::abs(sum);
            if (Kokkos::abs(diagonal) <= noise) diagonal = found[row];
          }
        });
  }
};

template <class Scalar, class Space>
std::unique_ptr<Coarsening<Scalar, Space>> coarsen_by_aggregation(const ExecutionSpaceOf<Space>& exec,
                                                                  ScaledMatrix<Scalar, Space>& fine,
                                                                  const Scalar* fine_magnitudes,
                                                                  const MultigridOptions& options,
                                                                  NearNullSpace<Scalar, Space>& near_null) {
  return fine.diagonal.matrix.visit([&]<class Matrix>(const Matrix&) -> std::unique_ptr<Coarsening<Scalar, Space>> {
    auto made = std::make_unique<PlanFor<SmoothedAggregation, Matrix>>();
    return made->build(exec, fine, fine_magnitudes, options, near_null) ? std::move(made) : nullptr;
  });
}

#define INSTANTIATE(Scalar, Space, ...)                                                                     \
  template std::unique_ptr<Coarsening<Scalar, Space>> coarsen_by_aggregation(                               \
      const ExecutionSpaceOf<Space>&, ScaledMatrix<Scalar, Space>&, const Scalar*, const MultigridOptions&, \
      NearNullSpace<Scalar, Space>&);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
