// Sorting within rows, at the lengths where its method changes, against std::sort.
#include "matrix/assemble/sort_rows.hpp"

#include "support/plain.hpp"
#include "support/types.hpp"

#include <numeric>
#include <random>

namespace lacuna::test {
namespace {

template <class Matrix>
struct SortedRows : testing::Test {};
TYPED_TEST_SUITE(SortedRows, DoubleMatrices, MatrixName);

TYPED_TEST(SortedRows, AscendByColumnAndThenBySource) {
  using Space = typename TypeParam::memory_space;
  std::mt19937 engine(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run sorts the same rows.
  for (const int longest : {8, 9, 70, 2048, 2049, 5000}) {
    std::vector<int> offsets = {0};
    for (int length = 0; length <= longest; length += length < 70 ? 1 : 187) offsets.push_back(offsets.back() + length);
    offsets.push_back(offsets.back() + longest);
    std::vector<int> columns(offsets.back());
    std::vector<int> sources(offsets.back());
    std::ranges::generate(columns, [&] { return static_cast<int>(engine() % longest); });
    std::iota(sources.begin(), sources.end(), 0);
    std::ranges::shuffle(sources, engine);
    const auto zipped = [](const auto& first, const auto& second) {
      std::vector<std::pair<int, int>> pairs(first.size());
      for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = {first[k], second[k]};
      return pairs;
    };
    auto expected = zipped(columns, sources);
    const int rows = static_cast<int>(offsets.size()) - 1;
    for (int row = 0; row < rows; ++row)
      std::sort(expected.begin() + offsets[row], expected.begin() + offsets[row + 1]);

    const auto starts = upload<int, Space>(offsets);
    const auto keys = upload<int, Space>(columns);
    const auto ties = upload<int, Space>(sources);
    detail::sort_rows(ExecutionSpaceOf<Space>(), rows, offsets.back(), starts.data(), keys.data(), ties.data());
    const auto on_host = [](const auto& view) {
      return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
    };
    EXPECT_EQ(zipped(on_host(keys), on_host(ties)), expected) << longest;
  }
}

}  // namespace
}  // namespace lacuna::test
