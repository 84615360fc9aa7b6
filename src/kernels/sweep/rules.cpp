#include "kernels/sweep/rules.hpp"

#include "base/message.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <cmath>

namespace lacuna::detail {
namespace {

SweepChoice sorted_by_level() { return {SweepVariant::polled, "rows sorted by level wait least"}; }

/// The slices of the widest strip at each level, summed over the levels, if each strip were even.
double busiest_slices(std::span<const StripProfile> strips) {
  std::vector<std::int32_t> bounds;
  for (const StripProfile& strip : strips) bounds.insert(bounds.end(), {strip.first_level, strip.last_level + 1});
  std::ranges::sort(bounds);
  double total = 0;
  for (std::size_t i = 1; i < bounds.size(); ++i) {
    double widest = 0;
    for (const StripProfile& strip : strips) {
      if (strip.first_level >= bounds[i] || strip.last_level < bounds[i - 1]) continue;
      widest = std::max(widest, static_cast<double>(strip.lanes) / static_cast<double>(Warp::lanes * strip.levels()));
    }
    total += widest * (bounds[i] - bounds[i - 1]);
  }
  return total;
}

}  // namespace

SweepChoice choose_sweep(const char* call, SweepVariant asked, const SweepDevice& device,
                         std::span<const TriangleProfile> triangles) {
  if (asked != SweepVariant::automatic) {
    if (asked == SweepVariant::pipelined && device.progress == ForwardProgress::in_order) {
      throw ArgumentError(message(call,
                                  ": the variant pipelined needs the warps of a team to run side by side, which this "
                                  "backend does not promise"));
    }
    return {asked, "it was asked for"};
  }
  if (device.progress != ForwardProgress::promised)
    return {SweepVariant::by_level, "this backend does not promise that a wait ends"};
  if (!device.gpu) return {SweepVariant::row_blocks, "consecutive rows suit a CPU's caches"};

  // On trsv/chains, where 1 entry in 150 is near, tiles take 0.64 of the time of `polled`; on the grids most are.
  const bool local = std::ranges::all_of(triangles, [](const TriangleProfile& triangle) {
    return triangle.longest <= longest_tiled_row && triangle.near_entries * 32 <= triangle.entries;
  });
  if (local) return {SweepVariant::tiled, "rows are short, and need only their neighbours or rows long finished"};
  // The pieces of a longer row meet in memory.
  if (std::ranges::any_of(triangles, [](const TriangleProfile& each) { return each.longest > slice_entries; })) {
    return sorted_by_level();
  }
  return {SweepVariant::pipelined, "levels are many, and narrow within a strip of rows"};
}

int count_strips(std::int64_t rows, const TriangleProfile& triangle, std::int64_t levels, const SweepDevice& device) {
  const double slices = static_cast<double>(std::max(rows, triangle.entries / (slice_depth / 2))) / Warp::lanes;
  // Each strip adds a step through memory, and makes all of them narrower, down to a few rows a level.
  const double wanted =
      std::min(std::sqrt(slices / 3), 4 * slices / static_cast<double>(std::max<std::int64_t>(levels, 1)));
  return static_cast<int>(std::clamp<double>(wanted, 1, device.multiprocessors));
}

SweepChoice weigh_strips(const SweepChoice& choice, std::span<const std::vector<StripProfile>> triangles,
                         std::size_t scalar_bytes) {
  if (choice.variant != SweepVariant::pipelined) return choice;
  double levels = 0;
  double slices = 0;
  for (const auto& strips : triangles) {
    if (strips.empty()) continue;
    levels += std::ranges::max(strips, {}, &StripProfile::last_level).last_level + 1.0;
    slices += busiest_slices(strips);
  }
  // A team must hold this many levels at a time to hide their loads. With 5.9, on stencil7:200, it takes 0.87 of the
  // time of `polled`; with 4.4, on stencil27:200, it takes 1.13.
  constexpr double least_levels_held = 5;
  return strip_team(scalar_bytes, true).warps * levels > least_levels_held * slices ? choice : sorted_by_level();
}

int tile_teams(std::int64_t rows, std::int64_t levels, const SweepDevice& device) {
  // A tile may hold only one row of a level.
  const std::int64_t wanted = std::min(2 + 2 * rows / std::max<std::int64_t>(levels, 1), rows / tile_rows + 1);
  return static_cast<int>(std::min<std::int64_t>(wanted, std::max(1, device.threads / (device.gpu ? tile_rows : 1))));
}

std::vector<BlockSize> wide_blocks(std::int64_t work, std::int64_t levels, int threads) {
  std::vector<BlockSize> sizes;
  const auto first =
      static_cast<int>(std::min<std::int64_t>(work / std::max<std::int64_t>(levels, 1) / threads, 16384));
  // Each try is a pass over the matrix.
  for (int least = first; least >= 4 * large_blocks.least; least /= 4) sizes.push_back({least, 8 * least});
  return sizes;
}

int block_threads(std::int64_t sequential_work, std::int64_t work, std::int64_t path, int threads) {
  // A gain of less than a fifth goes to the marking and polling that one thread does without.
  if (5 * sequential_work < 6 * std::max(path, work / threads)) return 1;
  return static_cast<int>(std::min<std::int64_t>(threads, 2 * work / path));
}

int polled_teams(std::span<const std::int32_t> level_starts, const SweepDevice& device) {
  double squares = 0;
  for (std::size_t level = 1; level < level_starts.size(); ++level) {
    const double slices = level_starts[level] - level_starts[level - 1];
    squares += slices * slices;
  }
  // The teams that the level of the average slice would occupy.
  const double width = squares / std::max(1, level_starts.back()) / slices_per_team;
  // A GPU loads entries many levels ahead. With only 4, trsv/stencil27 is 7% slower.
  const double wanted = device.gpu ? 4 + 12 * width : width;
  const int most = device.gpu ? device.threads / (slices_per_team * Warp::lanes) : device.threads;
  return static_cast<int>(std::clamp<double>(wanted, 1, std::max(1, most)));
}

bool polls_several(std::int64_t strips, std::int64_t vectors, const SweepDevice& device) {
  return strips * vectors > 2 * std::int64_t{device.multiprocessors};
}

int solves_per_pass(const TriangularReport& plan, bool by_rows) {
  if (by_rows || works_on_blocks(plan.variant)) return most_solves_per_pass;
  // A level touches a cache line for each of its rows in each vector, and the next levels need those lines again. On
  // stencil7, with 13,000 rows a level, 8 vectors at once are slower than one by one.
  return static_cast<int>(std::clamp<double>(32768 / plan.parallelism, 1, most_solves_per_pass));
}

}  // namespace lacuna::detail
