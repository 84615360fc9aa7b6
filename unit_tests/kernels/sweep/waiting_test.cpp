// Inputs that could make a kernel wait for ever, or let timing into its result.
#include "kernels/sweep/sweeps.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct Waiting : SweepTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;

  /// Writes bits into one element, without passing them through arithmetic.
  void overwrite(const Vector<Scalar, typename Matrix::memory_space>& vector, int element, std::uint64_t bits) const {
    const std::uint64_t twice[] = {bits, bits};
    const auto host = copy_to<HostSpace>(this->exec, vector);
    std::memcpy(static_cast<void*>(&host(element)), twice, sizeof(Scalar));
    Kokkos::deep_copy(vector, host);
  }
};
TYPED_TEST_SUITE(Waiting, AllMatrices, MatrixName);

/// All ones are what marks an unknown as pending. The others become that, or come close, in one precision or another.
constexpr std::uint64_t nans[] = {~0ULL, ~0ULL >> 1U, 0xffffffff00000000U | 0x7fc00001U, 0xfff7ffffffbfffffU};

std::vector<int> rows_with_nan(const Numbers& x) {
  std::vector<int> rows;
  for (int row = 0; row < std::ssize(x); ++row) {
    if (std::isnan(x[row].real()) || std::isnan(x[row].imag())) rows.push_back(row);
  }
  return rows;
}

TYPED_TEST(Waiting, ANanOfAnyBitsReachesJustTheRowsThatNeedIt) {
  Random random = this->random(1);
  std::vector<int> lengths(3000, 2);
  lengths[2900] = 6000;
  for (const PlainCsr& plain : {random_square(random, lengths, 3000), shared_by_threads()}) {
    const Numbers ones(plain.rows, 1);
    for (int trial = 0; trial < (runs_briefly() ? 2 : 2 * std::ssize(nans)); ++trial) {
      const auto A = this->matrix(plain);
      const auto b = this->vector(ones);
      const bool in_matrix = trial % 2 == 1;
      for (const int row : {3, 40, 500}) {
        this->overwrite(in_matrix ? A.values() : b, in_matrix ? plain.offsets[row] : row, nans[trial / 2]);
      }
      const PlainCsr spoilt_matrix = to_plain(A);
      const Numbers spoilt = download(b);
      const auto solution = rows_with_nan(sequential_solve(spoilt_matrix, spoilt, {}));
      EXPECT_TRUE(!solution.empty() && std::ssize(solution) < plain.rows);
      for (const auto& options : all_sweep_options(this->exec)) {
        SCOPED_TRACE(testing::Message() << "trial " << trial << ", " << name_of(options));
        const auto x = this->vector(ones);
        GaussSeidel(this->exec, A, options).sweep(this->exec, b, x);
        EXPECT_EQ(rows_with_nan(download(x)), rows_with_nan(sequential_sweeps(spoilt_matrix, &spoilt, ones, options)));
        TriangularSolve(this->exec, A, {.variant = options.variant}).apply(this->exec, b, x);
        EXPECT_EQ(rows_with_nan(download(x)), solution);
      }
    }
  }
}

TYPED_TEST(Waiting, AZeroGuessHidesNoNanOrInfinityOfTheMatrix) {
  for (const auto& options : all_sweep_options(this->exec)) {
    for (const double value : {double{NAN}, double{INFINITY}}) {
      GaussSeidel plan(this->exec, this->matrix(tridiagonal(2, 1, 2, 1)), options);
      plan.update_values(this->exec, this->matrix(tridiagonal(2, 1, 2, value)));
      EXPECT_EQ(rows_with_nan(this->applied(plan, {1, 1}, Direction::forward)), (std::vector{0, 1}))
          << name_of(options);
    }
  }
}

TYPED_TEST(Waiting, RepeatsAndNewPlansGiveTheSameBits) {
  using Scalar = typename TestFixture::Scalar;
  const bool thorough = std::is_same_v<TypeParam, Csr<double>> && !std::is_same_v<DefaultSpace, HostSpace>;
  for (const char* name : {"stencil7:24:unsymmetric", "rmat:11:unsymmetric"}) {
    const auto A = generate<Scalar, int, typename TestFixture::Offset>(this->exec, parse_generator(name));
    const Numbers b = this->random(1).fractions(A.rows());
    for (const auto& options : all_sweep_options(this->exec, 1.1)) {
      const auto run = [&](const auto& smoother, const auto& solve) {
        return std::pair(this->swept(smoother, &b, b), this->applied(solve, b));
      };
      const GaussSeidel smoother(this->exec, A, options);
      const TriangularSolve solve(this->exec, A, {.variant = options.variant});
      const auto first =
          run(GaussSeidel(this->exec, A, options), TriangularSolve(this->exec, A, {.variant = options.variant}));
      // One lane of a GPU takes long over a block.
      const int repeats = thorough && options.variant != SweepVariant::row_blocks ? 1000 : 8;
      for (int repeat = 0; repeat < or_briefly(repeats, 1); ++repeat) {
        ASSERT_TRUE(run(smoother, solve) == first) << name << ", " << name_of(options);
      }
    }
  }
}

template <class Matrix>
struct LongWaits : SweepTest<Matrix> {};
TYPED_TEST_SUITE(LongWaits, DoubleMatrices, MatrixName);

TYPED_TEST(LongWaits, LevelsWideEnoughForTheWidestBlocksGiveTheSequentialResult) {
  for (const char* const name :
       {or_briefly("stencil7:70:unsymmetric", "stencil7:9"), or_briefly("chains:400000", "chains:900")}) {
    const PlainCsr plain = to_plain(generate<double>(HostExec(), parse_generator(name)));
    const auto A = this->matrix(plain);
    const Numbers b = this->random(1).fractions(plain.rows);
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      const TriangularOptions options{.triangle = triangle};
      EXPECT_TRUE(this->matches(this->applied(TriangularSolve(this->exec, A, options), b),
                                sequential_solve(plain, b, options)));
    }
    EXPECT_TRUE(this->matches(this->swept(GaussSeidel(this->exec, A), &b, b), sequential_sweeps(plain, &b, b, {})));
  }
}

TYPED_TEST(LongWaits, AChainOfAMillionLevelsEnds) {
  const int size = or_briefly(1000000, 3000);
  const auto A = this->matrix(tridiagonal(size, -1, 1, 0));
  Numbers counting(size);
  std::iota(counting.begin(), counting.end(), 1.0);
  for (const SweepVariant variant : sweep_variants(this->exec)) {
    const TriangularSolve plan(this->exec, A, {.variant = variant});
    EXPECT_EQ(plan.report().levels, size);
    EXPECT_TRUE(this->applied(plan, Numbers(size, 1)) == counting) << to_string(variant);
  }
  EXPECT_TRUE(this->applied(GaussSeidel(this->exec, A), Numbers(size, 1)) == counting);
  EXPECT_EQ(GaussSeidel(this->exec, A, {.order = Order::multicolor}).report().colors, 2);
}

}  // namespace
}  // namespace lacuna::test
