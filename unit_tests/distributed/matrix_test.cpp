#include "distributed/ranks.hpp"
#include "matrix/generate/families.hpp"
#include "support/tools.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
using SpreadMatrices = RanksTest<Matrix>;
TYPED_TEST_SUITE(SpreadMatrices, AllMatrices, MatrixName);

template <class Matrix>
using SpreadDoubles = RanksTest<Matrix>;
TYPED_TEST_SUITE(SpreadDoubles, DoubleMatrices, MatrixName);

TYPED_TEST(SpreadMatrices, HoldTheRowsThatTheyWereGivenAndTakeNewValues) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    auto random = this->random(seed);
    PlainCsr whole = random.any_matrix();
    auto A = this->spread(whole, cut(this->world, whole.rows, cuts[seed % 4]),
                          cut(this->world, whole.cols, cuts[(seed + seed / 4) % 4]));
    EXPECT_EQ(A.global_nnz(), std::ssize(whole.values));
    EXPECT_TRUE(this->own_rows(A) == rows_of(whole, A.row_partition())) << seed;

    whole.values = random.wholes(whole.values.size());
    A.update_values(this->exec, this->vector(rows_of(whole, A.row_partition()).values));
    const auto gathered = distributed::gather(this->exec, A);
    EXPECT_TRUE(this->world.rank() == 0 ? to_plain(gathered) == whole : gathered.rows() == 0) << seed;
  }
}

TYPED_TEST(SpreadMatrices, AreGeneratedAsOnOneProcess) {
  using Scalar = typename TestFixture::Scalar;
  using Offset = typename TestFixture::Offset;
  int turn = 0;
  for (const char* const name : {"stencil7:5", "stencil27:6:unsymmetric", "fem3:3", "mesh:7", "rmat:8:4", "chains:300",
                                 "circuit:2500:unsymmetric", "poisson7:1", "poisson27:4", "mesh:3:2x3x2"}) {
    const Generator generator = parse_generator(name);
    const PlainCsr whole = to_plain(generate<Scalar, int, Offset>(this->exec, generator));
    const auto rows = cut(this->world, whole.rows, cuts[turn++ % 3]);
    const auto A = distributed::generate<Scalar, int, Offset>(this->exec, rows, generator);
    EXPECT_TRUE(this->own_rows(A) == rows_of(whole, rows)) << name;
  }
}

TYPED_TEST(SpreadDoubles, ASquareOneFindsItsPartitionAndARankMayGiveNothing) {
  using Space = typename TestFixture::Space;
  const PlainCsr whole = generated("poisson7:3");
  const auto rows = cut(this->world, whole.rows, Cut::first_empty);
  PlainCsr own = rows_of(whole, rows);
  if (own.rows == 0) own.offsets.clear();
  const typename TestFixture::Spread A(this->exec, MPI_COMM_WORLD, upload<int, Space>(own.offsets),
                                       upload<std::int64_t, Space>(own.columns), this->vector(own.values));
  EXPECT_TRUE(A.row_partition() == rows && A.column_partition() == rows);
  EXPECT_EQ(this->own_rows(A), rows_of(whole, rows));
}

