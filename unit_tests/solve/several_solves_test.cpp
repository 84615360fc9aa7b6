// Several right-hand sides in one solve. The oracle is the same solver with one at a time.
#include "solve/model_problems.hpp"
#include "support/tools.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct SeveralSolves : ModelTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;
  using Columns = Kokkos::View<Scalar**, Kokkos::LayoutStride, Space>;

  /// Vectors with gaps of NaN between them, or between their rows.
  struct Block {
    std::int64_t rows;
    std::int64_t count;
    std::int64_t element_stride;
    std::int64_t vector_stride;
    Vector<Scalar, Space> storage = {};

    Block(const std::vector<Numbers>& columns, bool by_rows)
        : rows(std::ssize(columns[0])),
          count(std::ssize(columns)),
          element_stride(by_rows ? count + 1 : 1),
          vector_stride(by_rows ? 1 : rows + 3) {
      Numbers all((rows + 3) * (count + 1), NAN);
      for (std::int64_t k = 0; k < rows * count; ++k)
        all[k % rows * element_stride + k / rows * vector_stride] = columns[k / rows][k % rows];
      storage = upload<Scalar, Space>(all);
    }

    Columns view() const {
      return Columns(storage.data(), Kokkos::LayoutStride(rows, element_stride, count, vector_stride));
    }
    Numbers column(std::int64_t k) const {
      const Numbers all = download(storage);
      Numbers found(rows);
      for (std::int64_t i = 0; i < rows; ++i) found[i] = all[i * element_stride + k * vector_stride];
      return found;
    }
  };

  /// The columns differ in size, and one is zero, one has an exact guess and one a good guess, so they end apart.
  void expect_as_one_by_one(const PlainCsr& A, const Config& config, int count, bool b_by_rows, bool x_by_rows) const {
    std::vector<Numbers> exact;
    std::vector<Numbers> b;
    std::vector<Numbers> guesses;
    for (int k = 0; k < count; ++k) {
      exact.push_back(plus(Numbers(A.rows), k == 1 ? 0 : std::ldexp(1.0, 5 * (k % 4)), this->random(k).wholes(A.rows)));
      b.push_back(multiply(A, exact[k]));
      guesses.push_back(plus(Numbers(A.rows), k == 3 ? 1 : (k == 4 ? 0.999 : 0), exact[k]));
    }
    const Block given(b, b_by_rows);
    const Block x(guesses, x_by_rows);
    const auto solver = this->chosen(A, config);
    const std::vector<SolveResult> results = solver.solve(this->exec, given.view(), x.view());
    ASSERT_EQ(std::ssize(results), count);
    for (int k = 0; k < count; ++k) {
      const SolveResult alone = solver.solve(this->exec, this->vector(b[k]), this->vector(guesses[k]));
      EXPECT_TRUE(results[k].converged()) << k << ' ' << to_string(results[k]);
      EXPECT_NEAR(results[k].iterations, alone.iterations, 1 + 0.15 * alone.iterations) << k;
      EXPECT_LE(norm_of(plus(x.column(k), -1, exact[k])), 3000 * this->default_tolerance * norm_of(exact[k])) << k;
    }
  }
};
TYPED_TEST_SUITE(SeveralSolves, AllMatrices, MatrixName);

template <class Matrix>
using SeveralSides = SeveralSolves<Matrix>;
TYPED_TEST_SUITE(SeveralSides, DoubleMatrices, MatrixName);

TYPED_TEST(SeveralSolves, MatchSingleOnesForEveryMethodAndLayout) {
  const PlainCsr A = generated("poisson7:9");
  int turn = 0;
  for (const char* const method : {"cg", R"({"type": "cg", "single_reduction": true})", "bicgstab", "minres",
                                   R"({"type": "gmres", "restart": 4})"}) {
    for (const char* const preconditioner : {"none", "jacobi", "amg"}) {
      SCOPED_TRACE(std::string(method) + preconditioner);
      this->expect_as_one_by_one(A, Config(method).set("preconditioner", preconditioner),
                                 std::array{8, 5, 13, 2, 9}[turn % 5], turn % 2 == 0, turn % 4 < 2);
      ++turn;
    }
  }
}

TYPED_TEST(SeveralSides, MatchSingleOnesForEveryPreconditioner) {
  const auto scales = random_scales(900, 3);
  const PlainCsr flow = changed(recirculation(30, 0.01), [&](int i, int, Number value) { return value * scales[i]; });
  std::vector<const char*> types = {"sgs",
                                    "ilu0",
                                    "amg",
                                    R"({"type": "amg", "smoother": "sgs", "cycle": "w"})",
                                    R"({"type": "amg", "smoother": "ilu0", "sweeps": 2})",
                                    R"({"type": "gmres", "max_iterations": 2})"};
  if (has_superlu) types.insert(types.end(), {"lu", "ilut"});
  for (const char* const type : types) {
    SCOPED_TRACE(type);
    this->expect_as_one_by_one(flow, Config("gmres").set("preconditioner", type), 6, false, true);
  }
  for (const char* const type : {"chebyshev", "ic0"})
    this->expect_as_one_by_one(bilinear(20, 1), Config("cg").set("preconditioner", type), 6, false, false);
  this->expect_as_one_by_one(staggered_flow(16, 1, 0), {}, 8, true, true);
}

