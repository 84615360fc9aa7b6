// What multigrid must find out by itself: stretched elements, scaled unknowns, nodes, convection, and new couplings.
#include "solve/model_problems.hpp"
#include "support/tools.hpp"

#include <lacuna/multigrid.hpp>
#include <lacuna/nodes.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
using Coarsenings = ModelTest<Matrix>;
TYPED_TEST_SUITE(Coarsenings, AllMatrices, MatrixName);

template <class Matrix>
struct Hierarchies : ModelTest<Matrix> {
  auto motions(const Truss& body, int axes, int unknowns = 0) const {
    const auto points = this->vector({body.coordinates.begin(), body.coordinates.end()});
    using Points = Kokkos::View<const double**, Kokkos::LayoutRight, typename Matrix::memory_space>;
    return rigid_motions(this->exec, Points(points.data(), points.size() / axes, axes), unknowns);
  }
};
TYPED_TEST_SUITE(Hierarchies, DoubleMatrices, MatrixName);

template <class View>
Numbers column_in(const View& columns, int k) {
  const auto host = Kokkos::create_mirror_view_and_copy(HostSpace(), columns);
  return {&host(0, k), &host(0, k) + host.extent(0)};
}

TYPED_TEST(Coarsenings, FollowStretchedElements) {
  const std::int64_t square = this->multigrid_iterations(bilinear(60, 1));
  for (const double stretch : {1.5, 3.0, 10.0, 100.0, 0.01})
    EXPECT_LE(this->multigrid_iterations(bilinear(60, stretch)), 2 * square) << stretch;
}

TYPED_TEST(Coarsenings, DoNotMindHowTheUnknownsAreScaled) {
  for (const PlainCsr& A : {generated("poisson7:16"), bilinear(60, 30)}) {
    const std::int64_t plain = this->multigrid_iterations(A);
    for (const double decades : {0.1, 1.0}) {
      const auto scales = random_scales(A.rows, decades);
      EXPECT_LE(this->multigrid_iterations(rescaled(A, scales), {}, scales), 2 * plain) << decades;
    }
  }
}

TYPED_TEST(Coarsenings, AreClassicalForConvectionInAnyUnitsOfTheRows) {
  for (const double diffusivity : {1e-2, 1e-4}) {
    const PlainCsr A = recirculation(60, diffusivity);
    const std::int64_t plain = this->multigrid_iterations(A);
    EXPECT_LE(plain, 20);
    const auto scales = random_scales(A.rows, 3);
    EXPECT_NEAR(this->multigrid_iterations(changed(A, [&](int i, int, Number value) { return value * scales[i]; })),
                plain, 3);
    const MultigridReport report = Multigrid(this->exec, this->matrix(A)).report();
    EXPECT_EQ(report.coarsening, MultigridCoarsening::classical);
    EXPECT_LT(report.operator_complexity, 3.5);
  }
}

TYPED_TEST(Hierarchies, FindTheNearNullVectorOfAGradedMeshThatWasScaled) {
  const PlainCsr A = boundary_layer(70);
  const auto iterations = [&](const PlainCsr& matrix, const std::vector<double>& units) {
    const auto solver = this->chosen(matrix, R"({"relative_tolerance": 1e-12})");
    EXPECT_EQ(solver.report().multigrid.value().rebuilds, 0);
    return this->expect_finds_x(solver, matrix, 3000, units);
  };
  const std::int64_t plain = iterations(A, {});
  for (const auto& scales : {unit_scales(A), random_scales(A.rows, 1)}) {
    for (const double sign : {1, -1}) {
      const PlainCsr scaled = changed(rescaled(A, scales), [&](int, int, Number value) { return sign * value; });
      EXPECT_LE(iterations(scaled, scales), plain * 3 / 2);
    }
  }
}

TYPED_TEST(Hierarchies, FollowStiffIslandsAndRoughMaterialsAlsoUnderAUnitDiagonal) {
  const auto rough = random_scales(120 * 120, 2.5);
  const PlainCsr islands = transport(120, 0, [](int x, int y, int) { return x % 30 > 14 && y % 30 > 14 ? 1e5 : 1.0; });
  const PlainCsr grains = transport(120, 0, [&](int x, int y, int) { return rough[x + 120 * y]; });
  for (const auto& [A, most] : {std::pair(islands, 30), std::pair(grains, 80)}) {
    const Config strict = R"({"relative_tolerance": 1e-13})";
    const std::int64_t plain = this->expect_finds_x(this->chosen(A, strict), A);
    EXPECT_LE(plain, most);
    const PlainCsr scaled = rescaled(A, unit_scales(A));
    EXPECT_LE(this->expect_finds_x(this->chosen(scaled, strict), scaled, 3000, unit_scales(A)), 2 * plain);
  }
}

