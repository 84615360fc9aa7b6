#include "support/plain.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/validate.hpp>

#include <map>

namespace lacuna::test {
namespace {

struct Entry {
  int row;
  int column;
  Number value;
};

/// Sums in list order, rounding each step as `Scalar` does.
template <class Scalar>
PlainCsr assemble(int rows, int cols, const std::vector<Entry>& entries) {
  std::map<std::pair<int, int>, Scalar> sums;
  for (const Entry& entry : entries) sums[{entry.row, entry.column}] += converted<Scalar>(entry.value);
  PlainCsr A{rows, cols, std::vector<std::int64_t>(rows + 1)};
  for (const auto& [position, sum] : sums) {
    A.columns.push_back(position.second);
    A.values.push_back(converted<Number>(sum));
    ++A.offsets[position.first + 1];
  }
  for (int i = 0; i < rows; ++i) A.offsets[i + 1] += A.offsets[i];
  return A;
}

/// The entries of A in any order, some of them several times.
std::vector<Entry> scatter(const PlainCsr& A, Random& random, bool repeats) {
  std::vector<Entry> entries;
  for (int i = 0; i < A.rows; ++i) {
    for (std::int64_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      const int copies = repeats && random.below(8) == 0 ? 2 + random.below(5) : 1;
      for (const Number value : random.fractions(copies)) entries.push_back({i, A.columns[k], value});
    }
  }
  random.shuffle(entries);
  return entries;
}

template <class Matrix>
struct Convert : MatrixTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;

  Coo<Scalar, typename Matrix::memory_space> list(int rows, int cols, const std::vector<Entry>& entries) const {
    std::vector<int> row_indices;
    std::vector<int> columns;
    Numbers values;
    for (const Entry& entry : entries) {
      row_indices.push_back(entry.row);
      columns.push_back(entry.column);
      values.push_back(entry.value);
    }
    return {rows, cols, this->indices(row_indices), this->indices(columns), this->vector(values)};
  }

  template <class List>
  PlainCsr compress(const List& A) const {
    return to_plain(to_csr<typename Matrix::offset_type>(this->exec, A));
  }

  void expect_assembly(int rows, int cols, const std::vector<Entry>& entries) const {
    EXPECT_EQ(compress(list(rows, cols, entries)), assemble<Scalar>(rows, cols, entries));
  }
};
TYPED_TEST_SUITE(Convert, AllMatrices, MatrixName);

TYPED_TEST(Convert, EmptyShapesSurviveEveryConversion) {
  for (const auto& [rows, cols] : {std::pair(0, 0), std::pair(0, 3), std::pair(3, 0), std::pair(3, 3)}) {
    const PlainCsr empty{rows, cols, std::vector<std::int64_t>(rows + 1)};
    const TypeParam A(rows, cols, {}, {}, {});
    EXPECT_EQ(to_plain(A), empty);
    EXPECT_EQ(this->compress(to_coo(this->exec, A)), empty);
    EXPECT_EQ(to_plain(canonicalize(this->exec, A)), empty);
    EXPECT_EQ(this->compress(canonicalize(this->exec, this->list(rows, cols, {}))), empty);
  }
  EXPECT_EQ(to_plain(canonicalize(this->exec, TypeParam())), PlainCsr{});
  EXPECT_EQ(this->compress(to_coo(this->exec, TypeParam())), PlainCsr{});
}

TYPED_TEST(Convert, StoredZerosSurvive) {
  const PlainCsr expected{2, 2, {0, 1, 2}, {1, 0}, {0, 0}};
  EXPECT_EQ(this->compress(this->list(2, 2, {{1, 0, 4}, {0, 1, 0}, {1, 0, -4}})), expected);
  EXPECT_EQ(this->compress(to_coo(this->exec, this->matrix(expected))), expected);
}

TYPED_TEST(Convert, RepeatsAreSummedInListOrder) {
  // 1 vanishes when added to 2^60 and survives when added after 2^60 has cancelled.
  const auto A =
      this->list(1, 2, {{0, 1, 0x1p60}, {0, 0, 1}, {0, 1, -0x1p60}, {0, 0, 0x1p60}, {0, 1, 1}, {0, 0, -0x1p60}});
  EXPECT_EQ(this->compress(A).values, (Numbers{0, 1}));
}

TYPED_TEST(Convert, AnyOrderGivesTheSequentialBits) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    auto random = this->random(seed);
    const PlainCsr A = random.any_matrix();
    this->expect_assembly(A.rows, A.cols, scatter(A, random, seed % 2 == 0));
  }
}