TYPED_TEST(SeveralSides, ReadTheHierarchyOnceForAllAndThenAllocateNothing) {
  const PlainCsr A = generated("poisson7:12");
  // In single precision, the products of one right-hand side would share their launches.
  const auto solver = this->chosen(A, Config().set("preconditioner.single_precision", false));
  const std::vector<Numbers> b(8, Numbers(A.rows, 1));
  const auto products = [](const Events& events) {
    return std::ranges::count_if(events.kernels,
                                 [](const std::string& label) { return label.starts_with("lacuna::spmv"); });
  };
  const auto one =
      products(record([&] { solver.solve(this->exec, this->vector(b[0]), this->vector(Numbers(A.rows))); }));
  const typename TestFixture::Block given(b, true);
  std::vector<Numbers> found;
  for (const bool warm : {false, true}) {
    const typename TestFixture::Block x(std::vector<Numbers>(8, Numbers(A.rows)), true);
    const Events events = record([&] { solver.solve(this->exec, given.view(), x.view()); });
    EXPECT_LT(products(events), 2 * one);
    EXPECT_EQ(events.allocations.empty(), warm);
    found.push_back(x.column(warm ? 7 : 0));
  }
  EXPECT_EQ(found[0], found[1]);
}

TYPED_TEST(SeveralSides, FailOneByOneAndAreCheckedFirst) {
  using Block = typename TestFixture::Block;
  const PlainCsr A = generated("poisson7:8");
  std::vector<Numbers> b(5, multiply(A, Numbers(A.rows, 1)));
  b[2][7] = NAN;
  std::vector<int> monitored(5);
  const auto solver = this->chosen(A, {}, {.monitor = [&](const SolveProgress& now) { ++monitored.at(now.column); }});
  const Block x(std::vector<Numbers>(5, Numbers(A.rows, 2)), false);
  const Block narrow(std::vector<Numbers>(4, b[0]), false);
  EXPECT_TRUE(throws<ShapeError>([&] { return solver.solve(this->exec, narrow.view(), x.view()); }, {"x is 512 x 5"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return solver.solve(this->exec, x.view(), x.view()); }, {"overlaps"}));
  const auto results = solver.solve(this->exec, Block(b, false).view(), x.view());
  EXPECT_NE(solver.report().advice.find("NaN"), std::string::npos);
  for (int k = 0; k < 5; ++k) {
    EXPECT_EQ(results[k].status, k == 2 ? SolveStatus::not_finite : SolveStatus::converged);
    EXPECT_LT(error_in(x.column(k), Numbers(A.rows, k == 2 ? 2 : 1)), 1e-6);
    EXPECT_EQ(monitored[k], results[k].iterations + 1);
  }
}

TYPED_TEST(SeveralSides, GoOnToTheNextChoiceAndLaterOnesStartWithIt) {
  const PlainCsr indefinite =
      changed(generated("poisson7:8"), [](int i, int j, Number v) { return i == j ? v - 1.0 : v; });
  constexpr int count = 21;
  std::vector<Numbers> b(count);
  for (int k = 0; k < count; ++k) b[k] = multiply(indefinite, this->random(k).wholes(indefinite.rows));
  const typename TestFixture::Block x(std::vector<Numbers>(count, Numbers(indefinite.rows)), true);
  std::vector<int> starts(count);
  const auto solver = this->chosen(
      indefinite, {}, {.monitor = [&](const SolveProgress& now) { starts.at(now.column) += now.iteration == 0; }});
  const auto results = solver.solve(this->exec, typename TestFixture::Block(b, true).view(), x.view());
  EXPECT_NE(solver.config().type(), "cg");
  // Rounding decides which columns CG gets through, and so with which choice the last to fail began.
  EXPECT_TRUE(std::ranges::any_of(solver.report().tried_first,
                                  [](const std::string& tried) { return tried.starts_with("cg with amg"); }));
  for (int k = 0; k < count; ++k) {
    EXPECT_TRUE(results[k].converged());
    EXPECT_LT(error_in(x.column(k), this->random(k).wholes(indefinite.rows)), 1e-5);
  }
  EXPECT_EQ(std::vector(starts.begin() + 8, starts.end()), std::vector(count - 8, 1));
}

TYPED_TEST(SeveralSides, GoOnAfterABadPivotThatArisesInPlace) {
  const PlainCsr before = generated("poisson7:8");
  const PlainCsr after = changed(before, [](int i, int j, Number value) { return i == 9 && j == 9 ? 0 : value; });
  const auto A = this->matrix(before);
  const Solver solver(this->exec, A);
  Kokkos::deep_copy(A.values(), this->vector(after.values));
  const Numbers exact = this->random(1).wholes(after.rows);
  const typename TestFixture::Block b(std::vector<Numbers>(6, multiply(after, exact)), false);
  const typename TestFixture::Block x(std::vector<Numbers>(6, Numbers(after.rows)), false);
  EXPECT_EQ(std::ranges::count_if(solver.solve(this->exec, b.view(), x.view()), &SolveResult::converged), 6);
  for (int k = 0; k < 6; ++k) EXPECT_LT(error_in(x.column(k), exact), 1e-5);
}

}  // namespace
}  // namespace lacuna::test
