// Every format and variant of SpMV against Kokkos Kernels' product on the same arrays.
#include "bindings/kokkos_kernels/foreign.hpp"
#include "kernels/spmv/products.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/spmv.hpp>

#include <KokkosSparse_spmv.hpp>

namespace lacuna::test {
namespace {

TEST_F(KokkosKernelsOracle, SpmvInEveryFormatAndVariant) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Random numbers = random(seed);
    const auto A = matrix(numbers.banded(300 + numbers.below(900), 300 + numbers.below(900)));
    const bool transposed = seed % 3 == 2;
    const auto x = vector(numbers.wholes(transposed ? A.rows() : A.cols()));
    const Numbers old = numbers.wholes(transposed ? A.cols() : A.rows());
    const auto expected = vector(old);
    KokkosSparse::spmv(transposed ? "T" : "N", 2.0, as_kokkos_kernels<Foreign>(A), x, -3.0, expected);
    Kokkos::fence();
    const auto plans = all_plans(A, transposed ? Operation::transpose : Operation::none);
    EXPECT_EQ(plans.size(), all_plan_options().size());
    for (const auto& plan : plans) {
      const auto y = vector(old);
      plan->apply(exec, 2, x, -3, y);
      EXPECT_EQ(download(y), download(expected)) << seed << ' ' << name_of(plan->report());
    }
  }
}

TEST_F(KokkosKernelsOracle, SpmvOnBlocksThatEitherLibraryMade) {
  for (const int size : {2, 3, 5}) {
    Random numbers = random(size);
    const PlainCsr plain = numbers.blocked(40, size);
    const Numbers x = numbers.wholes(plain.cols);
    const auto ours = as_kokkos_kernels<Size>(to_bsr(exec, matrix(plain), {.block_size = size}));
    const auto y = vector(Numbers(plain.rows));
    KokkosSparse::spmv("N", 1.0, ours, vector(x), 0.0, y);
    Kokkos::fence();
    EXPECT_EQ(download(y), multiply(plain, x));

    const std::remove_const_t<decltype(ours)> theirs(as_kokkos_kernels<Foreign>(matrix(plain)), size);
    spmv(exec, -1, as_bsr(theirs), vector(x), 1, y);
    EXPECT_EQ(download(y), Numbers(plain.rows));
  }
}

}  // namespace
}  // namespace lacuna::test
