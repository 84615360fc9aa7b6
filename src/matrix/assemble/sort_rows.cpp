// On a GPU a warp sorts a row of middling length in scratch, by a bitonic network. Other rows take a bottom-up merge
// sort whose work item is a chunk of one row. The first pass sorts each chunk by insertion. In each
// later pass an item produces its own chunk of a merged run, finding where to start by bisection, so one huge row
// occupies as many threads as many small ones do.
#include "matrix/assemble/sort_rows.hpp"

#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "device/warps.hpp"

namespace lacuna::detail {

constexpr std::int64_t chunk_length = 32;
constexpr int sort_grain = 256;
/// A warp takes the rows that are longer than the first of these, up to the second.
constexpr std::int64_t longest_for_lane = 8;
constexpr std::int64_t longest_for_warp = 2048;

template <class Index, class Offset>
struct SortKeys {
  Index* columns;
  Offset* sources;

  KOKKOS_FUNCTION bool precedes(std::int64_t k, Index column, Offset source) const {
    return columns[k] < column || (columns[k] == column && sources[k] < source);
  }
  KOKKOS_FUNCTION bool precedes(std::int64_t k, std::int64_t other) const {
    return precedes(k, columns[other], sources[other]);
  }
  KOKKOS_FUNCTION void assign(std::int64_t k, const SortKeys& from, std::int64_t source_k) const {
    columns[k] = from.columns[source_k];
    sources[k] = from.sources[source_k];
  }

  KOKKOS_FUNCTION bool ascend(std::int64_t begin, std::int64_t end) const {
    std::int64_t k = begin + 1;
    while (k < end && precedes(k - 1, k)) ++k;
    return k == end;
  }

  KOKKOS_FUNCTION void insertion_sort(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t next = begin + 1; next < end; ++next) {
      const Index column = columns[next];
      const Offset source = sources[next];
      std::int64_t k = next;
      for (; k > begin && !precedes(k - 1, column, source); --k) assign(k, *this, k - 1);
      columns[k] = column;
      sources[k] = source;
    }
  }
};

template <int Lanes, class Index, class Offset>
struct SortInScratch {
  SortKeys<Index, Offset> keys;
  const Offset* offsets;
  int capacity;

  /// Every comparison puts the lesser pair first, so a length that is no power of two needs no padding.
  KOKKOS_FORCEINLINE_FUNCTION static void compare(const SortKeys<Index, Offset>& held, int length, int half, int mask) {
    for (int pair = lane_in_step();; pair += Lanes) {
      const int low = 2 * pair - (pair & (half - 1));
      if (low >= length) break;
      const int high = low ^ mask;
      if (high >= length || held.precedes(low, high)) continue;
      Kokkos::kokkos_swap(held.columns[low], held.columns[high]);
      Kokkos::kokkos_swap(held.sources[low], held.sources[high]);
    }
    sync_lanes();
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    Index* const columns = scratch.take<Index>(capacity);
    const SortKeys<Index, Offset> held{columns, scratch.take<Offset>(capacity)};
    for (unsigned row = share.first; row < share.end; row += share.step) {
      const std::int64_t begin = offsets[row];
      const auto length = static_cast<int>(Kokkos::min<std::int64_t>(offsets[row + 1] - begin, capacity + 1));
      if (length <= longest_for_lane || length > capacity) continue;
      for (int k = lane_in_step(); k < length; k += Lanes) held.assign(k, keys, begin + k);
      sync_lanes();
      for (int half = 1; half < length; half *= 2) {
        compare(held, length, half, 2 * half - 1);
        for (int distance = half / 2; distance > 0; distance /= 2) compare(held, length, distance, distance);
      }
      for (int k = lane_in_step(); k < length; k += Lanes) keys.assign(begin + k, held, k);
      sync_lanes();
    }
  }
};

/// A chunk of a row that has several.
template <class Offset>
struct Chunk {
  Offset row_begin;
  Offset row_end;
  Offset begin;

  KOKKOS_FUNCTION std::int64_t end() const { return Kokkos::min<std::int64_t>(begin + chunk_length, row_end); }
  KOKKOS_FUNCTION std::int64_t row_length() const { return row_end - row_begin; }
};

/// Writes a chunk's share of the merge of two neighbouring sorted runs of `width`.
template <class Index, class Offset>
KOKKOS_FUNCTION void merge_chunk(const Chunk<Offset>& chunk, std::int64_t width, const SortKeys<Index, Offset>& from,
                                 const SortKeys<Index, Offset>& to) {
  const std::int64_t begin = chunk.begin - (chunk.begin - chunk.row_begin) % (2 * width);
  const auto middle = Kokkos::min<std::int64_t>(begin + width, chunk.row_end);
  const auto end = Kokkos::min<std::int64_t>(middle + width, chunk.row_end);
  const std::int64_t earlier = chunk.begin - begin;
  const auto from_left =
      partition_point(Kokkos::max<std::int64_t>(0, earlier - (end - middle)), Kokkos::min(earlier, middle - begin),
                      [&](std::int64_t taken) { return from.precedes(begin + taken, middle + earlier - taken - 1); });
  std::int64_t left = begin + from_left;
  std::int64_t right = middle + earlier - from_left;
  for (std::int64_t k = chunk.begin, last = chunk.end(); k < last; ++k) {
    const bool take_left = right == end || (left < middle && from.precedes(left, right));
    to.assign(k, from, take_left ? left : right);
    left += take_left ? 1 : 0;
    right += take_left ? 0 : 1;
  }
}