TYPED_TEST(Hierarchies, ThatFindANullVectorInAScaledMatrixDoNotBreakCg) {
  for (const double growth : {30.0, 300.0, 3000.0}) {
    const PlainCsr held = boundary_layer(100, growth);
    const Numbers sums = multiply(held, Numbers(held.rows, 1));
    const PlainCsr loose = changed(held, [&](int i, int j, Number value) { return i == j ? value - sums[i] : value; });
    const std::vector<double> scales = unit_scales(loose);
    const PlainCsr A = rescaled(loose, scales);
    Numbers exact(A.rows);
    for (int i = 0; i < A.rows; ++i) exact[i] = std::cos(0.05 * (i % 100)) / scales[i];
    const auto solver = this->chosen(A);
    const auto x = this->vector(Numbers(A.rows));
    EXPECT_LT(solver.solve(this->exec, this->vector(multiply(A, exact)), x).iterations, 100) << growth;
    EXPECT_TRUE(to_string(solver.report()).starts_with("cg with amg")) << to_string(solver.report());
    const Numbers error = plus(download(x), -1, exact);
    for (int i = 0; i < A.rows; i += 97) EXPECT_LT(std::abs(error[i] * scales[i] - error[0] * scales[0]), 1e-5);
  }
}

TYPED_TEST(Hierarchies, ServeGmresOnceLongWavesHaveBrokenCg) {
  // Three eigenvalues are negative.
  const PlainCsr A = bilinear(100, 1, -0.006);
  const auto solver = this->chosen(A, R"({"relative_tolerance": 1e-10})");
  EXPECT_LE(this->expect_finds_x(solver, A), 40);
  EXPECT_TRUE(to_string(solver.report()).starts_with("gmres with amg")) << to_string(solver.report());
}

TYPED_TEST(Hierarchies, ThatAreClassicalKeepTheWeakCouplingsThatMatter) {
  const auto islands = [](int x, int y, int) { return x % 20 > 8 && y % 20 > 8 ? 1e4 : 1.0; };
  const auto lines = [](int, int, int axis) { return axis == 1 ? 1e3 : 1.0; };
  const PlainCsr stretched = changed(bilinear(80, 30), [](int i, int, Number value) { return value * (1.0 + i % 3); });
  for (const PlainCsr& A :
       {transport(100, 0.05, islands), transport(100, 5, islands), transport(100, 5, lines), stretched}) {
    EXPECT_EQ(Multigrid(this->exec, this->matrix(A)).report().coarsening, MultigridCoarsening::classical);
    const auto solver = this->chosen(A, R"({"relative_tolerance": 1e-12})");
    EXPECT_LE(this->expect_finds_x(solver, A), 35);
    EXPECT_EQ(solver.report().preconditioner, "amg");
  }
}

TYPED_TEST(Hierarchies, AreByAggregationIfConvectionCarriesCoupledUnknowns) {
  const PlainCsr A = changed(truss(2, 40, 40).A, [](int i, int j, Number value) {
    return value + (j == i - 2 ? -0.05 : (j == i && i > 1 ? 0.05 : 0));
  });
  const MultigridReport report = Multigrid(this->exec, this->matrix(A)).report();
  EXPECT_EQ(report.coarsening, MultigridCoarsening::aggregation);
  EXPECT_EQ(report.unknowns_per_node, 2);
  EXPECT_LE(this->multigrid_iterations(A), 60);
}

TYPED_TEST(Hierarchies, AreAggressiveOnShortRowsOnlyIfTheirCouplingsAreEqual) {
  for (const double ratio : {1.0, 2.0}) {
    const auto A = this->matrix(transport(60, 0, [&](int, int, int axis) { return axis == 0 ? ratio : 1; }));
    const auto coarse_rows = [&](std::optional<bool> aggressive) {
      return Multigrid(this->exec, A, {.aggressive = aggressive}).report().levels.at(1).rows;
    };
    EXPECT_LT(coarse_rows(true), coarse_rows(false));
    EXPECT_EQ(coarse_rows({}), coarse_rows(ratio == 1));
  }
}

TYPED_TEST(Hierarchies, AreByAggregationIfOnlyBoundaryRowsAreUnsymmetric) {
  const PlainCsr A =
      changed(bilinear(40, 1), [](int i, int j, Number value) { return i < 400 ? Number(i == j) : value; });
  EXPECT_EQ(Multigrid(this->exec, this->matrix(A)).report().coarsening, MultigridCoarsening::aggregation);
  EXPECT_LE(this->multigrid_iterations(A), 15);
}

TYPED_TEST(Hierarchies, ThatAreClassicalRefreshToTheBitsOfNewOnesAndKeepTheContract) {
  const PlainCsr first = recirculation(40, 1e-3);
  const PlainCsr second = changed(first, [](int i, int, Number value) { return value * std::ldexp(1.0, i % 5); });
  const auto next = this->matrix(second);
  Multigrid M(this->exec, this->matrix(first));
  EXPECT_TRUE(record([&] { M.update_values(this->exec, next); }).allocations.empty());
  const Numbers b = this->random(1).wholes(first.rows);
  EXPECT_EQ(this->applied(M, b), this->applied(Multigrid(this->exec, next), b));
  const auto from = this->vector(b);
  const auto to = this->vector(b);
  EXPECT_EQ(contract_breaches(own_instance<typename TypeParam::execution_space>(),
                              [&](const auto& on) { M.apply(on, from, to); }),
            std::vector<std::string>());
}

