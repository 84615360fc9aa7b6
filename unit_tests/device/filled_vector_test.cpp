#include "support/plain.hpp"

#include <lacuna/filled_vector.hpp>

namespace lacuna::test {
namespace {

static_assert(!detail::is_vector_scalar<long double>);
static_assert(detail::is_vector_scalar<float> == (is_compiled<float> || is_compiled<float, int, std::int64_t>));

template <class Matrix>
using FilledVector = MatrixTest<Matrix>;
TYPED_TEST_SUITE(FilledVector, AllMatrices, MatrixName);

TYPED_TEST(FilledVector, HoldsTheValueOrNamesTheBadSize) {
  const typename TypeParam::scalar_type value(-2.5);
  EXPECT_EQ(download(filled_vector(this->exec, 1000, value)), Numbers(1000, -2.5));
  EXPECT_EQ(filled_vector(this->exec, 0, value).size(), 0U);
  EXPECT_TRUE(throws<ArgumentError>([&] { return filled_vector(this->exec, -3, value); }, {"size is -3"}));
  EXPECT_TRUE(throws<MemoryError>([&] { return filled_vector(this->exec, INT64_MAX, value); }, {"filled_vector"}));
}

}  // namespace
}  // namespace lacuna::test
