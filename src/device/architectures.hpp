// What a GPU's multiprocessor holds, and so what a kernel may promise of it. Launch bounds are fixed when a kernel is
// compiled, so these figures cannot be asked of the device. They are the makers' own.
#pragma once

#include <algorithm>

namespace lacuna::detail {

/// AMD calls it a compute unit.
struct Multiprocessor {
  int warp_lanes;
  int lanes;
  int teams;
  int scratch_bytes;
  /// If not 0, launch bounds count the warps on each of this many SIMD units, as HIP's do, and not the teams.
  int simd_units = 0;
};

/// For a compute capability, as in 90 for 9.0. Code that is compiled for one also runs on the later cards of its major
/// version, so it gets the least that any of them has.
constexpr Multiprocessor nvidia_multiprocessor(int capability) {
  if (capability < 80) return {32, 1024, 16, 64 << 10};
  if (capability == 90 || capability / 10 == 10) return {32, 2048, 32, 228 << 10};
  return {32, 1536, 16, 100 << 10};
}

/// CDNA has wavefronts of 64 lanes, and RDNA of 32.
constexpr Multiprocessor amd_multiprocessor(int warp_lanes) { return {warp_lanes, 2048, 16, 64 << 10, 4}; }

/// What Kokkos and the driver add to a team's scratch, at most.
inline constexpr int scratch_overhead = 1024;

/// The second of Kokkos's launch bounds, for as many of the `wanted` teams as can be resident. The compiler rations
/// registers by it, and Kokkos refuses to launch a kernel whose promise the device cannot keep. 0 promises nothing.
constexpr int residency_bound(const Multiprocessor& device, int lanes, int scratch_bytes, int wanted) {
  const int resident =
      std::min({wanted, device.teams, device.lanes / lanes, device.scratch_bytes / (scratch_bytes + scratch_overhead)});
  if (device.simd_units == 0) return resident;
  const int in_step = device.simd_units * device.warp_lanes;
  return (resident * lanes + in_step - 1) / in_step;
}

}  // namespace lacuna::detail
