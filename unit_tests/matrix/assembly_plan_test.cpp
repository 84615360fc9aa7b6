#include "support/plain.hpp"
#include "support/tools.hpp"

#include <lacuna/assembly_plan.hpp>
#include <lacuna/convert.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct Reassembly : MatrixTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;
  using Plan = AssemblyPlan<Scalar, Space, int, typename Matrix::offset_type>;

  Coo<Scalar, Space> list(const std::vector<int>& rows, const std::vector<int>& columns, const Numbers& values) const {
    return {40, 30, this->indices(rows), this->indices(columns), this->vector(values)};
  }
};
TYPED_TEST_SUITE(Reassembly, AllMatrices, MatrixName);

TYPED_TEST(Reassembly, NewValuesGiveTheBitsOfAFreshAssemblyInOneKernel) {
  auto random = this->random(2);
  std::vector<int> many_rows(5000);
  std::vector<int> many_columns(5000);
  for (int& row : many_rows) row = random.below(40);
  for (int& column : many_columns) column = random.below(30);
  // With repeats, without them, and sorted already.
  for (const auto& [rows, columns] :
       {std::pair(many_rows, many_columns), {{3, 1, 1}, {0, 2, 1}}, {{1, 1, 3}, {1, 2, 0}}}) {
    typename TestFixture::Plan plan(this->exec, this->list(rows, columns, random.fractions(rows.size())));
    const TypeParam handle = plan.matrix();
    const auto fresh = this->list(rows, columns, random.fractions(rows.size()));
    const Events events = record([&] { plan.update_values(this->exec, fresh.values()); });
    EXPECT_EQ(events.kernels.size(), 1U);
    EXPECT_TRUE(events.allocations.empty() && events.fences.empty());
    EXPECT_EQ(to_plain(handle), to_plain(to_csr<typename TestFixture::Offset>(this->exec, fresh)));
  }
}

TYPED_TEST(Reassembly, OtherPositionsOrCountsAreRefused) {
  typename TestFixture::Plan plan(this->exec, this->list({1, 0, 1}, {2, 0, 2}, {1, 2, 4}));
  plan.update_values(this->exec, this->list({1, 0, 1}, {2, 0, 2}, {10, 20, 40}));
  const auto update = [&](const auto& given) { return [&, given] { plan.update_values(this->exec, given); }; };
  EXPECT_TRUE(throws<StructureError>(update(this->list({0, 1, 1}, {0, 2, 2}, {9, 9, 9})), {"another pattern"}));
  EXPECT_TRUE(throws<ShapeError>(update(this->vector({9, 9})), {"values has 2", "needs 3"}));
  EXPECT_EQ(download(plan.matrix().values()), (Numbers{20, 50}));

  typename TestFixture::Plan permuting(this->exec, this->list({1, 0}, {0, 0}, {1, 2}));
  EXPECT_TRUE(
      throws<ShapeError>([&] { permuting.update_values(this->exec, permuting.matrix().values()); }, {"overlap"}));
}

}  // namespace
}  // namespace lacuna::test
