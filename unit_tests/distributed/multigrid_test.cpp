// The preconditioners that span ranks. Their reference is the same method on the whole matrix in one process.
#include "distributed/ranks.hpp"
#include "support/tools.hpp"

#include <lacuna/lacuna.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct SpreadMultigrid : RanksTest<Matrix> {
  using Spread = typename RanksTest<Matrix>::Spread;

  /// Judges the solve by its error, and returns the iterations.
  template <class AnySolver>
  std::int64_t iterations(const AnySolver& solver, const PlainCsr& whole, const Partition& rows,
                          double error = 1e-5) const {
    Numbers x = this->random(1).wholes(whole.rows);
    const Numbers exact = x;
    const auto part = this->vector(Numbers(rows.local_size()));
    const SolveResult result = solver.solve(this->exec, this->vector(part_of(multiply(whole, x), rows)), part);
    std::ranges::copy(download(part), x.begin() + rows.first());
    EXPECT_TRUE(result.converged()) << to_string(result);
    EXPECT_LT(error_in(x, exact), error);
    return result.iterations;
  }

  std::int64_t iterations(const PlainCsr& whole, Cut how, const Config& config) const {
    const Spread A = this->spread(whole, how);
    return iterations(lacuna::Solver(this->exec, A, config), whole, A.row_partition());
  }

  std::int64_t iterations_alone(const PlainCsr& whole, const Config& config) const {
    return iterations(lacuna::Solver(this->exec, this->matrix(whole), config), whole, Partition(whole.rows));
  }

  /// Whether a distributed operator gives this rank's part of what one of a single process gives.
  template <class Method>
  void expect_same_map(const Method& spread, const Method& alone, const Partition& rows) const {
    const Numbers b = this->random(2).wholes(rows.global_size());
    const auto whole_x = this->vector(b);
    const auto part = this->vector(part_of(b, rows));
    alone.apply(this->exec, this->vector(b), whole_x);
    spread.apply(this->exec, this->vector(part_of(b, rows)), part);
    Numbers x = download(whole_x);
    std::ranges::copy(download(part), x.begin() + rows.first());
    EXPECT_LT(error_in(x, download(whole_x)), 1e4 * this->epsilon);
  }
};
TYPED_TEST_SUITE(SpreadMultigrid, DoubleMatrices, MatrixName);

template <class Matrix>
using SpreadCycles = SpreadMultigrid<Matrix>;
TYPED_TEST_SUITE(SpreadCycles, AllMatrices, MatrixName);

// Two levels, so that no aggregate depends on a sum that ranks round differently.
TYPED_TEST(SpreadCycles, AreThoseOfOneProcessHoweverTheRowsAreSpread) {
  auto random = this->random(1);
  for (const char* const name : {"poisson7:11", "poisson7:5"}) {
    const PlainCsr first = rescaled(generated(name), random);
    const PlainCsr second = changed(first, [](int i, int j, Number value) { return (i == j ? 1.125 : 1.0) * value; });
    for (const Cut how : cuts) {
      const auto A = this->spread(first, how);
      Multigrid alone(this->exec, this->matrix(first));
      Multigrid spread(this->exec, A);
      this->expect_same_map(spread, alone, A.row_partition());
      EXPECT_EQ(spread.report().operator_complexity, alone.report().operator_complexity);
      EXPECT_EQ(spread.report().levels[0].prolongator_nnz, alone.report().levels[0].prolongator_nnz);

      const auto next = this->spread(second, how);
      alone.update_values(this->exec, this->matrix(second));
      EXPECT_EQ(record([&] { spread.update_values(this->exec, next); }).allocations, std::vector<std::string>());
      this->expect_same_map(spread, alone, A.row_partition());
      this->expect_same_map(Chebyshev(this->exec, A), Chebyshev(this->exec, this->matrix(first)), A.row_partition());
    }
  }
}

