// A warp to a row, with a hash table in scratch. A slot holds a word of bits for 32 neighbouring columns,
// which keeps the table small and leaves few keys to sort. Nobody can tell beforehand how many words a row has, so each
// row tries the small table first.
#include "device/instantiate.hpp"
#include "device/scratch_updates.hpp"
#include "kernels/spgemm/batch.hpp"
#include "kernels/spgemm/kernels.hpp"

namespace lacuna::detail {

/// Sorts `count` keys in an array with room for the next power of two, by a bitonic network.
template <int Lanes>
KOKKOS_FORCEINLINE_FUNCTION void sort_keys(unsigned* keys, int count) {
  int padded = 1;
  while (padded < count) padded *= 2;
  for (int i = count + lane_in_step(); i < padded; i += Lanes) keys[i] = ~0U;
  for (int run = 2; run <= padded; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      sync_lanes();
      for (int pair = lane_in_step(); pair < padded / 2; pair += Lanes) {
        const int low = 2 * pair - (pair & (gap - 1));
        const unsigned x = keys[low];
        const unsigned y = keys[low + gap];
        const bool ascends = (low & run) == 0;
        keys[low] = ascends ? Kokkos::min(x, y) : Kokkos::max(x, y);
        keys[low + gap] = ascends ? Kokkos::max(x, y) : Kokkos::min(x, y);
      }
    }
  }
  sync_lanes();
}

/// Each lane brings a place in a bitmap, and gets the bits that it should set in that place's word, if any. Atomics on
/// one word queue, so where many neighbouring lanes share words, the last of each run gets the bits of all.
template <int Lanes>
KOKKOS_FORCEINLINE_FUNCTION unsigned gather_bits(bool exists, unsigned place) {
  const unsigned bit = exists ? 1U << place % 32 : 0;
  const unsigned before = from_lane(exists ? place : ~0U, (lane_in_step() + Lanes - 1) % Lanes);
  const bool continues = exists && lane_in_step() > 0 && before < place && before / 32 == place / 32;
  const Warp::Mask continuing = lanes_that(continues);
  if (Kokkos::Experimental::popcount_builtin(continuing) < Warp::lanes * 3 / 4) return bit;
  // The bits of a run are distinct, so they are a difference of two running sums.
  const unsigned sum = scan_lanes(bit);
  const int opener = lane_in_step() - Kokkos::Experimental::countl_zero_builtin(up_to_this_lane(~continuing));
  const unsigned run = sum - from_lane(sum - bit, opener);
  return (continuing >> lane_in_step() & 2) == 0 ? run : 0;
}

/// A set of columns. All lanes must make each call.
template <int Lanes>
class WordTable {
 public:
  static int scratch_bytes(const HashTable& shape) {
    return 2 * ScratchArrays::bytes<unsigned>(1 << shape.slot_bits) + ScratchArrays::bytes<unsigned>(shape.capacity);
  }

  KOKKOS_FORCEINLINE_FUNCTION WordTable(ScratchArrays& scratch, const HashTable& shape)
      : shape_(shape),
        keys_(scratch.take<unsigned>(1 << shape.slot_bits)),
        bits_(scratch.take<unsigned>(1 << shape.slot_bits)),
        listed_(scratch.take<unsigned>(shape.capacity)) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear() {
    sync_lanes();
    for (int slot = lane_in_step(); slot < 1 << shape_.slot_bits; slot += Lanes) {
      keys_[slot] = vacant;
      bits_[slot] = 0;
    }
    count_ = 0;
    sync_lanes();
  }

  /// As `insert`, but cheaper for columns that are mostly known already or side by side.
  KOKKOS_FORCEINLINE_FUNCTION bool insert_crowded(bool exists, unsigned column) {
    const unsigned slot = home(column / 32);
    sync_lanes();
    const bool wanted = exists && !(keys_[slot] == column / 32 && (bits_[slot] >> column % 32 & 1) != 0);
    sync_lanes();
    return !any_lane(wanted) || insert(column / 32, gather_bits<Lanes>(wanted, column));
  }

