// Multigrid on graphs with no geometry, where a smoothed prolongator would fill the next level in.
#include "kernels/spgemm/plain_algebra.hpp"
#include "support/tools.hpp"

#include <lacuna/lacuna.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct FillIn : MatrixTest<Matrix> {
  /// A shifted Laplacian, in which each node picks `picks` others at random.
  Matrix random_graph(int nodes, int picks) const {
    auto random = this->random(2);
    std::vector<PlainRow> rows(nodes);
    for (int node = 0; node < nodes; ++node) {
      for (int pick = 0; pick < picks; ++pick) {
        const int other = (node + 1 + random.below(nodes - 1)) % nodes;
        rows[node][other] = rows[other][node] = -1;
      }
    }
    for (int node = 0; node < nodes; ++node) rows[node][node] = 0.01 + static_cast<double>(rows[node].size());
    return this->matrix(by_rows(nodes, nodes, [&](int row) { return rows[row]; }));
  }
};
TYPED_TEST_SUITE(FillIn, DoubleMatrices, MatrixName);

TYPED_TEST(FillIn, TheSmoothedProductOfARandomGraphIsNeverFormed) {
  const auto A = this->random_graph(or_briefly(100000, 50000), 4);
  const Events events = record([&] {
    const Multigrid multigrid(this->exec, A);
    EXPECT_FALSE(multigrid.report().levels[0].smoothed_prolongator);
  });
  EXPECT_LT(events.peak_bytes, 7 * A.bytes());
  EXPECT_LT(events.largest_allocation, A.bytes());
}

TYPED_TEST(FillIn, MeshesKeepTheirSmoothedProlongators) {
  for (const char* const name : {"poisson7:40", "poisson27:36", "mesh:36"}) {
    const Multigrid multigrid(this->exec, generate<double>(this->exec, parse_generator(name)), {.aggressive = false});
    const auto& levels = multigrid.report().levels;
    ASSERT_GT(levels.size(), 1) << name;
    for (std::size_t level = 0; level + 1 < levels.size(); ++level) {
      EXPECT_TRUE(levels[level].smoothed_prolongator) << name << ", level " << level;
    }
  }
}

}  // namespace
}  // namespace lacuna::test