TYPED_TEST(SpreadMultigrid, TakesTheIterationsOfOneProcessAndGathersSmallLevels) {
  for (const char* const name : {"poisson7:28", "mesh:20"}) {
    const PlainCsr whole = generated(name);
    const Config config = R"({"preconditioner": {"aggressive": false, "coarse_rows": 40}})";
    const lacuna::Solver alone(this->exec, this->matrix(whole), config);
    const auto expected = this->iterations(alone, whole, Partition(whole.rows));
    for (const Cut how : cuts) {
      const auto A = this->spread(whole, how);
      const lacuna::Solver solver(this->exec, A, config);
      EXPECT_NEAR(this->iterations(solver, whole, A.row_partition()), expected, 1) << name;
      const MultigridReport report = solver.report().multigrid.value();
      EXPECT_NEAR(report.operator_complexity, alone.report().multigrid.value().operator_complexity, 0.02);
      EXPECT_EQ(report.levels.back().ranks, 1);
      EXPECT_EQ(report.levels.back().neighbors, 0);
      EXPECT_TRUE(report.exact_last_level);
      if (how != Cut::even) continue;
      EXPECT_EQ(report.levels[0].ranks, this->world.size());
      EXPECT_EQ(report.levels[1].ranks > 1, this->world.size() > 1 && report.levels[1].rows > 1000);
      EXPECT_EQ(report.levels[0].sent_bytes,
                this->world.max(distributed::SpmvPlan(this->exec, A).exchange_report().sent_bytes));
    }
  }
}

TYPED_TEST(SpreadMultigrid, TakesEverySmootherAndCycle) {
  const PlainCsr whole = generated("poisson27:12");
  for (const char* const smoother : {"jacobi", "gauss_seidel", "multicolor_gauss_seidel", "ic0", "ilu0"}) {
    const Config config = Config("cg")
                              .set("preconditioner.smoother", smoother)
                              .set("preconditioner.cycle", "w")
                              .set("preconditioner.coarse_rows", 10);
    EXPECT_LE(this->iterations(whole, Cut::uneven, config), this->iterations_alone(whole, config) + 4) << smoother;
  }
  const Config unsolved = Config("cg").set("preconditioner.max_levels", 2).set("preconditioner.coarse_rows", 0);
  EXPECT_NEAR(this->iterations(whole, Cut::first_empty, unsolved), this->iterations_alone(whole, unsolved), 1);
}

TYPED_TEST(SpreadMultigrid, RepresentsNearNullVectorsOnAggregatesThatCrossRanks) {
  using Vectors = Dense<double, typename TestFixture::Space>;
  const PlainCsr whole = generated("fem3:7");
  const auto vectors_on = [&](const Partition& rows) {
    Numbers columns;
    for (int k = 0; k < 4; ++k) {
      for (auto row = rows.first(); row < rows.first() + rows.local_size(); ++row)
        columns.emplace_back(k < 3 ? row % 3 == k : row % 5);
    }
    return this->vector(columns);
  };
  const MultigridOptions options{.unknowns_per_node = 3};
  const auto all = vectors_on(Partition(whole.rows));
  for (const Cut how : cuts) {
    const Partition rows(this->world, 3 * cut(this->world, whole.rows / 3, how).local_size());
    const auto A = this->spread(whole, rows, rows);
    const auto own = vectors_on(rows);
    const Multigrid spread(this->exec, A, Vectors(own.data(), rows.local_size(), 4), options);
    EXPECT_EQ(spread.report().levels.size(), 2);
    this->expect_same_map(
        spread, Multigrid(this->exec, this->matrix(whole), Vectors(all.data(), whole.rows, 4), options), rows);
    this->expect_same_map(Multigrid(this->exec, A, options), Multigrid(this->exec, this->matrix(whole), options), rows);
    if (this->world.size() == 1) continue;
    const Vectors unequal(own.data(), rows.local_size(), this->is_last() ? 3 : 4);
    EXPECT_TRUE(throws<ArgumentError>([&] { return Multigrid(this->exec, A, unequal, options); },
                                      {"must agree", "3 near-null"}));
  }
}

