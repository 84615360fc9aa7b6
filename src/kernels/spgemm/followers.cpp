// On a grid, or with several unknowns at a node, most rows of a product repeat the row before them, shifted. Only the
// first of each run is analysed.
#include "device/instantiate.hpp"
#include "kernels/spgemm/batch.hpp"
#include "kernels/spgemm/kernels.hpp"

namespace lacuna::detail {

template <class Exec, class Offset>
void copy_lengths(const Exec& exec, std::int64_t rows, RowTag* tags, Offset* lengths) {
  for_each_index(
      "lacuna::spgemm::copy_lengths", exec, divide_up(rows, longest_run), KOKKOS_LAMBDA(std::int64_t block) {
        RowTag tag = {};
        Offset length = 0;
        for (std::int64_t row = block * longest_run; row < Kokkos::min(rows, (block + 1) * longest_run); ++row) {
          if (tags[row].follows == 0) {
            tag = tags[row];
            length = lengths[row];
          } else {
            ++tag.follows;
            tags[row] = tag;
            lengths[row] = length;
          }
        }
      });
}

template <int Lanes, class Index, class Offset>
struct CopyColumns {
  Factors<Index, Offset> factors;
  const RowTag* tags;
  GrowingPattern<Index, Offset> C;

  struct Source {
    Offset distance;  ///< Back to the leader's entries.
    Offset shift;
  };
  using Entries = Batch<Lanes, Offset, Source>;

  KOKKOS_FORCEINLINE_FUNCTION Index first_column(std::int64_t row) const {
    return factors.B.columns[factors.row_for(factors.A.offsets[row]).begin];
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    Entries batch(scratch);
    for (unsigned item = share.first; item < share.end; item += share.step) {
      const std::int64_t row = item * Lanes + lane_in_step();
      const std::int64_t leader = row < factors.A.rows ? row - tags[row].follows : row;
      Stretch<Offset> entries;
      Source source = {};
      if (leader != row) {
        entries = {C.offsets[row], C.offsets[row + 1]};
        source = {entries.begin - C.offsets[leader], first_column(row) - first_column(leader)};
      }
      batch.load(entries, source);
      for (typename Entries::Number first = 0; first < batch.size(); first += Lanes) {
        const auto [exists, stretch, entry, from] = batch.item(first);
        if (exists) C.columns[entry] = C.columns[entry - from.distance] + static_cast<Index>(from.shift);
      }
    }
  }
};

template <class Exec, class Index, class Offset>
void copy_pattern(const Exec& exec, const Factors<Index, Offset>& factors, RowTag* tags,
                  const GrowingPattern<Index, Offset>& C) {
  if (C.columns == nullptr) return copy_lengths(exec, factors.A.rows, tags, C.offsets);
  constexpr int lanes = lanes_in_step<Exec>;
  using Kernel = CopyColumns<lanes, Index, Offset>;
  for_each_share<48>("lacuna::spgemm::copy_columns", exec, divide_up(factors.A.rows, lanes), is_gpu<Exec> ? 1 : 4096,
                     Kernel::Entries::scratch_bytes, Kernel{factors, tags, C});
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  LACUNA_INSTANTIATE(copy_pattern<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

}  // namespace lacuna::detail
