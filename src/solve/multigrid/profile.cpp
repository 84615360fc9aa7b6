#include "solve/multigrid/profile.hpp"

#include "solve/krylov/model.hpp"
#include "solve/precondition/scaled_matrix.hpp"
#include "solve/precondition/smoothing.hpp"

namespace lacuna::detail {

/// Ones, or else the vector that follows any scaling of the matrix exactly, if given the inverse of its diagonal.
template <class Exec, class Scalar>
void guess_profile(const Exec& exec, std::int64_t rows, const Scalar* inverse_diagonal, Scalar* u) {
  for_each_index(
      "lacuna::multigrid::guess_profile", exec, rows,
      KOKKOS_LAMBDA(std::int64_t row) { u[row] = Kokkos::sqrt(Kokkos::abs(OrOnes<Scalar>{inverse_diagonal}[row])); });
}

/// (u, A u) / (u, D u). It overwrites the level's second work vector.
template <class Scalar, class Space>
double rayleigh_quotient(const ExecutionSpaceOf<Space>& exec, const ScaledMatrix<Scalar, Space>& A,
                         const Vector<Scalar, Space>& u) {
  using Exec = ExecutionSpaceOf<Space>;
  const auto image = A.work[1].one();
  const Scalar* const inverse = A.diagonal.values.data();
  in_step(A.diagonal.rows);
  multiply_columns(exec, A.product, 1, as_vectors(u), 0, as_vectors(image), {.weights = inverse});
  const auto totals = allocate<double>(exec, "lacuna::multigrid::rayleigh_quotient", 2);
  Passes(exec, u.size())
      .template sum<2>(
          "lacuna::multigrid::rayleigh_quotient", totals.data(),
          KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<double, 2>& sums) {
            stripe.each(
                [&](std::int64_t, Scalar element, Scalar product, Scalar weight) {
                  const double weighted = static_cast<double>(Kokkos::real(element)) / Kokkos::abs(weight);
                  sums[0] += weighted * Kokkos::real(product);
                  sums[1] += weighted * Kokkos::real(element);
                },
                u.data(), image.data(), inverse);
          });
  auto sums = list_on_host(exec, totals.data(), 2);
  in_step(A.diagonal.rows).sum_each(sums);
  return sums[0] / sums[1];
}

template <class Scalar, class Space>
void find_profile(Setup<Scalar, Space>& level, const IndexMap<Space>& columns,
                  NearNullSpace<Scalar, Space>& near_null) {
  if (near_null.unknowns_per_node > 1 || near_null.count() > 1) return;
  const auto& exec = level.exec;
  auto& A = *level.scaled("Multigrid", true);
  const auto given = std::exchange(near_null.vectors, {});
  if (given.extent(1) == 0 && !near_null.is_relaxed) return;

  near_null.profile = allocate<Scalar>(exec, "lacuna::multigrid::profile", columns.size());
  near_null.profile_below = columns.below();
  auto own = vectors_at<Space>(near_null.profile.data() + columns.below(), A.product.rows());
  if (given.extent(1) > 0) {
    copy_columns(exec, given, own);
  } else {
    const auto quotient_of = [&](const Scalar* inverse_diagonal) {
      guess_profile(exec, own.length, inverse_diagonal, A.work[0].one().data());
      return rayleigh_quotient(exec, A, A.work[0].one());
    };
    const Scalar* const inverse = A.diagonal.values.data();
    if (near_null.guess) {
      copy_columns(exec, as_vectors(*near_null.guess), own);
    } else {
      // A coarse level's unknowns are multiples of the profile above it, so there the guess is all ones.
      const double of_ones = near_null.is_finest ? quotient_of(nullptr) : 0;
      const bool follows_scaling = near_null.is_finest && quotient_of(inverse) < of_ones;
      guess_profile(exec, own.length, follows_scaling ? inverse : nullptr, own.data);
    }
    auto other = as_vectors(A.work[0].one());
    // With an even degree the result comes back to the vector that it was given.
    const auto relaxation = ChebyshevSmoother::build(level, {.degree = 8, .eigenvalue_ratio = 30});
    in_step(A.diagonal.rows);
    dynamic_cast<Smoothing<Scalar, Space>&>(*relaxation).smooth(exec, {}, own, other, false);
  }
  columns.fill_ghosts(exec, near_null.profile.data());
  exec.fence("lacuna::multigrid::profile");
}

template <class Scalar, class Space>
ProfileTrial<Scalar, Space> try_profile(const ExecutionSpaceOf<Space>& exec, const ScaledMatrix<Scalar, Space>& A,
                                        const Operator<Scalar, Space>& cycle, int steps) {
  const Partition& rows = A.diagonal.rows;
  const Scalar* const inverse = A.diagonal.values.data();
  const auto b = allocate<Scalar>(exec, "lacuna::multigrid::profile_load", rows.local_size());
  const auto u = allocate<Scalar>(exec, "lacuna::multigrid::profile_guess", rows.local_size());
  // One step of inverse iteration, A u = D v, from the v that follows any scaling of the matrix.
  for_each_index(
      "lacuna::multigrid::profile_load", exec, rows.local_size(),
      KOKKOS_LAMBDA(std::int64_t row) { b(row) = Scalar(Kokkos::sqrt(Kokkos::abs(inverse[row]))) / inverse[row]; });
  in_step(rows);
  const SolveResult trial = KrylovModel<Scalar, Space>::make(exec, KrylovMethod::cg, A.product, cycle,
                                                             {.relative_tolerance = 0.01, .max_iterations = steps})
                                ->solve(exec, b, u, true);
  if (trial.status != SolveStatus::iteration_limit) return {trial.converged()};
  if (!(rayleigh_quotient(exec, A, u) > 100 * std::numeric_limits<RealOf<Scalar>>::epsilon())) return {false};
  const auto astray = tally_indices<Count>(
      "lacuna::multigrid::profile_signs", exec, rows.local_size(), KOKKOS_LAMBDA(std::int64_t row, Count & count) {
        count.value += Kokkos::real(u(row)) > 0 ? 0 : 1;
        u(row) = Kokkos::abs(u(row));
      });
  // The lowest eigenvector of a diffusion has one sign.
  if (100 * in_step(rows).sum(astray.value) > rows.global_size()) return {false};
  return {false, u};
}

#define INSTANTIATE(Scalar, Space, ...)            \
  LACUNA_INSTANTIATE(find_profile<Scalar, Space>); \
  LACUNA_INSTANTIATE(try_profile<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
