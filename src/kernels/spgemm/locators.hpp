// Two ways for a warp to find columns among some sorted ones, which must be at least one. A table lies
// in scratch that has room for as many indices, and the lanes must meet between its filling and its use. `locate` gives
// each column's place, or -1 if it is not there, and takes several at once so that their loads overlap. A column of -1
// is never there.
#pragma once

#include "device/scratch_updates.hpp"
#include "device/warps.hpp"
#include "kernels/spgemm/rows.hpp"

namespace lacuna::detail {

/// All lanes call `visit(i, columns[i])` together, so some have an `i` beyond the end. Several steps' loads overlap.
template <int Lanes, class Index, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void visit_in_steps(const Index* columns, int count, const Visit& visit) {
  constexpr int depth = Lanes == 1 ? 1 : 8;
  for (int first = 0; first < count; first += depth * Lanes) {
    Index loaded[depth];
    LACUNA_UNROLL
    for (int step = 0; step < depth; ++step) {
      loaded[step] = load_once(columns + Kokkos::min(first + step * Lanes + lane_in_step(), count - 1));
    }
    LACUNA_UNROLL
    for (int step = 0; step < depth; ++step) {
      if (first + step * Lanes >= count) break;
      visit(first + step * Lanes + lane_in_step(), loaded[step]);
    }
  }
}

template <int Lanes, class Index>
KOKKOS_FORCEINLINE_FUNCTION void copy_columns(const Index* columns, int count, Index* table) {
  visit_in_steps<Lanes>(columns, count, [&](int i, Index column) {
    if (i < count) table[i] = column;
  });
}

/// Its table is the columns themselves, or a copy.
template <int Lanes, class Index>
class SearchLocator {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SearchLocator(const Index* columns, int count) : table_(columns), count_(count) {}

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void locate(const Index (&columns)[Count], int (&places)[Count]) const {
    const Index* found[Count];
    LACUNA_UNROLL
    for (int i = 0; i < Count; ++i) found[i] = table_;
    for (unsigned left = count_; left > 1; left -= left / 2) {
      LACUNA_UNROLL
      for (int i = 0; i < Count; ++i) {
        const Index* const middle = found[i] + left / 2;
        found[i] = *middle <= columns[i] ? middle : found[i];
      }
    }
    LACUNA_UNROLL
    for (int i = 0; i < Count; ++i) places[i] = *found[i] == columns[i] ? static_cast<int>(found[i] - table_) : -1;
  }

 private:
  const Index* table_;
  int count_;
};

/// Takes only columns within the range, or -1.
template <int Lanes, class Index>
class BitmapLocator {
 public:
  KOKKOS_FORCEINLINE_FUNCTION static bool fits(const ColumnRange<Index>& range, int room) {
    return (range.last - range.first) / 32 < room / 2;
  }

  KOKKOS_FORCEINLINE_FUNCTION BitmapLocator(Index* table, const ColumnRange<Index>& range)
      : words_(reinterpret_cast<Word*>(table)), first_(range.first) {}

  KOKKOS_FORCEINLINE_FUNCTION void fill(const Index* columns, int count, const ColumnRange<Index>& range) const {
    for (int i = lane_in_step(); i <= (range.last - first_) / 32; i += Lanes) words_[i] = {0, 0};
    sync_lanes();
    // Atomics on one word would queue. Bits are distinct, so a word gets a difference of two running sums instead.
    int last_word = -1;
    visit_in_steps<Lanes>(columns, count, [&](int i, Index column) {
      const int word = i < count ? (column - first_) >> 5 : -1;
      const unsigned bit = i < count ? 1U << ((column - first_) & 31) : 0;
      const int before = from_lane(word, (lane_in_step() + Lanes - 1) % Lanes);
      const int after = from_lane(word, (lane_in_step() + 1) % Lanes);
      const bool opens = word != (lane_in_step() == 0 ? last_word : before);
      const bool closes = word != after || lane_in_step() == Lanes - 1;
      last_word = before;
      const unsigned sum = scan_lanes(bit);
      if (word < 0) return;
      if (opens) words_[word].place = i;
      if (opens || closes) add_to(&words_[word].bits, (closes ? sum : 0) - (opens ? sum - bit : 0));
    });
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void locate(const Index (&columns)[Count], int (&places)[Count]) const {
    LACUNA_UNROLL
    for (int i = 0; i < Count; ++i) {
      const auto distance = static_cast<unsigned>(columns[i] - first_);
      const Word word = columns[i] >= 0 ? words_[distance / 32] : Word{0, 0};
      const unsigned up_to_here = word.bits << (31 - distance % 32);
      places[i] = up_to_here >> 31 != 0 ? word.place + Kokkos::Experimental::popcount_builtin(up_to_here) - 1 : -1;
    }
  }

 private:
  struct alignas(8) Word {
    unsigned bits;
    int place;  ///< Of its first column.
  };

  Word* words_;
  Index first_;
};

}  // namespace lacuna::detail