TYPED_TEST(SpreadDoubles, AFaultOfOneRankIsRefusedOnAllWithItsGlobalRow) {
  const PlainCsr whole = generated("poisson7:4");
  const auto rows = cut(this->world, whole.rows, Cut::even);
  const auto with = [&](const auto& spoil) {
    return [&, spoil] {
      PlainCsr own = rows_of(whole, rows);
      if (this->is_last()) spoil(own);
      return this->from_own_rows(own, rows, rows);
    };
  };
  const std::string rank = this->last_rank();
  EXPECT_TRUE(throws<StructureError>(with([](auto& A) { A.columns.back() = 64; }), {"row 63", "64, outside", rank}));
  EXPECT_TRUE(throws<StructureError>(with([](auto& A) { A.columns.back() = -5; }), {"row 63", "-5, outside"}));
  EXPECT_TRUE(throws<StructureError>(with([](auto& A) { A.columns.back() = 62; }), {"row 63", "62 after 62"}));
  EXPECT_TRUE(throws<StructureError>(with([](auto& A) { A.offsets[A.rows - 1] = 1 << 30; }), {"row 63", "decrease"}));
  EXPECT_TRUE(throws<StructureError>(with([](auto& A) { A.offsets[0] = 1; }), {"run from 1", rank}));
  EXPECT_TRUE(throws<ShapeError>(with([](auto& A) { A.values.pop_back(); }), {"values has", rank}));
  EXPECT_TRUE(throws<ShapeError>(with([](auto& A) { A.offsets.pop_back(); }), {"offsets has", rank}));

  auto A = this->spread(whole, rows, rows);
  const auto values = this->vector(Numbers(rows_of(whole, rows).values.size() + (this->is_last() ? 1 : 0)));
  EXPECT_TRUE(throws<ShapeError>([&] { A.update_values(this->exec, values); }, {"values has", rank}));
  EXPECT_EQ(this->own_rows(A), rows_of(whole, rows));
  EXPECT_TRUE(throws<ShapeError>(
      [&] {
        return distributed::generate<double>(this->exec, rows, {MatrixFamily::mesh, 5});
      },
      {"64 rows", "125"}));
}

/// nvcc wants a family's visitor to be callable on the device too.
struct AppendColumn {
  std::int64_t*& end;

  KOKKOS_FUNCTION void operator()(std::int64_t column) const { *end++ = column; }
};

TEST(SpreadGrids, HaveRowsBeyond32Bits) {
  EXPECT_EQ(distributed::generated_size({MatrixFamily::fem3, 100000}), 3000000000000000);
  EXPECT_TRUE(throws<OverflowError>([] { return distributed::generated_size({MatrixFamily::rmat, 31}); }, {"32-bit"}));
  EXPECT_TRUE(throws<OverflowError>(
      [] {
        return distributed::generated_size({MatrixFamily::mesh, 1 << 20});
      },
      {"64-bit"}));
  constexpr std::int64_t side = 100000;
  constexpr std::int64_t row = (7 * side + side - 1) * side;
  std::vector<std::int64_t> columns(27);
  std::int64_t* end = columns.data();
  detail::StencilRows{{side, {1, 1, 1}}, 1, true}(row, AppendColumn{end});
  columns.resize(end - columns.data());
  EXPECT_EQ(columns, (std::vector{row - side * side, row - side, row, row + 1, row + side * side}));
}

TYPED_TEST(SpreadDoubles, WithACubeEachTheHaloIsItsFaces) {
  const int ranks = this->world.size();
  const auto A = distributed::generate<double>(this->exec, this->world, {.size = 6, .cubes = {ranks, 1, 1}});
  EXPECT_EQ(A.local_rows(), 216);
  EXPECT_EQ(A.ghost_block().cols(), (this->world.rank() > 0 ? 36 : 0) + (this->is_last() ? 0 : 36));
}

TYPED_TEST(SpreadDoubles, TakeNoMoreMemoryOnMoreRanks) {
  // Each rank has the same number of rows and entries, in a band that reaches into its neighbours.
  const auto peak_on = [&](const Communicator& comm) {
    constexpr int count = 20000;
    const Partition rows(comm, count);
    PlainCsr own{count, static_cast<int>(rows.global_size())};
    for (int row = 0; row < count; ++row) {
      for (const int step : {-100, -1, 0, 1, 100}) {
        own.columns.push_back(static_cast<int>((rows.first() + row + step + own.cols) % own.cols));
        own.values.emplace_back(step == 0 ? 5 : -1);
      }
      std::sort(own.columns.end() - 5, own.columns.end());
      own.offsets.push_back(std::ssize(own.columns));
    }
    const auto build = [&] {
      return Cg(this->exec, distributed::SpmvPlan(this->exec, this->from_own_rows(own, rows, rows)));
    };
    build();
    return static_cast<double>(record(build).peak_bytes);
  };
  EXPECT_LT(peak_on(this->world), 1.02 * peak_on(MPI_COMM_SELF));
}

}  // namespace
}  // namespace lacuna::test