TYPED_TEST(SpreadMultigrid, SolvesASingularSystem) {
  const PlainCsr whole = from_rows(neumann_rows(40, 40));
  const Numbers exact = without_mean(this->random(1).wholes(whole.rows));
  const auto A = this->spread(whole);
  const auto part = this->vector(Numbers(A.local_rows()));
  const SolveResult result =
      lacuna::Solver(this->exec, A)
          .solve(this->exec, this->vector(part_of(multiply(whole, exact), A.row_partition())), part);
  EXPECT_TRUE(result.converged());
  EXPECT_LT(result.iterations, 25);
  const Numbers x = download(distributed::gather(this->exec, A.row_partition(), part));
  EXPECT_LT(this->world.rank() == 0 ? error_in(without_mean(x), exact) : 0, 1e-6);
}

TYPED_TEST(SpreadMultigrid, FollowsValuesThatChangeOnOneRankOrInGhostsAlone) {
  const PlainCsr first = generated("poisson7:10");
  const Partition rows = cut(this->world, first.rows, Cut::even);
  const PlainCsr on_last =
      changed(first, [](int i, int j, Number value) { return i == j && i > 900 ? 50.0 * value : value; });
  const PlainCsr in_ghosts =
      changed(first, [&](int i, int j, Number value) { return rows.owner(i) != rows.owner(j) ? 0.1 * value : value; });
  for (const PlainCsr& second : {on_last, in_ghosts}) {
    auto A = this->spread(first, rows, rows);
    Multigrid M(this->exec, A);
    Multigrid told(this->exec, this->matrix(first));
    const Cg cg(this->exec, M.matrix_operator(), M);
    A.update_values(this->exec, this->vector(rows_of(second, rows).values));
    this->iterations(cg, second, rows);
    told.update_values(this->exec, this->matrix(second));
    this->expect_same_map(M, told, rows);
  }
}

TYPED_TEST(SpreadMultigrid, RefusesNewValuesOnAllRanksAndKeepsTheOld) {
  const PlainCsr whole = generated("poisson7:10");
  const auto A = this->spread(whole, Cut::even);
  Multigrid M(this->exec, A);
  const auto zero = changed(whole, [](int i, int j, Number value) { return i == 999 && j == i ? 0 : 2.0 * value; });
  PlainCsr moved = changed(whole, [](int, int, Number value) { return 2.0 * value; });
  moved.columns[moved.offsets[999]] = 0;
  EXPECT_TRUE(throws<PivotError>([&] { M.update_values(this->exec, this->spread(zero, Cut::even)); },
                                 {"row 999", this->last_rank()}));
  EXPECT_TRUE(throws<StructureError>([&] { M.update_values(this->exec, this->spread(moved, Cut::even)); },
                                     {"build a new plan", this->last_rank()}));
  const auto x = this->vector(Numbers(A.local_rows() + (this->is_last() ? 1 : 0)));
  EXPECT_TRUE(
      throws<ShapeError>([&] { M.apply(this->exec, this->vector(Numbers(A.local_rows())), x); }, {this->last_rank()}));
  this->expect_same_map(M, Multigrid(this->exec, this->matrix(whole)), A.row_partition());
}

TYPED_TEST(SpreadMultigrid, LeavesTheProlongatorOfARandomGraphUnsmoothed) {
  auto random = this->random(2);
  constexpr int nodes = 30000;
  std::vector<PlainRow> rows(nodes);
  for (int pick = 0; pick < 4 * nodes; ++pick) {
    const int other = (pick / 4 + 1 + random.below(nodes - 1)) % nodes;
    rows[pick / 4][other] = rows[other][pick / 4] = -1;
  }
  for (int node = 0; node < nodes; ++node) rows[node][node] = 0.01 + static_cast<double>(rows[node].size());
  const PlainCsr whole = by_rows(nodes, nodes, [&](int row) { return rows[row]; });
  const MultigridLevel level = Multigrid(this->exec, this->spread(whole)).report().levels[0];
  EXPECT_FALSE(level.smoothed_prolongator);
  EXPECT_EQ(level.prolongator_nnz, nodes);
}

