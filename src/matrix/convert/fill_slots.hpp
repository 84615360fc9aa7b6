// Copying the rows of a CSR matrix into the slots of a padded format.
#pragma once

#include "device/parallel.hpp"
#include "matrix/formats/slots.hpp"

namespace lacuna::detail {

/// A padded row beside the CSR row that it stands for.
template <class Row, class Index, class Offset>
struct RowPair {
  Row slots;
  const Index* columns;
  Offset begin;
  Index length;

  KOKKOS_FORCEINLINE_FUNCTION RowPair(const Row& row, const Pattern<Index, Offset>& pattern)
      : slots(row),
        columns(pattern.columns),
        begin(row.row < pattern.rows ? pattern.offsets[row.row] : 0),
        length(row.row < pattern.rows ? static_cast<Index>(pattern.length(row.row)) : 0) {}

  /// The entries of the CSR row, counted from its start, that belong in the slots `first`, `first + step` and so on; -1
  /// for none.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void find(Index first, int step, Index (&entries)[Count]) const {
    // Slots and entries both ascend, so an entry is at most the row's padding before its slot.
    const Index padding = Row::marks_padding ? Kokkos::max(0, slots.count - length) : 0;
    LACUNA_UNROLL
    for (int i = 0; i < Count; ++i) entries[i] = Kokkos::max(0, first + i * step - padding);
    if (padding > 0) search(first, step, padding, entries);
    LACUNA_UNROLL
    for (Index& entry : entries) entry = entry < length ? entry : -1;
  }

 private:
  /// The bisections advance together, so that their loads overlap.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void search(Index first, int step, Index padding, Index (&entries)[Count]) const {
    Index wanted[Count];
    LACUNA_UNROLL
    for (int i = 0; i < Count; ++i) wanted[i] = first + i * step < slots.count ? slots.column(first + i * step) : -1;
    const auto column_at = [&](Index entry) { return load_if(entry < length, columns + begin, entry, INT32_MAX); };
    for (auto leap = static_cast<Index>(Kokkos::bit_floor(static_cast<std::uint32_t>(padding))); leap > 0; leap /= 2) {
      LACUNA_UNROLL
      for (int i = 0; i < Count; ++i) entries[i] += column_at(entries[i] + leap) <= wanted[i] ? leap : 0;
    }
    LACUNA_UNROLL
    for (int i = 0; i < Count; ++i) entries[i] = column_at(entries[i]) == wanted[i] ? entries[i] : length;
  }
};

/// CSR is contiguous along a row and the padded formats are across rows. So a GPU gives a long row to several lanes,
/// and both the reads and the writes of neighbouring lanes cover whole sectors.
template <class Exec, class Slots>
int lanes_to_copy_row(const Slots& slots, std::int64_t stored) {
  if (!is_gpu<Exec> || stored <= 8 * slots.places) return 1;
  if constexpr (requires { slots.blocks; }) {
    // Then neighbouring rows write a whole block at once.
    if (slots.size > 2) return slots.size;
  }
  return stored <= 16 * slots.places ? 2 : 4;
}

template <class Slots, class Element, class Index, class Offset, bool Gpu>
struct FillSlots {
  static constexpr int batch = sizeof(Element) > sizeof(double) ? 4 : 8;
  static constexpr bool marks_padding = decltype(std::declval<Slots>().at(0))::marks_padding;

  Slots slots;
  Pattern<Index, Offset> pattern;
  const Element* from;
  Element* to;
  Element padding;
  int lanes;

  KOKKOS_FORCEINLINE_FUNCTION static Element stored(const Element& element) {
    if constexpr (marks_padding) return is_padding_mark(element) ? Element(0) : element;
    return element;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t place = Gpu ? item / lanes : item;
    const RowPair row(slots.at(place), pattern);
    const auto lane = static_cast<Index>(item - place * lanes);
    if (!Gpu && row.length >= row.slots.count) {
      for (Index slot = 0; slot < row.slots.count; ++slot)
        to[row.slots.position(slot)] = stored(from[row.begin + slot]);
      return;
    }
    for (Index first = lane; first < row.slots.count; first += batch * lanes) {
      Index entries[batch];
      row.find(first, lanes, entries);
      Element elements[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step)
        elements[step] = load_if(entries[step] >= 0, from + row.begin, entries[step]);
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        const Index slot = first + step * lanes;
        if (slot < row.slots.count) to[row.slots.position(slot)] = entries[step] < 0 ? padding : stored(elements[step]);
      }
    }
  }
};

/// Fills every slot of `to` from an array that runs beside the pattern's columns. Entries beyond a row's slots are left
/// out. CPU threads take equal consecutive shares of the rows, as a product's do, so each first touches what it will
/// read.
template <class Exec, class Slots, class Index, class Offset, class View>
void fill_slots(const Exec& exec, const Slots& slots, const Pattern<Index, Offset>& pattern,
                const typename View::value_type* from, const View& to, typename View::value_type padding) {
  if (to.size() == 0) return;
  const int lanes = lanes_to_copy_row<Exec>(slots, to.size());
  for_each_index("lacuna::fill_slots", exec, slots.places * lanes,
                 FillSlots<Slots, typename View::value_type, Index, Offset, is_gpu<Exec>>{slots, pattern, from,
                                                                                          to.data(), padding, lanes});
}

struct SlotMatches {
  std::int64_t entries = 0;  ///< Of the CSR matrix, that have their slot.
  FirstIndex misfit;         ///< A row whose slots do not hold the CSR row's columns.

  KOKKOS_FUNCTION void merge(const SlotMatches& other) {
    entries += other.entries;
    misfit.merge(other.misfit);
  }
};

/// The pattern must be valid, and have as many rows as the slots. Waits for `exec`.
template <class Exec, class Slots, class Index, class Offset>
static SlotMatches match_slots(const Exec& exec, const Slots& slots, std::int64_t stored,
                               const Pattern<Index, Offset>& pattern) {
  const int lanes = lanes_to_copy_row<Exec>(slots, stored);
  return tally_indices<SlotMatches>(
      "lacuna::match_slots", exec, std::int64_t{slots.rows} * lanes,
      KOKKOS_LAMBDA(std::int64_t item, SlotMatches & matches) {
        const RowPair row(slots.at(item / lanes), pattern);
        for (auto slot = static_cast<Index>(item % lanes); slot < row.slots.count; slot += lanes) {
          Index entry[1];
          row.find(slot, 0, entry);
          const Index given = entry[0] < 0 ? -1 : row.columns[row.begin + entry[0]];
          if (given == row.slots.column(slot)) {
            matches.entries += given < 0 ? 0 : 1;
          } else if (given >= 0 || !decltype(row.slots)::marks_padding) {
            matches.misfit.note(row.slots.row);
          }
        }
      });
}

}  // namespace lacuna::detail
