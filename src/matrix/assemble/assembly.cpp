#include "matrix/assemble/assembly.hpp"

#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/assemble/sort_rows.hpp"

namespace lacuna::detail {

template <class Index, class Offset>
KOKKOS_FUNCTION bool is_repeat(const Pattern<Index, Offset>& sorted, Index row, std::int64_t k) {
  return k > sorted.offsets[row] && sorted.columns[k] == sorted.columns[k - 1];
}

/// Returns the value before. A rank with one thread, which is common, need not pay for an atomic.
template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION Offset advance_cursor(Offset* cursor, bool alone) {
  return alone ? (*cursor)++ : Kokkos::atomic_fetch_add(cursor, Offset{1});
}

template <class Space, class Index, class Offset>
Assembly<Space, Index, Offset> Assembly<Space, Index, Offset>::from_sorted(const Exec& exec,
                                                                           const Coordinates<Index>& input) {
  const auto starts = allocate<Offset>(exec, "lacuna::csr::offsets", input.rows + 1);
  const auto copied = allocate<Index>(exec, "lacuna::csr::columns", input.nnz);
  for_each_index(
      "lacuna::assembly::find_rows", exec, input.rows + 1, KOKKOS_LAMBDA(std::int64_t row) {
        starts(row) = partition_point<Offset>(0, static_cast<Offset>(input.nnz),
                                              [&](Offset k) { return input.row_indices[k] < row; });
      });
  for_each_index(
      "lacuna::assembly::copy_columns", exec, input.nnz,
      KOKKOS_LAMBDA(std::int64_t k) { copied(k) = input.columns[k]; });
  exec.fence("lacuna::assembly");
  return {input.rows, starts, copied, {}, {}};
}

template <class Space, class Index, class Offset>
Assembly<Space, Index, Offset> Assembly<Space, Index, Offset>::from_unsorted(const Exec& exec,
                                                                             const Coordinates<Index>& input) {
  // The count of row i is kept in element i + 1. Scanned, it is the row's cursor, and when the row is full the cursor
  // stands at the start of row i + 1. The order within a row depends on timing until it is sorted.
  const auto counts = allocate_zeros<Offset, Space>(exec, "lacuna::csr::offsets", std::int64_t{input.rows} + 2);
  Offset* const cursors = counts.data() + 1;
  const bool alone = exec.concurrency() == 1;
  for_each_index(
      "lacuna::assembly::count", exec, input.nnz,
      KOKKOS_LAMBDA(std::int64_t k) { advance_cursor(cursors + input.row_indices[k], alone); });
  counts_to_offsets(exec, cursors, input.rows);

  const auto grouped = allocate<Index>(exec, "lacuna::csr::columns", input.nnz);
  const auto positions = allocate<Offset>(exec, "lacuna::assembly::sources", input.nnz);
  // On a CPU an atomic waits for every store before it. Claiming a batch of places first lets their misses overlap.
  constexpr int batch = is_gpu<Exec> ? 1 : 64;
  for_each_index(
      "lacuna::assembly::group", exec, divide_up(input.nnz, batch), KOKKOS_LAMBDA(std::int64_t item) {
        const std::int64_t first = item * batch;
        const auto count = static_cast<int>(Kokkos::min<std::int64_t>(+batch, input.nnz - first));
        const Index* const row_indices = input.row_indices + first;
        Offset places[batch];
        for (int i = 0; i < count; ++i) prefetch(cursors + row_indices[i]);
        for (int i = 0; i < count; ++i) {
          places[i] = advance_cursor(cursors + row_indices[i], alone);
          prefetch(grouped.data() + places[i]);
          prefetch(positions.data() + places[i]);
        }
        for (int i = 0; i < count; ++i) {
          grouped(places[i]) = input.columns[first + i];
          positions(places[i]) = static_cast<Offset>(first + i);
        }
      });
  exec.fence("lacuna::assembly");
  return {input.rows, Kokkos::subview(counts, Kokkos::pair<Index, Index>(0, input.rows + 1)), grouped, positions, {}};
}

template <class Space, class Index, class Offset>
Assembly<Space, Index, Offset> Assembly<Space, Index, Offset>::from_rows(const Exec& exec,
                                                                         const Pattern<Index, Offset>& input) {
  const auto starts = allocate<Offset>(exec, "lacuna::csr::offsets", input.rows + 1);
  const auto copied = allocate<Index>(exec, "lacuna::csr::columns", input.nnz);
  const auto positions = allocate<Offset>(exec, "lacuna::assembly::sources", input.nnz);
  for_each_index(
      "lacuna::assembly::copy_offsets", exec, input.rows + 1,
      KOKKOS_LAMBDA(std::int64_t row) { starts(row) = row == 0 ? 0 : input.offsets[row]; });
  for_each_index(
      "lacuna::assembly::number_entries", exec, input.nnz, KOKKOS_LAMBDA(std::int64_t k) {
        copied(k) = input.columns[k];
        positions(k) = static_cast<Offset>(k);
      });
  exec.fence("lacuna::assembly");
  return {input.rows, starts, copied, positions, {}};
}

template <class Space, class Index, class Offset>
Assembly<Space, Index, Offset> Assembly<Space, Index, Offset>::from_keys(const Exec& exec, Index key_count,
                                                                         const Vector<Index, Space>& keys) {
  const auto count = static_cast<Index>(keys.size());
  const auto positions = allocate<Index>(exec, "lacuna::assembly::positions", count);
  for_each_index(
      "lacuna::assembly::list_positions", exec, count,
      KOKKOS_LAMBDA(std::int64_t k) { positions(k) = static_cast<Index>(k); });
  Assembly grouped = from_unsorted(exec, {key_count, count, count, keys.data(), positions.data()});
  grouped.sort_and_merge(exec);
  return grouped;
}

template <class Space, class Index, class Offset>
void Assembly<Space, Index, Offset>::sort_and_merge(const Exec& exec) {
  const auto nnz = static_cast<Offset>(columns.size());
  sort_rows(exec, rows, nnz, offsets.data(), columns.data(), sources.data());

  // Runs of entries are counted and then compacted, which needs far less memory than a flag for each entry.
  const Pattern<Index, Offset> sorted{rows, 0, nnz, offsets.data(), columns.data()};
  const std::int64_t run_length = is_gpu<Exec> ? 16 : 64;
  const std::int64_t runs = divide_up(nnz, run_length);
  const auto kept_before = allocate<Offset>(exec, "lacuna::assembly::kept_before", runs + 1);
  for_each_index(
      "lacuna::assembly::count_distinct", exec, runs, KOKKOS_LAMBDA(std::int64_t run) {
        Offset count = 0;
        sorted.visit_run(run, run_length,
                         [&](Index row, std::int64_t k) { count += is_repeat(sorted, row, k) ? 0 : 1; });
        kept_before(run) = count;
      });
  const std::int64_t distinct = counts_to_offsets(exec, kept_before.data(), runs);
  if (distinct == nnz) return;

  const auto kept = allocate<Index>(exec, "lacuna::csr::columns", distinct);
  const auto firsts = allocate<Offset>(exec, "lacuna::assembly::repeats", distinct + 1);
  for_each_index(
      "lacuna::assembly::keep_distinct", exec, runs, KOKKOS_LAMBDA(std::int64_t run) {
        Offset place = kept_before(run);
        sorted.visit_run(run, run_length, [&](Index row, std::int64_t k) {
          if (is_repeat(sorted, row, k)) return;
          kept(place) = sorted.columns[k];
          firsts(place++) = static_cast<Offset>(k);
        });
        if (run == 0) firsts(distinct) = nnz;
      });
  const auto starts = offsets;
  for_each_index(
      "lacuna::assembly::renumber_rows", exec, rows + 1, KOKKOS_LAMBDA(std::int64_t row) {
        const Offset old_start = starts(row);
        const std::int64_t run = old_start / run_length;
        starts(row) = partition_point(kept_before(run), kept_before(run < runs ? run + 1 : run),
                                      [&](Offset k) { return firsts(k) < old_start; });
      });
  exec.fence("lacuna::assembly");
  columns = kept;
  repeats = firsts;
}

template <class Space, class Index, class Offset>
void Assembly<Space, Index, Offset>::drop_last_row(const Exec& exec) {
  offsets = Kokkos::subview(offsets, std::pair<Index, Index>(0, rows--));
  columns = Kokkos::subview(columns, std::pair<Offset, Offset>(0, fetch(exec, offsets.data() + rows)));
}

template <class Exec, class Index, class Offset>
Vector<Index, typename Exec::memory_space> expand_rows(const Exec& exec, const Pattern<Index, Offset>& pattern) {
  const auto row_indices = allocate<Index>(exec, "lacuna::coo::row_indices", pattern.nnz);
  for_each_entry(
      "lacuna::expand_rows", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) { row_indices(k) = row; });
  exec.fence("lacuna::expand_rows");
  return row_indices;
}

#define INSTANTIATE(Space, Index, Offset)         \
  template struct Assembly<Space, Index, Offset>; \
  LACUNA_INSTANTIATE(expand_rows<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
