// Coarsening in four steps, after Vanek, Mandel and Brezina: strength, aggregates, a tentative prolongator, and its
// smoothing.
#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/warps.hpp"
#include "distributed/galerkin_rows.hpp"
#include "solve/multigrid/coarsening.hpp"
#include "solve/multigrid/fill_in.hpp"
#include "solve/multigrid/profile.hpp"
#include "solve/multigrid/prolongator.hpp"
#include "solve/multigrid/samples.hpp"

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct SmoothedAggregation final : Coarsening<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  JoinedRows<Scalar, Space, Index, Offset> A;
  std::optional<SmoothedProlongator<Scalar, Space, Index, Offset>>
      smoothed;  ///< Unless that would fill the next level in.
  Rows P;
  std::optional<ExtendedRows<Scalar, Space, Index, Offset>> extended;  ///< P on the columns of A.
  std::optional<GalerkinRows<Scalar, Space, Index, Offset>> product;
  Vector<Scalar, Space> shares;  ///< Of the magnitudes, for each column of P.

  SmoothedAggregation(const Exec& exec, const AnyMatrix<Scalar, Space>& fine) : A(exec, fine) {}

  bool build(Setup<Scalar, Space>& level, const Scalar* fine_magnitudes, const MultigridOptions& options,
             NearNullSpace<Scalar, Space>& near_null) {
    const Exec& exec = level.exec;
    auto& fine = *level.scaled("Multigrid", true);
    if (near_null.is_finest && near_null.is_scalar())
      near_null.is_relaxed = is_rescaled<Scalar, Space, Index, Offset>(exec, A, fine.diagonal.values.data());
    find_profile(level, A.columns, near_null);
    const Rows nodes = near_null.unknowns_per_node > 1
                           ? couple_nodes<Scalar, Space, Index, Offset>(exec, A, near_null.unknowns_per_node)
                           : A;
    const auto strengths = near_null.is_scalar() ? find_strengths(exec, nodes, options.strength_threshold,
                                                                  near_null.profile.data(), near_null.has_opposed)
                                                 : find_strengths_by_magnitude(exec, nodes, options.strength_threshold);
    const auto aggregates = find_aggregates<Space, Index, Offset>(
        exec, {pattern_of(nodes.matrix), strengths.data(), nodes.columns.below()}, nodes.columns, options.aggressive);
    if (!coarsens(A.rows.global_size(), aggregates.roots.global_size() * near_null.count())) return false;
    const auto tentative = Tentative<Scalar, Space, Index, Offset>::of(
        exec, A.rows, place_next_level(aggregates.roots, near_null.count(), options.coarse_rows), aggregates,
        near_null);

    P = smoothed.emplace(exec, A, tentative.rows, near_null, strengths).result;
    smoothed->update_values(exec, A, fine.diagonal.values.data(), fine.largest_eigenvalue(exec));
    extended.emplace(exec, P, A.columns);
    if (!foresees_fill_in<Space, Index, Offset>(exec, {pattern_of(A.matrix), A.columns},
                                                {pattern_of(P.matrix), P.columns},
                                                {pattern_of(extended->matrix), extended->columns}))
      product.emplace(exec, A, P, *extended);
    if (const std::int64_t nnz = A.global_nnz(); !product || fills_in(nnz, product->result.global_nnz())) {
      smoothed.reset();
      P = tentative.rows;
      product.emplace(exec, A, P, extended.emplace(exec, P, A.columns));
    }
    shares = allocate<Scalar>(exec, "lacuna::multigrid::magnitudes", P.columns.size());
    const Index below = P.columns.below();
    this->magnitudes = Kokkos::subview(shares, std::pair(below, below + product->result.matrix.rows()));
    find_magnitudes(exec, fine.diagonal.values.data(), fine_magnitudes);

    this->prolongator = A.split(exec, fine.diagonal.matrix, P);
    // Over ranks it is the transposed product, in which a rank sends sums for the coarse rows and not its fine
    // elements.
    this->restriction = A.is_spread() ? this->prolongator : product->restriction();
    this->operation = A.is_spread() ? Operation::conjugate_transpose : Operation::none;
    this->coarse = A.split(exec, fine.diagonal.matrix, product->result);
    this->prolongator_nnz = P.global_nnz();
    this->is_smoothed = smoothed.has_value();
    exec.fence("lacuna::multigrid::coarsen");
    near_null = tentative.coarse;
    return true;
  }

  void update_values(const Exec& exec, ScaledMatrix<Scalar, Space>& fine, const Scalar* fine_magnitudes) override {
    A.update_values(exec, fine.diagonal.matrix);
    if (smoothed) {
      smoothed->update_values(exec, A, fine.diagonal.values.data(), fine.largest_eigenvalue(exec));
      extended->update_values(exec, P);
      split_values(exec, this->prolongator);
    }
    product->update_values(exec, A, P, *extended);
    find_magnitudes(exec, fine.diagonal.values.data(), fine_magnitudes);
    split_values(exec, this->coarse);
  }

  void find_magnitudes(const Exec& exec, const Scalar* inverse, const Scalar* fine_magnitudes) const {
    const auto R = pattern_of(product->restriction());
    const Scalar* const weights = product->restriction().values().data();
    Scalar* const sums = shares.data();
    for_each_share<64>(
        "lacuna::multigrid::magnitudes", exec, R.rows, 256, 0, KOKKOS_LAMBDA(const Share& share, ScratchArrays) {
          for (auto row = static_cast<Index>(share.first); row < static_cast<Index>(share.end); row += share.step) {
            Scalar sum(0);
            for (std::int64_t k = std::int64_t{R.offsets[row]} + lane_in_step(); k < R.offsets[row + 1];
                 k += lanes_in_step<Exec>) {
              sum += squared(weights[k]) * magnitude_of(R.columns[k], fine_magnitudes, inverse);
            }
            sum = sum_of_lanes(sum);
            if (lane_in_step() == 0) sums[row] = sum;
          }
        });
    P.columns.fold_ghosts(exec, sums, AddGhost());
    mend_diagonal<Scalar, Space, Index, Offset>(exec, product->result, this->magnitudes.data());
  }
};

template <class Scalar, class Space>
std::unique_ptr<Coarsening<Scalar, Space>> coarsen_by_aggregation(Setup<Scalar, Space>& fine,
                                                                  const Scalar* fine_magnitudes,
                                                                  const MultigridOptions& options,
                                                                  NearNullSpace<Scalar, Space>& near_null) {
  return fine.matrix.visit([&]<class Matrix>(const Matrix&) -> std::unique_ptr<Coarsening<Scalar, Space>> {
    auto made = std::make_unique<PlanFor<SmoothedAggregation, Matrix>>(fine.exec, fine.matrix);
    return made->build(fine, fine_magnitudes, options, near_null) ? std::move(made) : nullptr;
  });
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE(coarsen_by_aggregation<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
