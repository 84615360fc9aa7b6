#include "device/scan.hpp"

#include "solve/systems.hpp"

#include <lacuna/copy.hpp>

#include <numeric>

namespace lacuna::test {
namespace {

template <class Matrix>
using Scan = SolveTest<Matrix>;
TYPED_TEST_SUITE(Scan, DoubleMatrices, MatrixName);

TYPED_TEST(Scan, AgreesWithTheStandardLibraryAroundEachSizeOfAShare) {
  Random random = this->random(1);
  for (const int around : {1, 2048, 8192, 10240, 528 * 2048, 3'000'000}) {
    for (int count = around - 1; count <= around + 1; ++count) {
      const Vector<int, HostSpace> counts("counts", count + 1);
      std::generate_n(counts.data(), count + 1, [&] { return random.below(3) * random.below(4000); });
      std::vector<std::int64_t> expected(count + 1);
      std::exclusive_scan(counts.data(), counts.data() + count + 1, expected.begin(), std::int64_t{0});
      const auto offsets = copy_to<typename TestFixture::Space>(this->exec, counts);
      // The largest total passes 32 bits.
      EXPECT_EQ(detail::counts_to_offsets(this->exec, offsets.data(), count), expected.back());
      const auto found = copy_to<HostSpace>(this->exec, offsets);
      EXPECT_TRUE(std::equal(expected.begin(), expected.end(), found.data(), [](std::int64_t exact, int stored) {
        return static_cast<int>(exact) == stored;
      })) << count;
    }
  }
}

}  // namespace
}  // namespace lacuna::test
