#include "matrix/formats/check_pattern.hpp"

#include "base/message.hpp"
#include "device/instantiate.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

// A descent is an entry whose column is not above the one before it. Rows are sorted exactly if every descent starts a
// row, so counting descents over all entries and over row starts settles it without finding any entry's row.
struct PatternTally {
  FirstIndex bad_row;
  std::int64_t bad_columns = 0;
  std::int64_t descents_within_rows = 0;

  KOKKOS_FUNCTION void merge(const PatternTally& other) {
    bad_row.merge(other.bad_row);
    bad_columns += other.bad_columns;
    descents_within_rows += other.descents_within_rows;
  }
};

template <class Index, class Offset>
struct PatternCheck {
  /// Several entries an item, so that a GPU thread has several loads in flight.
  static constexpr int group = 4;

  Pattern<Index, Offset> pattern;

  KOKKOS_FORCEINLINE_FUNCTION void check_row(std::int64_t row, PatternTally& tally) const {
    const Offset begin = pattern.offsets[row];
    const Offset end = pattern.offsets[row + 1];
    if (end < begin || end > pattern.nnz || (row == 0 && begin != 0) ||
        (row + 1 == pattern.rows && end != pattern.nnz)) {
      tally.bad_row.note(row);
    } else if (begin > 0 && begin < end && pattern.columns[begin] <= pattern.columns[begin - 1]) {
      --tally.descents_within_rows;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void check_entries(std::int64_t first, PatternTally& tally) const {
    Index previous = first > 0 ? pattern.columns[first - 1] : -1;
    int bad = 0;
    int descents = 0;
    LACUNA_UNROLL
    for (int step = 0; step < group; ++step) {
      if (first + step >= pattern.nnz) continue;
      const Index column = pattern.columns[first + step];
      bad += column < 0 || column >= pattern.cols ? 1 : 0;
      descents += column <= previous ? 1 : 0;
      previous = column;
    }
    tally.bad_columns += bad;
    tally.descents_within_rows += descents;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t item, PatternTally& tally) const {
    if (item < pattern.rows) check_row(item, tally);
    if (item * group < pattern.nnz) check_entries(item * group, tally);
  }
};

template <class Exec, class Index, class Offset>
[[noreturn]] void throw_offset_fault(const char* call, const Exec& exec, const Pattern<Index, Offset>& pattern,
                                     std::int64_t row) {
  const Offset begin = fetch(exec, pattern.offsets + row);
  const Offset end = fetch(exec, pattern.offsets + row + 1);
  const std::string start = message(call, ": row ", row);
  if (row == 0 && begin != 0) {
    throw StructureError(
        message(start, " starts at offset ", begin, " instead of 0", begin == 1 ? "; are the arrays one-based?" : ""),
        row);
  }
  if (end < begin) throw StructureError(message(start, " has decreasing offsets ", begin, " and ", end), row);
  throw StructureError(message(start, " ends at offset ", end, ", but there are ", pattern.nnz, " entries"), row);
}

template <class Exec, class Index, class Offset>
void throw_column_fault(const char* call, const Exec& exec, const Pattern<Index, Offset>& pattern, RowOrder order) {
  const auto first = tally_entries<FirstIndex>(
      "lacuna::validate::locate", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k, FirstIndex & fault) {
        const Index column = pattern.columns[k];
        const bool descends = order == RowOrder::sorted && k > pattern.offsets[row] && column <= pattern.columns[k - 1];
        if (column < 0 || column >= pattern.cols || descends) fault.note(k);
      });
  const std::int64_t row = tally_indices<FirstIndex>(
                               "lacuna::validate::locate_row", exec, pattern.rows,
                               KOKKOS_LAMBDA(std::int64_t i, FirstIndex & holder) {
                                 if (pattern.offsets[i + 1] > first.index) holder.note(i);
                               })
                               .index;

  const Index column = fetch(exec, pattern.columns + first.index);
  const std::string start = message(call, ": row ", row);
  if (column < 0 || column >= pattern.cols) {
    throw StructureError(message(start, " has column ", column, ", but the matrix has ", pattern.cols, " columns"),
                         row);
  }
  const Index previous = fetch(exec, pattern.columns + first.index - 1);
  if (column == previous) {
    throw StructureError(message(start, " repeats column ", column, "; lacuna::canonicalize sums repeats"), row);
  }
  throw StructureError(
      message(start, " has column ", column, " after column ", previous, "; lacuna::canonicalize sorts rows"), row);
}

template <class Exec, class Index, class Offset>
void check_pattern(const char* call, const Exec& exec, const Pattern<Index, Offset>& pattern, RowOrder order) {
  if (pattern.rows == 0 && pattern.nnz > 0) {
    throw StructureError(message(call, ": the matrix has no rows but ", pattern.nnz, " entries"));
  }
  using Check = PatternCheck<Index, Offset>;
  const auto items = std::max<std::int64_t>(pattern.rows, divide_up(pattern.nnz, Check::group));
  const auto tally = tally_indices<PatternTally>("lacuna::validate::pattern", exec, items, Check{pattern});
  if (tally.bad_row.found()) throw_offset_fault(call, exec, pattern, tally.bad_row.index);
  if (tally.bad_columns > 0 || (order == RowOrder::sorted && tally.descents_within_rows != 0)) {
    throw_column_fault(call, exec, pattern, order);
  }
}

struct CoordinateTally {
  FirstIndex fault;
  FirstIndex descent;

  KOKKOS_FUNCTION void merge(const CoordinateTally& other) {
    fault.merge(other.fault);
    descent.merge(other.descent);
  }
};

template <class Exec, class Index>
bool check_coordinates(const char* call, const Exec& exec, const Coordinates<Index>& coordinates, CooOrder order) {
  const auto [rows, cols, nnz, row_indices, columns] = coordinates;
  const auto tally = tally_indices<CoordinateTally>(
      "lacuna::validate::coordinates", exec, nnz, KOKKOS_LAMBDA(std::int64_t k, CoordinateTally & sum) {
        const Index row = coordinates.row_indices[k];
        const Index column = coordinates.columns[k];
        if (row < 0 || row >= coordinates.rows || column < 0 || column >= coordinates.cols) sum.fault.note(k);
        if (k == 0) return;
        const Index previous_row = coordinates.row_indices[k - 1];
        if (row < previous_row || (row == previous_row && column <= coordinates.columns[k - 1])) sum.descent.note(k);
      });
  if (tally.fault.found()) {
    const std::int64_t k = tally.fault.index;
    const Index row = fetch(exec, row_indices + k);
    throw StructureError(message(call, ": entry ", k, " is at row ", row, ", column ", fetch(exec, columns + k),
                                 ", outside the ", rows, " x ", cols, " matrix"),
                         row >= 0 && row < rows ? row : -1);
  }
  if (tally.descent.found() && order == CooOrder::sorted) {
    const std::int64_t k = tally.descent.index;
    const Index row = fetch(exec, row_indices + k);
    throw StructureError(
        message(call, ": entry ", k, " at row ", row, ", column ", fetch(exec, columns + k),
                " does not come after the one before it, but the list must be sorted; lacuna::canonicalize sorts it"),
        row);
  }
  return !tally.descent.found();
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  template void check_pattern(const char*, const ExecutionSpaceOf<Space>&, const Pattern<Index, Offset>&, RowOrder);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

#define INSTANTIATE_SPACE(Space) LACUNA_INSTANTIATE(check_coordinates<ExecutionSpaceOf<Space>, std::int32_t>);
LACUNA_FOR_EACH_SPACE(INSTANTIATE_SPACE)

}  // namespace lacuna::detail