  /// Adds the columns, if any, of the word `key`. Returns false if the table has overflowed.
  KOKKOS_FORCEINLINE_FUNCTION bool insert(unsigned key, unsigned bits) {
    bool fresh = false;
    if (bits != 0) {
      unsigned slot = home(key);
      for (unsigned held = 0; (held = claim(keys_ + slot, vacant, key)) != key; slot = after(slot)) {
        fresh = held == vacant;
        if (fresh) break;
      }
      set_bits(bits_ + slot, bits);
    }
    const int place = count_ + count_lanes_before(fresh);
    count_ += count_lanes(fresh);
    if (count_ > shape_.capacity) return false;
    if (fresh) listed_[place] = key;
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION int size() const {
    sync_lanes();
    int columns = 0;
    for (int slot = lane_in_step(); slot < 1 << shape_.slot_bits; slot += Lanes) {
      columns += Kokkos::Experimental::popcount_builtin(bits_[slot]);
    }
    return from_lane(scan_lanes(columns), Lanes - 1);
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void write(Index* columns) {
    sort_keys<Lanes>(listed_, count_);
    for (int first = 0; first < count_; first += Lanes) {
      const bool exists = first + lane_in_step() < count_;
      const unsigned key = listed_[exists ? first + lane_in_step() : 0];
      unsigned slot = home(key);
      while (keys_[slot] != key) slot = after(slot);
      columns = write_columns<Lanes>(exists ? bits_[slot] : 0, static_cast<Index>(32 * key), columns);
    }
  }

 private:
  static constexpr unsigned vacant = ~0U;

  KOKKOS_FORCEINLINE_FUNCTION unsigned home(unsigned key) const { return key * 0x9e3779b1U >> (32 - shape_.slot_bits); }
  KOKKOS_FORCEINLINE_FUNCTION unsigned after(unsigned slot) const {
    return (slot + 1) & ((1U << shape_.slot_bits) - 1);
  }

  HashTable shape_;
  unsigned* keys_;
  unsigned* bits_;
  unsigned* listed_;
  int count_ = 0;
};

template <int Lanes, class Index, class Offset>
struct HashPattern {
  Factors<Index, Offset> factors;
  BinRows<Index> rows;
  GrowingPattern<Index, Offset> C;
  Stash<Index> stash;
  HashTable shape;
  std::int64_t narrow_columns;

  KOKKOS_FORCEINLINE_FUNCTION void move_on(Index row) const {
    ColumnRange<Index> range;
    for (std::int64_t k = factors.A.offsets[row] + lane_in_step(); k < factors.A.offsets[row + 1]; k += Lanes) {
      range.merge(factors.range_of(factors.row_for(k)));
    }
    range = merge_lanes<Lanes>(range);

    const bool last_table = rows.bin == Bin::large_hash || range.width() <= narrow_columns;
    if (lane_in_step() == 0) rows.tags[row].bin = last_table ? Bin::bitmap : Bin::large_hash;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    Batch<Lanes, Offset> batch(scratch);
    WordTable<Lanes> table(scratch, shape);
    for_each_row<Lanes>(share, rows, factors.A, [&](Index row, const Stretch<Offset>& entries) {
      const std::int64_t end = entries.end;
      std::int64_t first = entries.begin;
      table.clear();
      bool fits = true;
      for (; first < end && fits; first += Lanes) {
        const std::int64_t k = first + lane_in_step();
        batch.load(k < end ? factors.row_for(k) : Stretch<Offset>{});
        const auto plain = [&](bool exists, unsigned column) {
          return table.insert(column / 32, exists ? 1U << column % 32 : 0);
        };
        const auto crowded = [&](bool exists, unsigned column) { return table.insert_crowded(exists, column); };
        // So many products fit the table only if they share words.
        fits = batch.size() > 4U * shape.capacity ? batch.visit_columns(factors.B.columns, crowded)
                                                  : batch.visit_columns(factors.B.columns, plain);
      }
      if (!fits) return move_on(row);
      Index* columns = C.columns != nullptr ? C.columns + C.offsets[row] : nullptr;
      if (columns == nullptr) {
        const int count = table.size();
        if (lane_in_step() == 0) C.offsets[row] = count;
        const Index start =
            from_lane(lane_in_step() == 0 && stash.used != nullptr ? stash.reserve(rows, row, count) : -1, 0);
        if (start < 0) return;
        columns = stash.columns + start;
      }
      table.write(columns);
    });
  }
};

template <class Exec, class Index, class Offset>
void hash_pattern(const Exec& exec, const Factors<Index, Offset>& factors, const BinRows<Index>& rows,
                  const GrowingPattern<Index, Offset>& C, const Stash<Index>& stash, std::int64_t narrow_columns) {
  constexpr int lanes = lanes_in_step<Exec>;
  const bool small = rows.bin == Bin::small_hash;
  const HashTable shape = small ? small_hash_table : large_hash_table;
  for_each_share<40>(small ? "lacuna::spgemm::small_hash" : "lacuna::spgemm::large_hash", exec, rows.items,
                     is_gpu<Exec> ? 16 : 1024,
                     Batch<lanes, Offset>::scratch_bytes + WordTable<lanes>::scratch_bytes(shape),
                     HashPattern<lanes, Index, Offset>{factors, rows, C, stash, shape, narrow_columns});
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  LACUNA_INSTANTIATE(hash_pattern<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

}  // namespace lacuna::detail
