// Bringing entries to the ranks that own their rows, and summing those that coincide.
#pragma once

#include "distributed/local_rows.hpp"
#include "matrix/assemble/assembly.hpp"

#include <lacuna/transpose.hpp>

#include <optional>

namespace lacuna::detail {

/// The positions of a rank's entries in the whole matrix. One with a negative index is skipped.
template <class Space>
struct GlobalEntries {
  Vector<const std::int64_t, Space> rows;
  Vector<const std::int64_t, Space> columns;
};

// All ranks make each call of these classes, and the constructors wait for `exec`.

/// A sum takes its terms in the order of the ranks and then of their lists, so it has the bits that one process would
/// get from those lists one after the other.
template <class Scalar, class Space, class Index, class Offset>
class RowAssembly {
 public:
  using Exec = ExecutionSpaceOf<Space>;

  /// No index may lie beyond its partition. `update_values` must follow.
  RowAssembly(const Exec& exec, const Partition& rows, const Partition& cols, const GlobalEntries<Space>& entries);
  /// For `select_entries`, with the global column of each entry of A, or -1.
  RowAssembly(const Exec& exec, const Pattern<Index, Offset>& A, const Partition& rows, const Partition& cols,
              const std::int64_t* row_numbers, const std::int64_t* columns);
  /// Takes a value for each of this rank's entries.
  void update_values(const Exec& exec, const Scalar* values, bool conjugated = false);

  LocalRows<Scalar, Space, Index, Offset> result;

 private:
  void adopt(const Exec& exec, const Partition& rows, const Assembly<Space, Index, Offset>& assembly);

  std::int64_t count_;
  Route<Space> route_;
  Vector<Scalar, Space> terms_;  ///< The rank's own among those that arrive, if any do.
  Vector<Offset, Space> sources_;
  Vector<Offset, Space> repeats_;
};

/// Where an entry goes in a whole matrix. By default it is left out.
struct Position {
  std::int64_t row = -1;
  std::int64_t column = -1;
};

/// A matrix with the entries of A at `place(row, entry)`. Its `update_values` takes a value for each entry of A.
template <class Scalar, class Space, class Index, class Offset, class Place>
static RowAssembly<Scalar, Space, Index, Offset> place_entries(const ExecutionSpaceOf<Space>& exec,
                                                               const LocalRows<Scalar, Space, Index, Offset>& A,
                                                               const Partition& rows, const Partition& cols,
                                                               const Place& place) {
  const auto new_rows = allocate<std::int64_t>(exec, "lacuna::distributed::placed_rows", A.matrix.nnz());
  const auto new_columns = allocate<std::int64_t>(exec, "lacuna::distributed::placed_columns", A.matrix.nnz());
  for_each_entry(
      "lacuna::distributed::place_entries", exec, pattern_of(A.matrix), KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const Position position = place(row, k);
        new_rows(k) = position.row;
        new_columns(k) = position.column;
      });
  return {exec, rows, cols, {new_rows, new_columns}};
}

/// The same without a sort, for entries that keep their order and their rank. Each goes to the global column
/// `column_of(row, entry)`, or is left out for -1. `row_numbers` are those of a Subset, from the rank's first row on,
/// or null for all rows.
template <class Scalar, class Space, class Index, class Offset, class Column>
static RowAssembly<Scalar, Space, Index, Offset> select_entries(const ExecutionSpaceOf<Space>& exec,
                                                                const LocalRows<Scalar, Space, Index, Offset>& A,
                                                                const Partition& rows, const Partition& cols,
                                                                const std::int64_t* row_numbers,
                                                                const Column& column_of) {
  const auto columns = allocate<std::int64_t>(exec, "lacuna::distributed::placed_columns", A.matrix.nnz());
  for_each_entry(
      "lacuna::distributed::select_entries", exec, pattern_of(A.matrix), KOKKOS_LAMBDA(Index row, std::int64_t k) {
        columns(k) = row_numbers != nullptr && row_numbers[row] < 0 ? -1 : column_of(row, k);
      });
  return {exec, pattern_of(A.matrix), rows, cols, row_numbers, columns.data()};
}

template <class Scalar, class Space, class Index, class Offset>
class TransposedRows {
 public:
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  TransposedRows(const ExecutionSpaceOf<Space>& exec, const Rows& A, Operation operation);
  void update_values(const ExecutionSpaceOf<Space>& exec, const Rows& A);

  Rows result;

 private:
  bool conjugated_;
  std::optional<TransposePlan<Scalar, Space, Index, Offset>> alone_;
  std::optional<RowAssembly<Scalar, Space, Index, Offset>> assembly_;
};

}  // namespace lacuna::detail
