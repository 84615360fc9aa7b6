// Spreading work of uneven lengths evenly over the lanes of a warp.
#pragma once

#include "device/warps.hpp"
#include "kernels/spgemm/rows.hpp"

#include <type_traits>

namespace lacuna::detail {

struct NoPayload {};

/// Each lane brings a stretch of entries and a payload. The entries are numbered through, stretch after stretch, so
/// that in one step the lanes take consecutive numbers however short the stretches are. All lanes must make each call.
template <int Lanes, class Offset, class Payload = NoPayload>
class Batch {
 public:
  using Number = std::make_unsigned_t<Offset>;

  /// Aligned so that one load fetches it.
  struct alignas(sizeof(Payload) < 8 ? 8 : 16) Slot {
    Payload payload;
    Number shift;  ///< From a number to its entry, with wrap-around.
  };
  static constexpr int scratch_bytes = ScratchArrays::bytes<Slot>(Lanes);

  struct Item {
    bool exists;
    int stretch;  ///< Counts those that are not empty.
    Offset entry;
    Payload payload;
  };

  KOKKOS_FORCEINLINE_FUNCTION explicit Batch(ScratchArrays& scratch) : slots_(scratch.take<Slot>(Lanes)) {}

  KOKKOS_FORCEINLINE_FUNCTION void load(const Stretch<Offset>& stretch, const Payload& payload = {}) {
    const auto length = static_cast<Number>(stretch.end - stretch.begin);
    const Number end = scan_lanes(length);
    size_ = from_lane(end, Lanes - 1);
    start_ = length > 0 ? end - length : ~Number{0};
    const int slot = count_lanes_before(length > 0);
    sync_lanes();
    if (length > 0) slots_[slot] = {payload, static_cast<Number>(stretch.begin) - start_};
    sync_lanes();
  }

  KOKKOS_FORCEINLINE_FUNCTION Number size() const { return size_; }

  /// This lane's item in the step that starts at the number `first`. The batch must not be empty.
  KOKKOS_FORCEINLINE_FUNCTION Item item(Number first) const {
    const int stretch =
        count_lanes(start_ < first) + count_marks(start_ - first < Lanes, static_cast<unsigned>(start_ - first)) - 1;
    const Slot slot = slots_[Lanes == 1 ? 0 : stretch];
    const Number number = first + lane_in_step();
    return {number < size_, stretch, static_cast<Offset>(slot.shift + number), slot.payload};
  }

  /// Calls `visit(exists, column)` for each step, or for every `stride`th round of steps from the round `start` on.
  /// Stops if it returns false, as all lanes must do together.
  template <class Index, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION bool visit_columns(const Index* columns, const Visit& visit, int start = 0,
                                                 int stride = 1) const {
    constexpr int depth = Lanes == 1 ? 1 : 4;
    for (Number first = start * depth * Lanes; first < size_; first += stride * depth * Lanes) {
      Index loaded[depth];
      LACUNA_UNROLL
      for (int step = 0; step < depth; ++step) {
        const Item here = item(first + step * Lanes);
        loaded[step] = load_if(here.exists, columns, here.entry, Index{-1});
      }
      LACUNA_UNROLL
      for (int step = 0; step < depth; ++step) {
        if (first + step * Lanes < size_ && !visit(loaded[step] >= 0, loaded[step])) return false;
      }
    }
    return true;
  }

 private:
  Slot* slots_;
  Number start_ = 0;
  Number size_ = 0;
};

/// Calls `body(row, entries)` with all lanes, for each row of the share that is in the bin, and its entries of A. The
/// lanes look the rows up side by side, so that the warp does not wait for each in turn.
template <int Lanes, class Index, class Offset, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Share& share, const BinRows<Index>& rows,
                                              const Pattern<Index, Offset>& A, const Body& body) {
  for (unsigned first = share.first; first < share.end; first += Lanes * share.step) {
    const unsigned item = first + lane_in_step() * share.step;
    const Index row = item < share.end ? rows.row(item) : -1;
    const Stretch<Offset> own = row < 0 ? Stretch<Offset>{} : Stretch<Offset>{A.offsets[row], A.offsets[row + 1]};
    if (own.begin < own.end) prefetch_on_device(A.columns + own.begin);
    for (Warp::Mask left = lanes_that(row >= 0); left != 0; left &= left - 1) {
      const int lane = Kokkos::Experimental::countr_zero_builtin(left);
      body(from_lane(row, lane), Stretch<Offset>{from_lane(own.begin, lane), from_lane(own.end, lane)});
    }
  }
}

/// Gives each lane the range that covers those of all.
template <int Lanes, class Index>
KOKKOS_FORCEINLINE_FUNCTION ColumnRange<Index> merge_lanes(const ColumnRange<Index>& range) {
  constexpr int shift = Kokkos::countr_zero(unsigned{Lanes});
  return {merge_group(range.first, shift, [](Index a, Index b) { return Kokkos::min(a, b); }),
          merge_group(range.last, shift, [](Index a, Index b) { return Kokkos::max(a, b); })};
}

/// Each lane brings a word of `bits` whose lowest stands for the column `base`. Writes their columns, lane after lane,
/// and returns the end of what was written.
template <int Lanes, class Index>
KOKKOS_FORCEINLINE_FUNCTION Index* write_columns(unsigned bits, Index base, Index* columns) {
  const int count = Kokkos::Experimental::popcount_builtin(bits);
  const int end = scan_lanes(count);
  for (Index* next = columns + (end - count); bits != 0; bits &= bits - 1) {
    *next++ = base + Kokkos::Experimental::countr_zero_builtin(bits);
  }
  return columns + from_lane(end, Lanes - 1);
}

}  // namespace lacuna::detail
