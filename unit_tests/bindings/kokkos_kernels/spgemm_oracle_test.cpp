// Every variant of the sparse product against that of Kokkos Kernels.
#include "bindings/kokkos_kernels/foreign.hpp"

#include <KokkosSparse_spgemm.hpp>

namespace lacuna::test {
namespace {

TEST_F(KokkosKernelsOracle, SpgemmInEveryVariant) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Random numbers = random(seed);
    const PlainCsr left = seed == 0 ? family("fem3:5", numbers) : uneven(numbers, 200, 300, 100);
    const auto A = matrix(left);
    const auto B = seed == 0 ? A : matrix(uneven(numbers, 300, 900, 200));
    const auto C =
        KokkosSparse::spgemm<Foreign>(as_kokkos_kernels<Foreign>(A), false, as_kokkos_kernels<Foreign>(B), false);
    Kokkos::fence();
    const PlainCsr expected = to_plain(as_csr(C));
    for (const SpgemmVariant variant : spgemm_variants) {
      EXPECT_TRUE(same(to_plain(lacuna::spgemm(exec, A, B, {.variant = variant})), expected))
          << seed << ' ' << to_string(variant);
    }
  }
}

}  // namespace
}  // namespace lacuna::test