TYPED_TEST(Convert, RowsAroundEveryMergeWidthAreSorted) {
  auto random = this->random(1);
  std::vector<int> lengths;
  for (int width = 16; width <= 4096; width *= 2) lengths.insert(lengths.end(), {width - 1, width, 0, width + 1});
  const PlainCsr A = random.matrix(lengths, 5000);
  this->expect_assembly(A.rows, A.cols, scatter(A, random, false));
}

TYPED_TEST(Convert, OnePositionRepeatedManyTimes) {
  std::vector<Entry> entries;
  for (const Number value : this->random(2).fractions(20000)) entries.push_back({3, 1, value});
  this->expect_assembly(9, 2, entries);
}

TYPED_TEST(Convert, SortedListsRoundTripAndStayUntouched) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    const PlainCsr plain = this->random(seed).any_matrix();
    const auto list = to_coo(this->exec, this->matrix(plain));
    const auto A = to_csr<typename TestFixture::Offset>(this->exec, list);
    EXPECT_EQ(to_plain(A), plain);
    EXPECT_EQ(download<int>(list.columns()), plain.columns);
    if (A.nnz() > 0) {
      EXPECT_NE(A.values().data(), list.values().data());
    }
  }
}

TYPED_TEST(Convert, CanonicalizeMendsOrderAndRepeatsOnly) {
  const PlainCsr broken{3, 3, {0, 3, 3, 5}, {0, 0, 0, 2, 0}, {1, 2, 4, 8, 16}};
  const auto A = this->matrix(broken);
  EXPECT_EQ(to_plain(canonicalize(this->exec, A)), (PlainCsr{3, 3, {0, 1, 1, 3}, {0, 0, 2}, {7, 16, 8}}));
  EXPECT_EQ(to_plain(A), broken);

  const auto outside = this->matrix({2, 3, {0, 2, 3}, {2, 0, 3}, {1, 1, 1}});
  EXPECT_TRUE(throws<StructureError>([&] { return canonicalize(this->exec, outside); }, {"row 1 has column 3"}));

  const auto list = canonicalize(this->exec, this->list(2, 2, {{1, 1, 1}, {0, 1, 2}, {1, 0, 4}, {0, 1, 8}}));
  EXPECT_EQ(download<int>(list.row_indices()), (std::vector{0, 1, 1}));
  EXPECT_EQ(download<int>(list.columns()), (std::vector{1, 0, 1}));
  EXPECT_EQ(download(list.values()), (Numbers{10, 4, 1}));
}

TYPED_TEST(Convert, CanonicalizeGivesTheSequentialBits) {
  for (unsigned seed = 20; seed < 24; ++seed) {
    auto random = this->random(seed);
    const PlainCsr pattern = random.any_matrix();
    auto entries = scatter(pattern, random, true);
    std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.row < b.row; });
    PlainCsr unsorted{pattern.rows, pattern.cols, std::vector<std::int64_t>(pattern.rows + 1)};
    for (const Entry& entry : entries) {
      unsorted.columns.push_back(entry.column);
      unsorted.values.push_back(entry.value);
      ++unsorted.offsets[entry.row + 1];
    }
    for (int i = 0; i < pattern.rows; ++i) unsorted.offsets[i + 1] += unsorted.offsets[i];
    EXPECT_EQ(to_plain(canonicalize(this->exec, this->matrix(unsorted))),
              assemble<typename TestFixture::Scalar>(pattern.rows, pattern.cols, entries));
  }
}

}  // namespace
}  // namespace lacuna::test