TYPED_TEST(SpreadMultigrid, AnAllocationThatFailsOnOneRankFailsTheSetUpOnAll) {
  const PlainCsr whole = generated("fem3:5");
  const Partition rows(this->world, 3 * cut(this->world, whole.rows / 3, Cut::even).local_size());
  const auto A = this->spread(whole, rows, rows);
  const auto ones = this->vector(Numbers(rows.local_size(), 1));
  const Dense<double, typename TestFixture::Space> modes(ones.data(), rows.local_size(), 1);
  static int left;
  // The pool would empty itself and try again.
  set_pool_limit(0);
  for (const char* const preconditioner :
       {R"({"type": "multigrid", "unknowns_per_node": 3, "coarse_rows": 30})", "ilu0"}) {
    const Config config = Config("cg").set("preconditioner", preconditioner);
    int failures = 0;
    for (bool failed = true; failed; failures += failed ? 1 : 0) {
      left = this->world.rank() == failures % this->world.size() ? 5 * failures : -1;
      Kokkos::Tools::Experimental::set_allocate_data_callback(
          [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t) {
            if (std::string_view(label).starts_with("lacuna::") && left-- == 0) throw std::bad_alloc();
          });
      failed = bool(throws<MemoryError>(
          [&] { return lacuna::Solver(this->exec, A, config, {.near_null_space = modes}); }, {"memory"}));
      Kokkos::Tools::Experimental::set_callbacks({});
      EXPECT_EQ(this->world.sum(std::int64_t{failed}), failed ? this->world.size() : 0) << failures;
    }
    EXPECT_GT(failures, 3);
    this->iterations(lacuna::Solver(this->exec, A, config), whole, rows);
  }
  set_pool_limit(usual_pool_limit);
}

TYPED_TEST(SpreadMultigrid, AnOverlapBringsAFactorizationTowardsThatOfOneProcess) {
  // Its ILU(0) is exact, and so is that of a rank whose overlap reaches both ends.
  const PlainCsr line = tridiagonal(8, -1, 2.5, -1.25);
  const auto with_overlap = [](const char* method, const char* type, int layers) {
    return Config(method).set("preconditioner", type).set("preconditioner.overlap", layers);
  };
  EXPECT_EQ(this->iterations(line, Cut::even, with_overlap("gmres", "ilu0", 8)), 1);
  const PlainCsr whole = generated("poisson7:12");
  for (const Cut how : cuts) {
    const auto blocks = this->iterations(whole, how, with_overlap("gmres", "ilu0", 0));
    const auto alone = this->iterations_alone(whole, with_overlap("gmres", "ilu0", 0));
    EXPECT_LE(this->iterations(whole, how, with_overlap("gmres", "ilu0", 1)), (blocks + alone + 1) / 2);
    EXPECT_LE(this->iterations(whole, how, with_overlap("cg", "ic0", 1)),
              this->iterations(whole, how, with_overlap("cg", "ic0", 0)) + 1);
  }

  auto random = this->random(3);
  const PlainCsr next = rescaled(whole, random);
  const auto A = this->spread(next);
  lacuna::Solver solver(this->exec, this->spread(whole), with_overlap("gmres", "ilu0", 2));
  solver.update_values(this->exec, A);
  EXPECT_EQ(this->iterations(solver, next, A.row_partition()), this->iterations(next, Cut::uneven, solver.config()));
  const auto broken =
      this->spread(changed(whole, [](int i, int j, Number value) { return i == 1000 && j == i ? NAN : value; }));
  EXPECT_TRUE(throws<PivotError>([&] { solver.update_values(this->exec, broken); }, {"row 1000"}));
}

