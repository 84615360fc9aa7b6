// Levels and colours, with and without waiting, against sequential loops.
#include "graph/stages.hpp"

#include "solve/systems.hpp"

#include <set>

namespace lacuna::test {
namespace {

using detail::ForwardProgress;
using detail::Part;

template <class Matrix>
using Stages = SweepTest<Matrix>;
TYPED_TEST_SUITE(Stages, DoubleMatrices, MatrixName);

std::vector<int> levels_by_a_loop(const PlainCsr& A, Part part) {
  std::vector<int> levels(A.rows);
  for (int place = 0; place < A.rows; ++place) {
    const int row = part == Part::lower ? place : A.rows - 1 - place;
    for (const auto& [column, value] : row_of(A, row)) {
      if (part == Part::lower ? column < row : column > row) levels[row] = std::max(levels[row], levels[column] + 1);
    }
  }
  return levels;
}

std::vector<int> colors_by_a_loop(const PlainCsr& A) {
  std::vector<std::set<int>> taken(A.rows);
  std::vector<int> colors(A.rows);
  for (int row = 0; row < A.rows; ++row) {
    for (const auto& [column, value] : row_of(A, row)) {
      if (column < row) taken[row].insert(colors[column]);
    }
    while (taken[row].contains(colors[row])) ++colors[row];
    for (const auto& [column, value] : row_of(A, row)) taken[column].insert(colors[row]);
  }
  return colors;
}

TYPED_TEST(Stages, AreThoseOfASequentialSweepWhetherOrNotTheKernelWaits) {
  using Space = typename TestFixture::Space;
  // No dependence, one chain, wide levels, hubs, and more colours than one attempt looks at.
  std::vector<PlainCsr> cases = {no_entries(1, 1), no_entries(3000, 3000), tridiagonal(2000, 1, 4, 1),
                                 to_plain(generate<double>(HostExec(), parse_generator("stencil27:22"))),
                                 to_plain(generate<double>(HostExec(), parse_generator("rmat:12")))};
  Random random = this->random(1);
  cases.push_back(random_square(random, std::vector<int>(200, 190), 200));
  for (int length = 1; length < 100; length *= 3)
    cases.push_back(random_square(random, std::vector<int>(40000 / (length + 4), length), 3000));

  for (const PlainCsr& plain : cases) {
    const auto A = this->matrix(plain);
    const auto split = detail::SplitPattern<Space, int, int>::of(this->exec, detail::pattern_of(A));
    const detail::RowParts<int, int> parts{detail::pattern_of(A), split.splits.data()};
    for (const ForwardProgress progress : {ForwardProgress::in_order, ForwardProgress::promised}) {
      SCOPED_TRACE(testing::Message() << plain.rows << " rows, waiting: " << (progress == ForwardProgress::promised));
      for (const Part part : {Part::lower, Part::upper}) {
        const auto levels = detail::find_levels(this->exec, parts, part, split.profile(part), progress);
        const auto expected = levels_by_a_loop(plain, part);
        EXPECT_EQ(download<int>(levels.of_row), expected);
        EXPECT_EQ(levels.count, std::ranges::max(expected) + 1);
      }
      EXPECT_EQ(download<int>(detail::find_colors(this->exec, parts, split.lower, progress).of_row),
                colors_by_a_loop(plain));
    }
  }
}

}  // namespace
}  // namespace lacuna::test
