// What only a matrix of some millions of entries reaches: sorted copies of the values, the watch on them, and a second
// copy for several right-hand sides.
#include "kernels/sweep/split_matrix.hpp"
#include "kernels/sweep/sweeps.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct LargeSweeps : SweepTest<Matrix> {
  PlainCsr plain = to_plain(generate<double>(HostExec(), parse_generator("stencil27:44:unsymmetric")));
  const Matrix A = this->matrix(plain);
  const Numbers b = this->random(1).fractions(plain.rows);

  void SetUp() override { ASSERT_FALSE(detail::reads_values_in_place(SweepVariant::polled, A.nnz())); }

  /// The entries of the first and the last row lie in different triangles.
  void change_in_place(int round) {
    plain.values[round % 2 == 0 ? 1 : plain.values.size() - 2] *= -2;
    Kokkos::deep_copy(A.values(), this->vector(plain.values));
  }
};
TYPED_TEST_SUITE(LargeSweeps, DoubleMatrices, MatrixName);

TYPED_TEST(LargeSweeps, ASweepNoticesAChange) {
  for (const SweepVariant variant : {SweepVariant::polled, SweepVariant::pipelined}) {
    if (variant == SweepVariant::pipelined && !runs_pipelined(this->exec)) continue;
    const GaussSeidel plan(this->exec, this->A, {.variant = variant});
    const GaussSeidel promised(this->exec, this->A, {.variant = variant, .fixed_values = true});
    EXPECT_TRUE(this->swept(plan, &this->b, this->b) == this->swept(promised, &this->b, this->b));
    for (int round = 0; round < 2; ++round) {
      this->change_in_place(round);
      const Numbers found = this->swept(plan, &this->b, this->b);
      EXPECT_TRUE(this->matches(found, sequential_sweeps(this->plain, &this->b, this->b, {})));
    }
    this->change_in_place(1);
    const Numbers zeros(this->b.size());
    EXPECT_TRUE(this->matches(this->applied(plan, this->b), sequential_sweeps(this->plain, &this->b, zeros, {})));
  }
}

TYPED_TEST(LargeSweeps, EightRightHandSidesHaveTheBitsOfOneAndFollowTheValues) {
  const TriangularSolve plan(this->exec, this->A);
  const std::int64_t bytes_for_one = plan.report().extra_bytes;
  const Kokkos::View<double**, Kokkos::LayoutRight, typename TestFixture::Space> eight("eight", this->A.rows(), 8);
  for (int round = 0; round < 2; ++round) {
    for (int k = 0; k < 8; ++k) Kokkos::deep_copy(Kokkos::subview(eight, Kokkos::ALL, k), this->vector(this->b));
    plan.apply(this->exec, eight, eight);
    const auto last = this->vector(this->b);
    Kokkos::deep_copy(last, Kokkos::subview(eight, Kokkos::ALL, 7));
    EXPECT_TRUE(download(last) == this->applied(plan, this->b));
    EXPECT_TRUE(this->matches(download(last), sequential_solve(this->plain, this->b, {})));
    this->change_in_place(1);
  }
  const auto strips = detail::count_strips(this->A.rows(), {.entries = (this->A.nnz() - this->A.rows()) / 2},
                                           plan.report().levels, detail::sweep_device(this->exec));
  const bool polls = plan.report().variant == SweepVariant::pipelined &&
                     detail::polls_several(strips, 8, detail::sweep_device(this->exec));
  EXPECT_EQ(plan.report().extra_bytes > bytes_for_one, polls);
}

}  // namespace
}  // namespace lacuna::test