template <class Exec, class Index, class Offset>
Vector<Chunk<Offset>, typename Exec::memory_space> list_chunks(const Exec& exec, Index rows, const Offset* offsets,
                                                               std::int64_t longest_sorted) {
  const auto first_chunk = allocate<Offset>(exec, "lacuna::sort_rows::first_chunk", rows + 1);
  for_each_index(
      "lacuna::sort_rows::count_chunks", exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t length = offsets[row + 1] - offsets[row];
        first_chunk(row) = static_cast<Offset>(length > longest_sorted ? divide_up(length, chunk_length) : 0);
      });
  const std::int64_t count = counts_to_offsets(exec, first_chunk.data(), rows);
  const auto chunks = allocate<Chunk<Offset>>(exec, "lacuna::sort_rows::chunks", count);
  for_each_index(
      "lacuna::sort_rows::list_chunks", exec, count, KOKKOS_LAMBDA(std::int64_t c) {
        const auto row = partition_point<Index>(0, rows, [&](Index i) { return first_chunk(i + 1) <= c; });
        const auto begin = static_cast<Offset>(offsets[row] + (c - first_chunk(row)) * chunk_length);
        chunks(c) = {offsets[row], offsets[row + 1], begin};
      });
  exec.fence("lacuna::sort_rows");
  return chunks;
}

template <class Exec, class Index, class Offset>
void sort_rows(const Exec& exec, Index rows, Offset nnz, const Offset* offsets, Index* columns, Offset* sources) {
  const SortKeys<Index, Offset> keys{columns, sources};
  // Entries that one CPU thread has grouped are often in order already.
  const std::int64_t inspected = is_gpu<Exec> ? 0 : 4096;
  constexpr int lanes = lanes_in_step<Exec>;
  const std::int64_t longest_inserted = lanes > 1 ? longest_for_lane : chunk_length;
  const std::int64_t longest_sorted = lanes > 1 ? longest_for_warp : chunk_length;
  const auto longest = tally_indices<Greatest>(
      "lacuna::sort_rows::short_rows", exec, rows, KOKKOS_LAMBDA(std::int64_t row, Greatest & tally) {
        const std::int64_t length = offsets[row + 1] - offsets[row];
        if (length <= longest_inserted) return keys.insertion_sort(offsets[row], offsets[row + 1]);
        if (length > inspected || !keys.ascend(offsets[row], offsets[row + 1])) tally.merge({length});
      });
  if (lanes > 1 && longest.value > 0) {
    const auto capacity = static_cast<int>(std::min(longest.value, longest_sorted));
    for_each_share<40>("lacuna::sort_rows::in_scratch", exec, rows, 32,
                       ScratchArrays::bytes<Index>(capacity) + ScratchArrays::bytes<Offset>(capacity),
                       SortInScratch<lanes, Index, Offset>{keys, offsets, capacity});
    exec.fence("lacuna::sort_rows");
  }
  if (longest.value <= longest_sorted) return;

  const auto chunks = list_chunks(exec, rows, offsets, longest_sorted);
  const auto count = static_cast<std::int64_t>(chunks.size());
  for_each_uneven(
      "lacuna::sort_rows::chunks", exec, count, sort_grain,
      KOKKOS_LAMBDA(std::int64_t c) { keys.insertion_sort(chunks(c).begin, chunks(c).end()); });

  const auto spare_columns = allocate<Index>(exec, "lacuna::sort_rows::spare_columns", nnz);
  const auto spare_sources = allocate<Offset>(exec, "lacuna::sort_rows::spare_sources", nnz);
  const SortKeys<Index, Offset> spare{spare_columns.data(), spare_sources.data()};
  // Passes go there and back in pairs. A row that the first of a pair finishes is merely copied by the second.
  for (std::int64_t width = chunk_length; width < longest.value; width *= 4) {
    for (const bool back : {false, true}) {
      for_each_uneven(
          "lacuna::sort_rows::merge", exec, count, sort_grain, KOKKOS_LAMBDA(std::int64_t c) {
            const Chunk<Offset> chunk = chunks(c);
            if (chunk.row_length() <= width) return;
            merge_chunk(chunk, back ? 2 * width : width, back ? spare : keys, back ? keys : spare);
          });
    }
  }
  exec.fence("lacuna::sort_rows");
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(sort_rows<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
