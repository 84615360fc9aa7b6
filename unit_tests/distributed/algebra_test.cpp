#include "distributed/ranks.hpp"
#include "support/tools.hpp"

#include <lacuna/dirichlet.hpp>
#include <lacuna/extract.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct SpreadAlgebra : RanksTest<Matrix> {
  using Spread = typename RanksTest<Matrix>::Spread;

  void expect_whole(const Spread& C, const PlainCsr& expected) const {
    EXPECT_EQ(C.global_rows(), expected.rows);
    EXPECT_EQ(C.global_nnz(), std::ssize(expected.columns));
    EXPECT_TRUE(same(this->own_rows(C), rows_of(expected, C.row_partition())));
  }

  /// With no allocation on the device.
  template <class Update>
  void expect_update(const Update& update, const Spread& C, const PlainCsr& expected) const {
    EXPECT_EQ(record(update).allocations, std::vector<std::string>());
    expect_whole(C, expected);
  }

  static auto global(const std::vector<std::int64_t>& list) {
    return upload<std::int64_t, typename Matrix::memory_space>(list);
  }
};
TYPED_TEST_SUITE(SpreadAlgebra, AllMatrices, MatrixName);

template <class Matrix>
using SpreadParts = SpreadAlgebra<Matrix>;
TYPED_TEST_SUITE(SpreadParts, DoubleMatrices, MatrixName);

PlainCsr sum_of(Number alpha, const PlainCsr& A, Number beta, const PlainCsr& B) {
  return by_rows(A.rows, A.cols, [&](int row) {
    PlainRow sums;
    for (const auto& [column, value] : row_of(A, row)) sums[column] += alpha * value;
    for (const auto& [column, value] : row_of(B, row)) sums[column] += beta * value;
    return sums;
  });
}

PlainCsr galerkin_of(const PlainCsr& A, const PlainCsr& P) {
  return times(operated(P, Operation::conjugate_transpose), times(A, P));
}

TYPED_TEST(SpreadAlgebra, GivesTheWholeResultAndRepeatsItForNewValues) {
  const auto& exec = this->exec;
  for (unsigned seed = 0; seed < cuts.size(); ++seed) {
    auto random = this->random(seed);
    const Partition fine = cut(this->world, 90, cuts[seed]);
    const Partition coarse = cut(this->world, 35, cuts[(seed + 1) % cuts.size()]);
    PlainCsr A = uneven(random, 90, 90, 12);
    PlainCsr P = uneven(random, 90, 35, 5);
    PlainCsr Q = uneven(random, 90, 35, 30);
    auto a = this->spread(A, fine, fine);
    auto p = this->spread(P, fine, coarse);
    auto q = this->spread(Q, fine, coarse);
    distributed::TransposePlan transposed(exec, p, Operation::conjugate_transpose);
    distributed::AddPlan sum(exec, 2, p, -3, q);
    distributed::SpgemmPlan product(exec, a, p);
    distributed::GalerkinPlan triple(exec, a, p);
    this->expect_whole(distributed::transpose(exec, q), operated(Q, Operation::transpose));
    this->expect_whole(transposed.matrix(), operated(P, Operation::conjugate_transpose));
    this->expect_whole(sum.matrix(), sum_of(2, P, -3, Q));
    this->expect_whole(product.matrix(), times(A, P));
    this->expect_whole(triple.matrix(), galerkin_of(A, P));
    EXPECT_EQ(triple.matrix().row_partition(), coarse);

    for (PlainCsr* const each : {&A, &P, &Q}) each->values = random.wholes(each->values.size());
    a.update_values(exec, this->vector(rows_of(A, fine).values));
    p = this->spread(P, fine, coarse);
    q = this->spread(Q, fine, coarse);
    this->expect_update([&] { transposed.update_values(exec, p); }, transposed.matrix(),
                        operated(P, Operation::conjugate_transpose));
    this->expect_update([&] { sum.update_values(exec, -1, p, 4, q); }, sum.matrix(), sum_of(-1, P, 4, Q));
    this->expect_update([&] { product.update_values(exec, a, p); }, product.matrix(), times(A, P));
    this->expect_update([&] { triple.update_values(exec, a, p); }, triple.matrix(), galerkin_of(A, P));
  }
}

