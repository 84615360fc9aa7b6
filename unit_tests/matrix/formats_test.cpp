#include "support/plain.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/spmv_plan.hpp>
#include <lacuna/validate.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
using Formats = MatrixTest<Matrix>;
TYPED_TEST_SUITE(Formats, DoubleMatrices, MatrixName);

TYPED_TEST(Formats, WrapViewsOfAnyLayoutWithoutACopy) {
  using Space = typename TestFixture::Space;
  const auto offsets = this->indices({0, 1, 2});
  const auto columns = this->indices({1, 0});
  const auto values = this->vector({5, 7});
  const Kokkos::View<const int*, Kokkos::LayoutRight, Space> constant = offsets;
  const Kokkos::View<int*, Kokkos::LayoutLeft, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>> raw(columns.data(), 2);
  const Kokkos::View<double*, Kokkos::LayoutStride, Space> strided = values;

  const TypeParam A(2, 3, constant, raw, strided);
  EXPECT_EQ(A.offsets().data(), offsets.data());
  EXPECT_EQ(A.columns().data(), columns.data());
  EXPECT_EQ(A.values().data(), values.data());
  EXPECT_EQ(A.bytes(), 3 * 4 + 2 * 12);
  const Coo<double, Space> B(2, 3, raw, columns, values);
  EXPECT_EQ(B.row_indices().data(), columns.data());
  EXPECT_EQ(B.values().data(), values.data());
  EXPECT_EQ(B.bytes(), 2 * 16);
}

TYPED_TEST(Formats, KeepManagedViewsAlive) {
  auto values = this->vector({5});
  const TypeParam A(1, 1, this->indices({0, 1}), this->indices({0}), values);
  values = {};
  EXPECT_EQ(A.values().use_count(), 1);
  EXPECT_EQ(download(A.values()), Numbers{5});
}

TYPED_TEST(Formats, RefuseExtentsThatDisagree) {
  using Space = typename TestFixture::Space;
  using List = Coo<double, Space>;
  const auto two = this->indices({0, 1});
  const auto one = this->indices({0});
  const auto value = this->vector({1});
  EXPECT_TRUE(throws<ShapeError>([&] { return TypeParam(2, 2, two, one, value); }, {"offsets has 2", "needs 3"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return TypeParam(1, 2, two, two, value); }, {"values has 1", "needs 2"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return TypeParam(1, 2, {}, one, value); }, {"offsets has 0"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return TypeParam(1, -2, two, one, value); }, {"1 x -2"}));
  EXPECT_TRUE(throws<OverflowError>([&] { return TypeParam(1, 1LL << 32, two, one, value); }, {"4294967296"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return List(2, 2, two, one, value); }, {"row_indices has 2", "needs 1"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return List(2, 2, two, two, value); }, {"values has 1"}));
}

TYPED_TEST(Formats, RefuseMoreEntriesThanTheOffsetsHold) {
  using Space = typename TestFixture::Space;
  // The refusal comes before anything is read, so the arrays need not be as long as they claim.
  const auto two = this->indices({0, 1});
  const auto value = this->vector({1});
  const Vector<int, Space> indices(two.data(), std::size_t{1} << 31U);
  const Vector<double, Space> values(value.data(), std::size_t{1} << 31U);
  EXPECT_TRUE(throws<OverflowError>([&] { return TypeParam(1, 1, two, indices, values); }, {"64-bit offsets"}));
  EXPECT_TRUE(
      throws<OverflowError>([&] { return to_csr(this->exec, Coo<double, Space>(1, 1, indices, indices, values)); },
                            {"2147483648", "64-bit offsets"}));
}

TYPED_TEST(Formats, RefuseAViewWithGaps) {
  using Space = typename TestFixture::Space;
  const auto values = this->vector({1, 2, 3, 4});
  const Kokkos::View<double*, Kokkos::LayoutStride, Space> gaps(values.data(), Kokkos::LayoutStride(2, 2));
  const Kokkos::View<double*, Kokkos::LayoutStride, Space> lone(values.data(), Kokkos::LayoutStride(1, 2));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] {
        return TypeParam(1, 2, this->indices({0, 2}), this->indices({0, 1}), gaps);
      },
      {"stride 2"}));
  EXPECT_EQ(TypeParam(1, 2, this->indices({0, 1}), this->indices({0}), lone).values().data(), values.data());
}

TYPED_TEST(Formats, CopiesShareNothing) {
  using Space = typename TestFixture::Space;
  const PlainCsr plain = this->random(1).any_matrix();
  const auto A = this->matrix(plain);
  const auto on_host = copy_to<HostSpace>(this->exec, A);
  const auto back = copy_to<Space>(this->exec, on_host);
  EXPECT_EQ(to_plain(back), plain);
  EXPECT_NE(on_host.values().data(), A.values().data());
  EXPECT_NE(back.columns().data(), on_host.columns().data());
  const auto list = copy_to<Space>(this->exec, copy_to<HostSpace>(this->exec, to_coo(this->exec, A)));
  EXPECT_EQ(to_plain(to_csr(this->exec, list)), plain);
}