TYPED_TEST(Hierarchies, ThatAreClassicalSolveDiffusionAndStayThinOnGraphs) {
  const Config classical = R"({"type": "gmres", "preconditioner": {"type": "amg", "coarsening": "classical"}})";
  for (const char* const name : {"poisson7:16", "poisson27:12", "circuit:20000", "rmat:13"}) {
    SCOPED_TRACE(name);
    const PlainCsr A = generated(name);
    const auto solver = this->chosen(A, classical);
    EXPECT_LE(this->expect_finds_x(solver, A), 30);
    EXPECT_LT(solver.report().multigrid.value().operator_complexity, 5);
  }
}

TYPED_TEST(Hierarchies, AreRebuiltOnceATimeStepHasGrown) {
  const PlainCsr last = bilinear(100, 1, 1e-4);
  const std::int64_t fresh = this->multigrid_iterations(last);
  // The first has no coarse levels, and the second none below those that its mass term rules.
  for (const double mass : {1e4, 0.3}) {
    const auto A = this->matrix(bilinear(100, 1, mass));
    Solver solver(this->exec, A);
    solver.update_values(this->exec, this->matrix(bilinear(100, 1, 1.1 * mass)));
    EXPECT_EQ(solver.report().multigrid.value().rebuilds, 0);
    solver.update_values(this->exec, this->matrix(last));
    EXPECT_EQ(solver.report().multigrid.value().rebuilds, 1);
    EXPECT_EQ(this->expect_finds_x(solver, last), fresh);

    Multigrid M(this->exec, A);
    const Cg cg(this->exec, M.matrix_operator(), M);
    Multigrid kept(this->exec, A, {.rebuild = false});
    Kokkos::deep_copy(A.values(), this->vector(last.values));
    EXPECT_EQ(this->expect_finds_x(cg, last), fresh);
    kept.update_values(this->exec, A);
    EXPECT_EQ(kept.report().rebuilds, 0);
  }
}

TYPED_TEST(Hierarchies, FindTheUnknownsOfANodeInThePattern) {
  const auto found = [&](const PlainCsr& A) { return unknowns_per_node(this->exec, this->matrix(A)); };
  EXPECT_EQ(found(truss(2, 30, 6).A), 2);
  EXPECT_EQ(found(truss(3, 12, 4).A), 3);
  auto random = this->random(1);
  for (const int size : {4, 5, 6}) EXPECT_EQ(found(random.blocked(100, size)), size);
  for (const char* const name : {"poisson7:12", "poisson27:12", "rmat:10"})
    EXPECT_EQ(found(generated(name)), 1) << name;
  // With a spring for each entry, the pattern has nodes but the matrix is one diffusion.
  const PlainCsr springs = truss(2, 30, 6).A;
  EXPECT_EQ(found(changed(springs,
                          [&](int i, int j, Number) {
                            return i == j ? 1.0 * (springs.offsets[i + 1] - springs.offsets[i] - 1) : -1.0;
                          })),
            1);
  EXPECT_EQ(found(tridiagonal(840, -1, 2, -1)), 1);
  EXPECT_EQ(Multigrid(this->exec, this->matrix(truss(3, 12, 4).A)).report().unknowns_per_node, 3);
}

TYPED_TEST(Hierarchies, MakeRigidMotionsThatStrainNoBar) {
  for (const int axes : {2, 3}) {
    const Truss loose = truss(axes, 4, 3, false);
    const auto motions = this->motions(loose, axes);
    const auto with_turns = this->motions(loose, axes, 3 * axes - 3);
    ASSERT_EQ(motions.extent_int(1), 3 * axes - 3);
    for (int k = 0; k < motions.extent_int(1); ++k) {
      const Numbers motion = column_in(motions, k);
      EXPECT_GT(norm_of(motion), 1);
      EXPECT_EQ(norm_of(multiply(loose.A, motion)), 0);
      // The last node has the same displacements, and has turned about the one axis.
      const Numbers longer = column_in(with_turns, k);
      for (int i = 0; i < 3 * axes - 3; ++i)
        EXPECT_EQ(longer.end()[i + 3 - 3 * axes], i < axes ? motion.end()[i - axes] : Number(i == k));
    }
    // That refuses vectors which depend on each other.
    Cg(this->exec, SpmvPlan(this->exec, this->matrix(loose.A))).set_null_space(this->exec, motions);

    const Truss beam = axes == 2 ? truss(2, 200, 8) : truss(3, 60, 4);
    const auto iterations = [&](const typename TestFixture::Inputs& inputs) {
      return this->expect_finds_x(this->chosen(beam.A, R"({"relative_tolerance": 1e-12})", inputs), beam.A);
    };
    EXPECT_LT(2 * iterations({this->motions(beam, axes)}), iterations({}));
  }
  EXPECT_TRUE(throws<ShapeError>([&] { return this->motions(truss(2, 2, 2), 4); }, {"4 columns", "2 or 3"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return this->motions(truss(3, 2, 2), 3, 4); }, {"3 or 6 unknowns, not 4"}));
}

}  // namespace
}  // namespace lacuna::test