TYPED_TEST(SpreadParts, RefuseOperandsThatDoNotFitOnAllRanks) {
  const auto& exec = this->exec;
  const PlainCsr whole = generated("poisson7:4");
  const auto A = this->spread(whole, Cut::even);
  const auto small = this->spread(generated("poisson7:3"), Cut::even);
  EXPECT_TRUE(
      throws<ShapeError>([&] { return distributed::spgemm(exec, A, small); }, {"64 columns of A", "27 rows of B"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return distributed::add(exec, 1, A, 1, small); }, {"AddPlan"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return distributed::galerkin(exec, A, small); }, {"rows of P"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return distributed::transpose(exec, A, Operation::none); }, {"none"}));

  // Only the last row differs, and on several ranks only in a ghost.
  PlainCsr moved = whole;
  moved.columns[moved.offsets[63]] = 0;
  distributed::SpgemmPlan plan(exec, A, A);
  EXPECT_TRUE(throws<StructureError>([&] { plan.update_values(exec, A, this->spread(moved, Cut::even)); },
                                     {"another pattern", this->last_rank()}));
  this->expect_whole(plan.matrix(), times(whole, whole));
  if (this->world.size() == 1) return;
  EXPECT_TRUE(
      throws<ShapeError>([&] { return distributed::spgemm(exec, A, this->spread(whole)); }, {"same partition"}));
}

TYPED_TEST(SpreadParts, TakeOperandsWithDifferentDuplicatesOfACommunicator) {
  const PlainCsr whole = generated("poisson7:4");
  const Partition other = cut(Communicator(MPI_COMM_WORLD), whole.rows, Cut::even);
  const auto A = this->spread(whole, Cut::even);
  this->expect_whole(distributed::galerkin(this->exec, A, this->spread(whole, other, other)),
                     galerkin_of(whole, whole));
}

TYPED_TEST(SpreadAlgebra, MultipliesSeveralVectorsWithOneMessageToANeighbor) {
  using Scalar = typename TestFixture::Scalar;
  using Space = typename TestFixture::Space;
  auto random = this->random(3);
  const PlainCsr whole = uneven(random, 70, 50, 20);
  for (const Cut how : cuts) {
    const auto A = this->spread(whole, how);
    for (const Operation operation : {Operation::none, Operation::conjugate_transpose}) {
      const distributed::SpmvPlan plan(
          this->exec, A, {.operation = operation},
          {.transfer = how == Cut::even ? distributed::Transfer::staged : distributed::Transfer::automatic});
      const PlainCsr plain = operated(whole, operation);
      const Partition& of_y = operation == Operation::none ? A.row_partition() : A.column_partition();
      const Partition& of_x = operation == Operation::none ? A.column_partition() : A.row_partition();
      for (const int count : {3, 1, 8}) {
        // x is stored by columns, and y by rows.
        Numbers x;
        Numbers y(of_y.local_size() * count);
        Numbers expected = y;
        for (int k = 0; k < count; ++k) {
          const Numbers one_x = random.wholes(plain.cols);
          const Numbers one_y = random.wholes(plain.rows);
          const Numbers result = multiply(2, plain, one_x, -1, one_y);
          std::ranges::copy(part_of(one_x, of_x), std::back_inserter(x));
          for (std::int64_t i = 0; i < of_y.local_size(); ++i) {
            y[i * count + k] = one_y[of_y.first() + i];
            expected[i * count + k] = result[of_y.first() + i];
          }
        }
        const auto input = this->vector(x);
        const auto output = this->vector(y);
        int sent = 0;
        on_message = [&](std::string_view event) { sent += event == "send" ? 1 : 0; };
        plan.apply(this->exec, 2, Dense<Scalar, Space>(input.data(), of_x.local_size(), count), -1,
                   Kokkos::View<Scalar**, Kokkos::LayoutRight, Space>(output.data(), of_y.local_size(), count));
        on_message = {};
        EXPECT_EQ(download(output), expected);
        EXPECT_LE(sent, plan.exchange_report().neighbors);
      }
    }
  }
  if (this->world.size() == 1) return;
  const distributed::SpmvPlan plan(this->exec, this->spread(whole));
  const int count = this->is_last() ? 2 : 3;
  const Dense<Scalar, Space> x("x", plan.cols(), count);
  const Dense<Scalar, Space> y("y", plan.rows(), count);
  EXPECT_TRUE(throws<ArgumentError>([&] { plan.apply(this->exec, x, y); }, {"3 vectors", "2 vectors"}));
}

