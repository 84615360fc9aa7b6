#include "core/scan.hpp"

#include "core/instantiate.hpp"
#include "core/parallel.hpp"

namespace lacuna::detail {

template <class Exec, class Integer>
std::int64_t counts_to_offsets(const Exec& exec, Integer* counts, std::int64_t count) {
  std::int64_t total = 0;
  Kokkos::parallel_scan(
      "lacuna::counts_to_offsets", Range<Exec>(exec, 0, count + 1),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum, bool last_pass) {
        const std::int64_t here = i < count ? counts[i] : 0;
        if (last_pass) counts[i] = static_cast<Integer>(sum);
        sum += here;
      },
      total);
  exec.fence("lacuna::counts_to_offsets");
  return total;
}

#define INSTANTIATE(Space)                                                                              \
  template std::int64_t counts_to_offsets(const ExecutionSpaceOf<Space>&, std::int32_t*, std::int64_t); \
  template std::int64_t counts_to_offsets(const ExecutionSpaceOf<Space>&, std::int64_t*, std::int64_t);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::detail
