#include "solve/multigrid/profile.hpp"

#include "solve/precondition/scaled_matrix.hpp"
#include "solve/precondition/smoothing.hpp"

namespace lacuna::detail {

template <class Scalar, class Space>
struct ProfileGuess {
  using Exec = ExecutionSpaceOf<Space>;

  const Exec& exec;
  ScaledMatrix<Scalar, Space>& A;
  /// If not, the guess is all ones. This one follows any scaling of the matrix exactly.
  bool over_root_of_diagonal;

  void fill(Scalar* u) const {
    const Scalar* const inverse = over_root_of_diagonal ? A.diagonal.values.data() : nullptr;
    for_each_index(
        "lacuna::multigrid::guess_profile", exec, A.product.rows(),
        KOKKOS_LAMBDA(std::int64_t row) { u[row] = Kokkos::sqrt(Kokkos::abs(OrOnes<Scalar>{inverse}[row])); });
  }

  /// (u, A u) / (u, D u). It overwrites the level's work vectors.
  double rayleigh_quotient() const {
    const auto u = A.work[0].one();
    const auto image = A.work[1].one();
    const Scalar* const inverse = A.diagonal.values.data();
    fill(u.data());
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
};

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
    const ProfileGuess<Scalar, Space> ones{exec, A, false};
    const ProfileGuess<Scalar, Space> following{exec, A, true};
    // A coarse level's unknowns are multiples of the profile above it, so there the guess is all ones.
    const double of_ones = near_null.is_finest ? ones.rayleigh_quotient() : 0;
    (near_null.is_finest && following.rayleigh_quotient() < of_ones ? following : ones).fill(own.data);
    auto other = as_vectors(A.work[0].one());
    // With an even degree the result comes back to the vector that it was given.
    const auto relaxation = ChebyshevSmoother::build(level, {.degree = 8, .eigenvalue_ratio = 30});
    in_step(A.diagonal.rows);
    dynamic_cast<Smoothing<Scalar, Space>&>(*relaxation).smooth(exec, {}, own, other, false);
  }
  columns.fill_ghosts(exec, near_null.profile.data());
  exec.fence("lacuna::multigrid::profile");
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE(find_profile<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