TYPED_TEST(Formats, ValidateNamesTheFirstBadRow) {
  struct Case {
    std::vector<std::int64_t> offsets;
    std::vector<int> columns;
    std::int64_t row;
    std::string cause;
  };
  const Case cases[] = {
      {{0, 1, 4, 4}, {2, 0, 0, 0}, 1, "row 1 repeats column 0; lacuna::canonicalize sums repeats"},
      {{0, 0, 2, 4}, {2, 0, 1, 0}, 1, "row 1 has column 0 after column 2; lacuna::canonicalize sorts rows"},
      {{0, 1, 1, 2}, {0, 3}, 2, "row 2 has column 3, but the matrix has 3 columns"},
      {{0, 1, 1, 2}, {-1, 7}, 0, "row 0 has column -1, but the matrix has 3 columns"},
      {{1, 2, 3, 3}, {1, 2}, 0, "row 0 starts at offset 1 instead of 0; are the arrays one-based?"},
      {{0, 2, 1, 2}, {0, 1}, 1, "row 1 has decreasing offsets 2 and 1"},
      {{0, -9, 1, 2}, {0, 1}, 0, "row 0 has decreasing offsets 0 and -9"},
      {{0, 1, 900000, 2}, {0, 1}, 1, "row 1 ends at offset 900000, but there are 2 entries"},
      {{0, 1, 1, 1}, {0, 1}, 2, "row 2 ends at offset 1, but there are 2 entries"},
      {{0, 0, 1, 1}, {}, 1, "row 1 ends at offset 1, but there are 0 entries"},
  };
  for (const Case& bad : cases) {
    const auto A = this->matrix({3, 3, bad.offsets, bad.columns, Numbers(bad.columns.size(), 1)});
    try {
      validate(this->exec, A);
      ADD_FAILURE() << "accepted: " << bad.cause;
    } catch (const StructureError& error) {
      EXPECT_EQ(error.what(), "validate: " + bad.cause);
      EXPECT_EQ(error.row(), bad.row);
    }
    EXPECT_TRUE(throws<StructureError>([&] { return SpmvPlan(this->exec, A); }, {bad.cause}));
    EXPECT_TRUE(throws<StructureError>([&] { return to_coo(this->exec, A); }, {bad.cause}));
  }
  EXPECT_TRUE(throws<StructureError>([&] { validate(this->exec, this->matrix({0, 3, {0}, {1}, {1}})); }, {"no rows"}));
}

TYPED_TEST(Formats, ValidateFindsOneSwapAnywhere) {
  int swaps = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    auto random = this->random(seed);
    PlainCsr A = random.any_matrix();
    EXPECT_NO_THROW(validate(this->exec, this->matrix(A)));
    const int row = random.below(A.rows);
    const auto length = static_cast<int>(A.offsets[row + 1] - A.offsets[row]);
    if (length < 2) continue;
    const std::int64_t k = A.offsets[row] + random.below(length - 1);
    std::swap(A.columns[k], A.columns[k + 1]);
    ++swaps;
    EXPECT_TRUE(throws<StructureError>([&] { validate(this->exec, this->matrix(A)); },
                                       {"row " + std::to_string(row) + " has column"}));
  }
  EXPECT_GT(swaps, 10);
}

TYPED_TEST(Formats, ValidateNamesTheFirstBadCoordinate) {
  const auto list = [&](int row, int column) {
    return Coo<double, typename TestFixture::Space>(2, 3, this->indices({1, row, 9}), this->indices({2, column, 9}),
                                                    this->vector({1, 1, 1}));
  };
  for (const auto& position : {std::pair(2, 0), std::pair(-1, 0), std::pair(0, 3), std::pair(0, -1)}) {
    const auto A = list(position.first, position.second);
    const std::string cause = "entry 1 is at row " + std::to_string(position.first) + ", column " +
                              std::to_string(position.second) + ", outside the 2 x 3 matrix";
    EXPECT_TRUE(throws<StructureError>([&] { validate(this->exec, A); }, {cause}));
    EXPECT_TRUE(throws<StructureError>([&] { return to_csr(this->exec, A); }, {cause}));
  }
}

TEST(Memory, RunningOutIsAnErrorThatNamesTheBytes) {
  const char byte = 0;
  for (const std::size_t bytes : {std::size_t{1} << 60U, std::size_t{1} << 63U}) {
    const Vector<const char, HostSpace> endless(&byte, bytes);
    EXPECT_TRUE(
        throws<MemoryError>([&] { return copy_to<HostSpace>(HostExec(), endless); }, {std::to_string(bytes), "Host"}));
  }
}

}  // namespace
}  // namespace lacuna::test