TYPED_TEST(SpreadAlgebra, AssemblesAnyRanksEntriesWithTheBitsOfOneProcess) {
  using Plan = distributed::AssemblyPlan<typename TestFixture::Scalar, typename TestFixture::Space, int,
                                         typename TestFixture::Offset>;
  const auto& exec = this->exec;
  for (unsigned seed = 0; seed < cuts.size(); ++seed) {
    auto random = this->random(seed);
    std::vector<int> rows(3000);
    std::vector<int> columns(3000);
    for (int& row : rows) row = random.below(43) - 3;
    for (int& column : columns) column = random.below(23) - 3;
    const Partition lists = cut(this->world, 3000, cuts[(seed + 1) % cuts.size()]);
    const auto own = [&](const std::vector<int>& all) {
      return this->global({all.begin() + lists.first(), all.begin() + lists.first() + lists.local_size()});
    };
    const auto summed = [&](const Numbers& values) {
      std::vector<std::map<int, typename TestFixture::Scalar>> sums(40);
      for (std::size_t k = 0; k < values.size(); ++k) {
        if (rows[k] >= 0 && columns[k] >= 0)
          sums[rows[k]][columns[k]] += converted<typename TestFixture::Scalar>(values[k]);
      }
      return by_rows(40, 20, [&](int row) {
        PlainRow entries;
        for (const auto& [column, sum] : sums[row]) entries[column] = converted<Number>(sum);
        return entries;
      });
    };
    const Numbers first = random.fractions(3000);
    const Numbers second = random.fractions(3000);
    Plan plan(exec, cut(this->world, 40, cuts[seed]), cut(this->world, 20, Cut::even), own(rows), own(columns),
              this->vector(part_of(first, lists)));
    this->expect_whole(plan.matrix(), summed(first));
    const auto next = this->vector(part_of(second, lists));
    this->expect_update([&] { plan.update_values(exec, next); }, plan.matrix(), summed(second));

    const auto longer = this->vector(Numbers(lists.local_size() + (this->is_last() ? 1 : 0)));
    EXPECT_TRUE(throws<ShapeError>([&] { plan.update_values(exec, longer); }, {"values has", this->last_rank()}));
    this->expect_whole(plan.matrix(), summed(second));
  }
  const Partition four = cut(this->world, 4, Cut::even);
  const auto index = this->global({this->is_last() ? 4 : 0});
  EXPECT_TRUE(
      throws<StructureError>([&] { return Plan(exec, four, four, this->global({0}), index, this->vector({1})); },
                             {"column 4", this->last_rank()}));
}

// The calls for one process are held to plain loops in their own tests.
TYPED_TEST(SpreadParts, AreThoseOfTheWholeMatrix) {
  const auto& exec = this->exec;
  auto random = this->random(4);
  const PlainCsr whole = family("stencil27:5", random);
  const Numbers x = random.wholes(whole.rows);
  const Numbers b = random.wholes(whole.rows);
  for (const Cut how : cuts) {
    const auto A = this->spread(whole, how);
    const Partition& rows = A.row_partition();
    const auto alone = this->matrix(whole);
    EXPECT_EQ(download(distributed::diagonal(exec, A)), part_of(download(diagonal(exec, alone)), rows));

    // Each rank takes some of its own, backwards.
    const auto taken = [&](int rank, int step) {
      std::vector<std::int64_t> list;
      for (auto k = rows.local_size(rank) - 1; k >= 0; k -= step) list.push_back(rows.first(rank) + k);
      return list;
    };
    const auto all_taken = [&](int step) {
      std::vector<int> all;
      for (int rank = 0; rank < this->world.size(); ++rank)
        std::ranges::copy(taken(rank, step), std::back_inserter(all));
      return this->indices(all);
    };
    const int rank = this->world.rank();
    this->expect_whole(distributed::submatrix(exec, A, this->global(taken(rank, 2)), this->global(taken(rank, 3))),
                       to_plain(submatrix(exec, alone, all_taken(2), all_taken(3))));

    const auto whole_b = this->vector(b);
    const auto own_b = this->vector(part_of(b, rows));
    impose_dirichlet(exec, alone, this->indices({0, 7, 60, 61, 124}), this->vector(x), whole_b);
    const auto fixed = this->is_last() ? this->global({61, 0, -1, 124, 7, 60}) : this->global({124, 7});
    distributed::impose_dirichlet(exec, A, fixed, this->vector(part_of(x, rows)), own_b);
    this->expect_whole(A, to_plain(alone));
    EXPECT_EQ(download(own_b), part_of(download(whole_b), rows));

    const auto beyond = this->global({this->is_last() ? 125 : 3});
    EXPECT_TRUE(throws<StructureError>(
        [&] { distributed::impose_dirichlet(exec, A, beyond, this->vector(part_of(x, rows)), own_b); },
        {"row 125", this->last_rank()}));
    this->expect_whole(A, to_plain(alone));
  }
}

}  // namespace
}  // namespace lacuna::test
