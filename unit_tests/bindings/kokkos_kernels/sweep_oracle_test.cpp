// Every schedule of a sweep in natural order against Kokkos Kernels' exact Gauss-Seidel.
#include "bindings/kokkos_kernels/foreign.hpp"

#include <KokkosSparse_gauss_seidel.hpp>

namespace lacuna::test {
namespace {

TEST_F(KokkosKernelsOracle, GaussSeidelInEverySchedule) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Random numbers = random(seed);
    const auto A =
        matrix(seed == 0 ? shared_by_threads() : random_square(numbers, std::vector<int>(500, 6), 8 << seed));
    const Numbers b = numbers.wholes(A.rows());
    const Numbers guess = numbers.wholes(A.rows());
    const int sweeps = 1 + static_cast<int>(seed % 2);

    const auto foreign = as_kokkos_kernels<Foreign>(A);
    const auto& graph = foreign.graph;
    Handle handle;
    // With its inner sweeps turned off, the two-stage method solves the triangles exactly.
    handle.create_gs_handle(KokkosSparse::GS_TWOSTAGE);
    handle.set_gs_twostage(false, A.rows());
    KokkosSparse::gauss_seidel_symbolic(&handle, A.rows(), A.cols(), graph.row_map, graph.entries, false);
    KokkosSparse::gauss_seidel_numeric(&handle, A.rows(), A.cols(), graph.row_map, graph.entries, foreign.values,
                                       false);
    const auto expected = vector(guess);
    KokkosSparse::symmetric_gauss_seidel_apply(&handle, A.rows(), A.cols(), graph.row_map, graph.entries,
                                               foreign.values, expected, vector(b), false, true, 1.0, sweeps);
    Kokkos::fence();

    for (const SweepVariant variant : sweep_variants(this->exec)) {
      const Smoother smoother(exec, A, {.sweeps = sweeps, .variant = variant});
      EXPECT_TRUE(matches(swept(smoother, &b, guess), download(expected))) << seed << ' ' << to_string(variant);
    }
  }
}

}  // namespace
}  // namespace lacuna::test
