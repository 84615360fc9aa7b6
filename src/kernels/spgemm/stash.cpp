#include "kernels/spgemm/stash.hpp"

#include "device/instantiate.hpp"
#include "kernels/spgemm/batch.hpp"

namespace lacuna::detail {

template <int Lanes, class Index, class Offset>
struct UnstashRows {
  Index rows;
  const RowTag* tags;
  Stash<Index> stash;
  GrowingPattern<Index, Offset> C;
  bool leaders_only;
  int rows_per_item;

  /// A row's payload leads from its entries in C to those in the stash.
  using Entries = Batch<Lanes, Offset, Offset>;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    constexpr int depth = Lanes == 1 ? 1 : 4;
    Entries batch(scratch);
    for (unsigned item = share.first; item < share.end; item += share.step) {
      const std::int64_t row = std::int64_t{item} * rows_per_item + lane_in_step();
      const RowTag tag = row < rows && lane_in_step() < rows_per_item ? tags[row] : RowTag{};
      const bool held = is_stashed(tag.bin) && !(leaders_only && tag.follows != 0);
      const Stretch<Offset> entries = held ? Stretch<Offset>{C.offsets[row], C.offsets[row + 1]} : Stretch<Offset>{};
      batch.load(entries, held ? stash.starts[row] - entries.begin : 0);
      for (typename Entries::Number first = 0; first < batch.size(); first += depth * Lanes) {
        Offset places[depth];
        Index columns[depth];
        LACUNA_UNROLL
        for (int step = 0; step < depth; ++step) {
          const auto here = batch.item(first + step * Lanes);
          places[step] = here.exists ? here.entry : -1;
          columns[step] = load_once_if(here.exists, stash.columns, std::int64_t{here.entry} + here.payload);
        }
        LACUNA_UNROLL
        for (int step = 0; step < depth; ++step) {
          if (places[step] >= 0) C.columns[places[step]] = columns[step];
        }
      }
    }
  }
};

template <class Exec, class Index, class Offset>
void unstash_rows(const Exec& exec, Index rows, const RowTag* tags, const Stash<Index>& stash,
                  const GrowingPattern<Index, Offset>& C, bool leaders_only) {
  constexpr int lanes = lanes_in_step<Exec>;
  using Kernel = UnstashRows<lanes, Index, Offset>;
  // Few rows should still fill the device.
  const auto together =
      static_cast<int>(std::clamp<std::int64_t>(std::int64_t{rows} * lanes / exec.concurrency(), 1, lanes));
  for_each_share<40>("lacuna::spgemm::unstash", exec, divide_up(rows, together), is_gpu<Exec> ? 1 : 4096,
                     Kernel::Entries::scratch_bytes, Kernel{rows, tags, stash, C, leaders_only, together});
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  LACUNA_INSTANTIATE(unstash_rows<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

}  // namespace lacuna::detail
