// The reverse Cuthill-McKee order, against a search with a queue.
#include "solve/systems.hpp"

#include <lacuna/ordering.hpp>
#include <lacuna/permute.hpp>
#include <lacuna/statistics.hpp>

#include <set>

namespace lacuna::test {
namespace {

template <class Matrix>
using CuthillMcKee = MatrixTest<Matrix>;
TYPED_TEST_SUITE(CuthillMcKee, DoubleMatrices, MatrixName);

/// The textbook's order, from the roots that `found` has.
std::vector<int> searched_from(const PlainCsr& A, std::vector<int> found) {
  std::vector<std::set<int>> neighbors(A.rows);
  for (int row = 0; row < A.rows; ++row) {
    for (const auto& [column, value] : row_of(A, row)) {
      neighbors[row].insert(column);
      neighbors[column].insert(row);
    }
  }
  std::ranges::reverse(found);
  std::vector<int> order;
  std::vector<bool> seen(A.rows);
  for (std::size_t head = 0; head < found.size(); ++head) {
    if (head == order.size()) seen.at(order.emplace_back(found[head])) = true;
    const auto before = std::ssize(order);
    for (const int other : neighbors[order[head]]) {
      if (!seen[other]) seen[order.emplace_back(other)] = true;
    }
    std::stable_sort(order.begin() + before, order.end(),
                     [&](int a, int b) { return neighbors[a].size() < neighbors[b].size(); });
  }
  std::ranges::reverse(order);
  return order;
}

TYPED_TEST(CuthillMcKee, IsTheOrderOfASearchWithAQueue) {
  std::vector<PlainCsr> cases = {no_entries(0, 0), no_entries(5, 5), generated("rmat:12"), generated("poisson27:20")};
  for (unsigned seed = 0; seed < 20; ++seed) {
    auto random = this->random(seed);
    cases.push_back(random.matrix(std::vector<int>(3 + 40 * seed, static_cast<int>(seed % 3) + 1),
                                  3 + 40 * static_cast<int>(seed)));
  }
  for (const PlainCsr& A : cases) {
    const auto order = download<int>(reverse_cuthill_mckee(this->exec, this->matrix(A)));
    EXPECT_EQ(std::ssize(std::set(order.begin(), order.end())), A.rows);
    EXPECT_EQ(order, searched_from(A, order));
  }
  EXPECT_TRUE(throws<ShapeError>([&] { return reverse_cuthill_mckee(this->exec, this->matrix(no_entries(2, 3))); },
                                 {"square"}));
}

TYPED_TEST(CuthillMcKee, RestoresTheBandOfAShuffledGrid) {
  for (const auto& [width, band] : {std::pair(1, 1), std::pair(20, 21)}) {
    const auto grid = this->matrix(from_rows(neumann_rows(width, 300)));
    std::vector<int> shuffle(grid.rows());
    std::iota(shuffle.begin(), shuffle.end(), 0);
    this->random(1).shuffle(shuffle);
    const auto A = permute(this->exec, grid, this->indices(shuffle), this->indices(shuffle));
    const auto order = reverse_cuthill_mckee(this->exec, A);
    EXPECT_LE(statistics(this->exec, permute(this->exec, A, order, order)).lower_bandwidth, band);
  }
}

}  // namespace
}  // namespace lacuna::test