TYPED_TEST(SpreadMultigrid, AnOverlapLeavesADenseRowWhereItIs) {
  static constexpr int size = 20000;
  const PlainCsr whole = by_rows(size, size, [](int row) {
    PlainRow entries = {{size - 1, 1e-4}};
    for (int column = row == size - 1 ? 0 : std::max(row - 1, 0); column < std::min(row + 2, size); ++column)
      entries[column] = row == size - 1 ? 1e-4 : -1;
    entries[row] = 4;
    return entries;
  });
  const auto A = this->spread(whole, Cut::even);
  static std::uint64_t largest;
  largest = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        if (std::string_view(label) == "lacuna::subdomain::work") largest = std::max(largest, bytes);
      });
  const lacuna::Solver solver(this->exec, A, R"({"type": "gmres", "preconditioner": {"type": "ilu0", "overlap": 2}})");
  Kokkos::Tools::Experimental::set_callbacks({});
  EXPECT_EQ(largest > 0, this->world.size() > 1);
  EXPECT_LE(largest, (A.local_rows() + 100) * sizeof(double));
  EXPECT_LT(this->iterations(solver, whole, A.row_partition()), 10);
}

TYPED_TEST(SpreadMultigrid, ChoosesAgainForAMatrixOnAnotherDuplicateOfTheCommunicator) {
  const PlainCsr first = tridiagonal(40, -1, 4, -2);
  const PlainCsr second = changed(first, [](int i, int j, Number value) { return i == 39 && j == i ? 0 : value; });
  const auto apart = [&](const PlainCsr& whole) {
    const Partition rows = cut(distributed::Communicator(MPI_COMM_WORLD), whole.rows, Cut::even);
    return this->spread(whole, rows, rows);
  };
  const auto A = apart(first);
  lacuna::Solver solver(this->exec, A);
  solver.update_values(this->exec, apart(second));
  EXPECT_NE(solver.report().preconditioner, "amg");
  solver.update_values(this->exec, apart(first));
  EXPECT_EQ(solver.report().preconditioner, "amg");
  this->iterations(solver, first, A.row_partition());

  if (this->world.size() == 1) return;
  EXPECT_TRUE(
      throws<ArgumentError>([&] { return lacuna::Solver(this->exec, A, {}, {.fixed_values = this->is_last()}); },
                            {"must agree", "fixed values"}));
}

TYPED_TEST(SpreadMultigrid, ABadPivotOnACoarseLevelIsInNoRowOfTheMatrix) {
  // The shift leaves the finest level's IC(0) intact, but the smooth vectors of the next have negative energy.
  const auto A =
      this->spread(changed(generated("poisson7:12"), [](int i, int j, Number value) { return i == j ? 5.2 : value; }));
  try {
    const Multigrid M(this->exec, A, {.smoother = "ic0", .coarse_rows = 2});
    ADD_FAILURE() << to_string(M.report());
  } catch (const PivotError& error) {
    EXPECT_EQ(error.row(), -1) << error.what();
    EXPECT_NE(std::string_view(error.what()).find("multigrid's level"), std::string::npos) << error.what();
  }
}

TYPED_TEST(SpreadMultigrid, CgCanMakeOneReductionAnIteration) {
  const PlainCsr whole = generated("poisson7:12");
  const auto A = this->spread(whole);
  const auto b = this->vector(Numbers(A.local_rows(), 1));
  Multigrid M(this->exec, A);
  Cg cg(this->exec, M.matrix_operator(), M, {.single_reduction = true});
  EXPECT_EQ(this->iterations(cg, whole, A.row_partition()),
            this->iterations(Cg(this->exec, M.matrix_operator(), M), whole, A.row_partition()));
  const auto reductions_in = [&](int iterations) {
    cg.set_options({.relative_tolerance = 0, .max_iterations = iterations, .single_reduction = true});
    const auto x = this->vector(Numbers(A.local_rows()));
    const int before = reductions;
    EXPECT_EQ(record([&] { cg.solve(this->exec, b, x); }).allocations, std::vector<std::string>());
    return reductions - before;
  };
  EXPECT_EQ(reductions_in(7) - reductions_in(3), this->world.size() == 1 ? 0 : 4);
}

}  // namespace
}  // namespace lacuna::test
