#include "graph/rules.hpp"

#include <algorithm>

namespace lacuna::detail {

WavefrontShape shape_wavefront(const TriangleProfile& profile, std::int64_t runs, int lanes_in_step, int threads) {
  if (lanes_in_step == 1) return {0, 1};
  // The length of the row that holds the average entry.
  const std::uint64_t length = profile.squared_lengths / std::max<std::int64_t>(profile.entries, 1);
  int shift = 0;
  while ((1 << shift) < lanes_in_step && static_cast<std::uint64_t>(wavefront_batch) << shift <= length) ++shift;
  return {shift, static_cast<int>(std::min<std::int64_t>((runs << shift) / wavefront_lanes + 1,
                                                         std::max(1, threads / wavefront_lanes)))};
}

}  // namespace lacuna::detail
