#include "device/scan.hpp"

#include "device/instantiate.hpp"
#include "device/parallel.hpp"

namespace lacuna::detail {

template <class Exec, class Integer>
std::int64_t counts_to_offsets(const Exec& exec, Integer* counts, std::int64_t count) {
  std::int64_t total = 0;
  // A GPU's scan costs by the item, so an item is as many counts as one memory transaction brings.
  constexpr int group = is_gpu<Exec> ? 8 : 1;
  Kokkos::parallel_scan(
      "lacuna::counts_to_offsets", Range<Exec>(launchable(exec), 0, divide_up(count + 1, group)),
      KOKKOS_LAMBDA(std::int64_t item, std::int64_t & sum, bool last_pass) {
        Integer here[group];
        LACUNA_UNROLL
        for (int k = 0; k < group; ++k) here[k] = item * group + k < count ? counts[item * group + k] : 0;
        LACUNA_UNROLL
        for (int k = 0; k < group; ++k) {
          if (last_pass && item * group + k <= count) counts[item * group + k] = static_cast<Integer>(sum);
          sum += here[k];
        }
      },
      total);
  exec.fence("lacuna::counts_to_offsets");
  return total;
}

#define INSTANTIATE(Space)                                                      \
  LACUNA_INSTANTIATE(counts_to_offsets<ExecutionSpaceOf<Space>, std::int32_t>); \
  LACUNA_INSTANTIATE(counts_to_offsets<ExecutionSpaceOf<Space>, std::int64_t>);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::detail
