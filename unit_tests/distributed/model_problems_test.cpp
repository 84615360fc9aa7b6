// The automatic choice over ranks, against that of one process.
#include "solve/model_problems.hpp"

#include "distributed/ranks.hpp"
#include "support/tools.hpp"

#include <lacuna/nodes.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct SpreadModels : RanksTest<Matrix> {
  using Space = typename Matrix::memory_space;

  /// Judges each column by its error, and returns the most iterations.
  std::int64_t iterations(const lacuna::Solver<double, Space>& solver, const PlainCsr& whole, const Partition& rows,
                          int count) const {
    Numbers b;
    for (int k = 0; k < count; ++k)
      std::ranges::copy(part_of(multiply(whole, this->random(k).wholes(whole.rows)), rows), std::back_inserter(b));
    const auto given = this->vector(b);
    const auto found = this->vector(Numbers(b.size()));
    const auto columns = [&](const auto& all) { return Dense<double, Space>(all.data(), rows.local_size(), count); };
    const auto results = solver.solve(this->exec, columns(given), columns(found));
    const Numbers parts = download(found);
    for (int k = 0; k < count; ++k) {
      const Numbers exact = this->random(k).wholes(whole.rows);
      Numbers x = exact;
      std::copy_n(parts.begin() + k * rows.local_size(), rows.local_size(), x.begin() + rows.first());
      EXPECT_TRUE(results[k].converged()) << to_string(solver.report());
      EXPECT_LT(error_in(x, exact), 1e-4);
    }
    return std::ranges::max(results, {}, &SolveResult::iterations).iterations;
  }

  /// With one right-hand side and with five, and then with new values.
  void expect_as_alone(const PlainCsr& first, const PlainCsr& second, const std::string& choice,
                       const Config& config = {}) const {
    lacuna::Solver alone(this->exec, this->matrix(first), config);
    const std::int64_t before = iterations(alone, first, Partition(first.rows), 5);
    alone.update_values(this->exec, this->matrix(second));
    const std::int64_t after = iterations(alone, second, Partition(first.rows), 1);
    for (const Cut how : {Cut::even, Cut::first_empty}) {
      const auto A = this->spread(first, how);
      lacuna::Solver solver(this->exec, A, config);
      EXPECT_NEAR(iterations(solver, first, A.row_partition(), 5), before, 3);
      EXPECT_TRUE(to_string(solver.report()).starts_with(choice)) << to_string(solver.report());
      solver.update_values(this->exec, this->spread(second, how));
      EXPECT_NEAR(iterations(solver, second, A.row_partition(), 1), after, 3);
    }
  }
};
TYPED_TEST_SUITE(SpreadModels, DoubleMatrices, MatrixName);

TYPED_TEST(SpreadModels, OfConvection) {
  this->expect_as_alone(recirculation(40, 1e-3), recirculation(40, 1.2e-3), "gmres with amg");
}

TYPED_TEST(SpreadModels, OfScaledAndStretchedElementsWhoseTimeStepGrows) {
  const auto scales = random_scales(1600, 0.5);
  this->expect_as_alone(rescaled(bilinear(40, 10, 1e4), scales), rescaled(bilinear(40, 10), scales), "cg with amg");
}

TYPED_TEST(SpreadModels, OfAGradedMeshWithAUnitDiagonal) {
  const PlainCsr A = rescaled(boundary_layer(40), unit_scales(boundary_layer(40)));
  this->expect_as_alone(A, A, "cg with amg", R"({"relative_tolerance": 1e-12})");
}

TYPED_TEST(SpreadModels, AllocateNothingInASecondSolveWithGroupsOfTwoWidths) {
  const auto A = this->spread(bilinear(24, 1));
  const Solver solver(this->exec, A);
  const Dense<double, typename TestFixture::Space> b("b", A.row_partition().local_size(), 13);
  const Dense<double, typename TestFixture::Space> x("x", A.row_partition().local_size(), 13);
  Kokkos::deep_copy(b, 1);
  solver.solve(this->exec, b, x);
  Kokkos::deep_copy(x, 0);
  EXPECT_EQ(record([&] { EXPECT_GT(solver.solve(this->exec, b, x).back().iterations, 0); }).allocations,
            std::vector<std::string>());
}

TYPED_TEST(SpreadModels, OfSaddlePoints) {
  this->expect_as_alone(staggered_flow(20, 1, 0), staggered_flow(20, 2, 0.1), "gmres with schur");
  this->expect_as_alone(staggered_flow(20, 0, 1), staggered_flow(20, 0, 2), "minres with schur", "minres");
}

TYPED_TEST(SpreadModels, WithOverlapsAndSweepsForSeveralColumns) {
  const PlainCsr whole = bilinear(24, 1);
  const auto A = this->spread(whole);
  for (const char* const tree :
       {R"({"type": "cg", "preconditioner": "ic0"})", R"({"type": "gmres", "preconditioner": "ilu0"})",
        R"({"type": "cg", "preconditioner": {"type": "amg", "smoother": "sgs"}})"}) {
    EXPECT_LT(this->iterations(Solver(this->exec, A, tree), whole, A.row_partition(), 12), 40) << tree;
  }
}

TYPED_TEST(SpreadModels, HaveTheirNodesFoundWhereverTheRowsAreCut) {
  const PlainCsr whole = truss(3, 41, 3).A;
  const auto A = this->spread(whole, Cut::even);
  EXPECT_EQ(unknowns_per_node(this->exec, A), 3);
  const bool whole_nodes = this->world.sum(A.row_partition().first() % 3) == 0;
  EXPECT_EQ(Solver(this->exec, A).report().multigrid.value().unknowns_per_node, whole_nodes ? 3 : 1);
}

#ifdef LACUNA_ENABLE_SUPERLU
TYPED_TEST(SpreadModels, ThatNeedTheFactors) {
  this->expect_as_alone(bilinear(30, 1, -0.7), bilinear(30, 1, -0.8), "direct with lu", "direct");
  const PlainCsr waves = bilinear(70, 1, -0.7);
  const auto A = this->spread(waves);
  EXPECT_LE(this->iterations(Solver(this->exec, A), waves, A.row_partition(), 1), 2);
  const auto singular = this->spread(changed(waves, [](int i, int, Number value) { return i == 3000 ? 0 : value; }));
  EXPECT_TRUE(throws<PivotError>([&] { Solver(this->exec, singular, "direct"); }, {"row 3000 is zero"}));
}
#endif

}  // namespace
}  // namespace lacuna::test
