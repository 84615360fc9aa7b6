#include "bindings/c/pattern.hpp"

#include "base/message.hpp"
#include "device/instantiate.hpp"

namespace lacuna::c {

using detail::FirstIndex;

/// One of the caller's integer arrays as a kernel sees it, so that no kernel is compiled for each width.
struct Integers {
  std::int32_t* narrow = nullptr;
  std::int64_t* wide = nullptr;

  KOKKOS_FUNCTION std::int64_t operator[](std::int64_t i) const { return wide != nullptr ? wide[i] : narrow[i]; }

  KOKKOS_FUNCTION void set(std::int64_t i, std::int64_t value) const {
    if (wide != nullptr) {
      wide[i] = value;
    } else {
      narrow[i] = static_cast<std::int32_t>(value);
    }
  }

  template <class Exec>
  std::int64_t fetch(const Exec& exec, std::int64_t i) const {
    return wide != nullptr ? detail::fetch(exec, wide + i) : detail::fetch(exec, narrow + i);
  }
};

template <class Space>
struct IntegerStaging {
  Staging<std::int32_t, Space> narrow;
  Staging<std::int64_t, Space> wide;

  Integers open(const lacuna_array& array, bool is_read = true) {
    if (array.type == LACUNA_INT64) return {nullptr, wide.open(array, is_read).data()};
    return {narrow.open(array, is_read).data(), nullptr};
  }

  void write_back(const lacuna_array& array) const {
    return array.type == LACUNA_INT64 ? wide.write_back(array) : narrow.write_back(array);
  }
};

[[noreturn]] inline void refuse_offsets(std::int64_t row, int base, std::int64_t begin, std::int64_t end,
                                        std::int64_t nnz) {
  const std::string start = detail::message("row ", row + base);
  if (row == 0 && begin != base) {
    const std::string hint = begin == 1 - base ? detail::message("; should base be ", begin, "?") : "";
    throw StructureError(detail::message(start, " starts at offset ", begin, " but base is ", base, hint), row);
  }
  if (end < begin) throw StructureError(detail::message(start, " has decreasing offsets ", begin, " and ", end), row);
  throw StructureError(detail::message(start, " ends at offset ", end, ", but columns has ", nnz,
                                       " elements, so the last offset must be ", nnz + base),
                       row);
}

template <class Space, class Offset>
Vector<Offset, Space> import_offsets(std::int64_t rows, std::int64_t nnz, int base, const lacuna_array& array) {
  const ExecutionSpaceOf<Space> exec;
  const auto offsets = detail::allocate_zeros<Offset, Space>(exec, "lacuna::csr::offsets", rows + 1);
  IntegerStaging<Space> staging;
  const Integers given = staging.open(array);
  if (rows == 0 && given.fetch(exec, 0) != base) refuse_offsets(0, base, given.fetch(exec, 0), base, nnz);
  const auto fault = detail::tally_indices<FirstIndex>(
      "lacuna::c::import_offsets", exec, rows, KOKKOS_LAMBDA(std::int64_t row, FirstIndex & first) {
        const std::int64_t end = given[row + 1];
        const bool ends_well = row + 1 < rows ? end <= nnz + base : end == nnz + base;
        if ((row == 0 && given[0] != base) || end < given[row] || end < base || !ends_well) {
          first.note(row);
        } else {
          offsets(row + 1) = static_cast<Offset>(end - base);
        }
      });
  if (fault.found())
    refuse_offsets(fault.index, base, given.fetch(exec, fault.index), given.fetch(exec, fault.index + 1), nnz);
  return offsets;
}

struct ColumnTally {
  FirstIndex bad_row;
  FirstIndex bad_entry;
  FirstIndex descent;

  KOKKOS_FUNCTION void merge(const ColumnTally& other) {
    bad_row.merge(other.bad_row);
    bad_entry.merge(other.bad_entry);
    descent.merge(other.descent);
  }
};

/// Fills the pattern's columns, and returns whether each row's ascend.
template <class Space, class Offset>
bool import_columns(const detail::Pattern<std::int32_t, Offset>& pattern, std::int32_t* columns, int base,
                    const lacuna_array& array) {
  const ExecutionSpaceOf<Space> exec;
  IntegerStaging<Space> staging;
  const Integers given = staging.open(array);
  const std::int64_t end = std::int64_t{pattern.cols} + base;
  const auto tally = detail::tally_entries<ColumnTally>(
      "lacuna::c::import_columns", exec, pattern, KOKKOS_LAMBDA(std::int32_t row, std::int64_t k, ColumnTally & sum) {
        if (given[k] < base || given[k] >= end) {
          sum.bad_row.note(row);
          sum.bad_entry.note(k);
          return;
        }
        columns[k] = static_cast<std::int32_t>(given[k] - base);
        if (k > pattern.offsets[row] && given[k] <= given[k - 1]) sum.descent.note(k);
      });
  if (tally.bad_row.found()) {
    throw StructureError(
        detail::message("row ", tally.bad_row.index + base, " has column ", given.fetch(exec, tally.bad_entry.index),
                        ", but the matrix has ", pattern.cols, " columns, counted from ", base),
        tally.bad_row.index);
  }
  return !tally.descent.found();
}

template <class Space, class Offset>
detail::Assembly<Space, std::int32_t, Offset> import_pattern(std::int32_t rows, std::int32_t cols, int base,
                                                             const lacuna_array& offsets, const lacuna_array& columns) {
  using Assembly = detail::Assembly<Space, std::int32_t, Offset>;
  if (rows == 0 && columns.size > 0) {
    throw StructureError(detail::message("the matrix has no rows but ", columns.size, " entries"));
  }
  Assembly copied{rows,
                  import_offsets<Space, Offset>(rows, columns.size, base, offsets),
                  detail::allocate<std::int32_t>(ExecutionSpaceOf<Space>(), "lacuna::csr::columns", columns.size),
                  {},
                  {}};
  const detail::Pattern<std::int32_t, Offset> pattern{rows, cols, static_cast<Offset>(columns.size),
                                                      copied.offsets.data(), copied.columns.data()};
  if (import_columns<Space>(pattern, copied.columns.data(), base, columns)) return copied;

  const ExecutionSpaceOf<Space> exec;
  copied = Assembly::from_rows(exec, pattern);
  copied.sort_and_merge(exec);
  return copied;
}

template <class Space, class Integer>
void export_indices(const Integer* indices, int base, const lacuna_array& to) {
  IntegerStaging<Space> staging;
  const Integers result = staging.open(to, false);
  detail::for_each_index(
      "lacuna::c::export_indices", ExecutionSpaceOf<Space>(), to.size,
      KOKKOS_LAMBDA(std::int64_t i) { result.set(i, std::int64_t{indices[i]} + base); });
  staging.write_back(to);
}

#define INSTANTIATE(Space, Index, Offset)                                        \
  template detail::Assembly<Space, Index, Offset> import_pattern<Space, Offset>( \
      Index, Index, int, const lacuna_array&, const lacuna_array&);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

#define INSTANTIATE_SPACE(Space)                                                      \
  template void export_indices<Space>(const std::int32_t*, int, const lacuna_array&); \
  template void export_indices<Space>(const std::int64_t*, int, const lacuna_array&);
LACUNA_FOR_EACH_SPACE(INSTANTIATE_SPACE)

}  // namespace lacuna::c
