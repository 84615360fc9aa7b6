// Cuts a rank's rows, which have global columns, into the local block and the ghost block.
#pragma once

#include "base/message.hpp"
#include "device/scan.hpp"
#include "distributed/index_map.hpp"
#include "matrix/formats/pattern.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/distributed/partition.hpp>
#include <lacuna/error.hpp>

#include <vector>

namespace lacuna::detail {

template <class Offset>
using GlobalPattern = Pattern<std::int64_t, Offset>;

/// Throws StructureError, naming the first offending row as one of the whole matrix. Waits for `exec`.
template <class Exec, class Offset>
void check_own_rows(const Exec& exec, const GlobalPattern<Offset>& given, std::int64_t first_row) {
  const auto refuse = [&](std::int64_t row, const auto&... cause) {
    throw StructureError(message("distributed::Matrix: row ", first_row + row, cause...), first_row + row);
  };
  const Offset start = fetch(exec, given.offsets);
  const Offset end = fetch(exec, given.offsets + given.rows);
  if (start != 0 || end != given.nnz) {
    throw StructureError(message("distributed::Matrix: the offsets run from ", start, " to ", end,
                                 " but must run from 0 to ", given.nnz, ", the entries of this rank"));
  }
  const auto backwards = tally_indices<FirstIndex>(
      "lacuna::distributed::check_offsets", exec, given.rows, KOKKOS_LAMBDA(std::int64_t row, FirstIndex & first) {
        if (given.offsets[row + 1] < given.offsets[row]) first.note(row);
      });
  if (backwards.found()) refuse(backwards.index, " ends before it starts; the offsets must not decrease");

  const auto bad = tally_entries<FirstIndex>(
      "lacuna::distributed::check_columns", exec, given,
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t k, FirstIndex & first) {
        const std::int64_t least = k == given.offsets[row] ? -1 : given.columns[k - 1];
        if (given.columns[k] <= least || given.columns[k] >= given.cols) first.note(k);
      });
  if (!bad.found()) return;
  const std::int64_t entry = bad.index;
  const std::int64_t row = tally_indices<FirstIndex>(
                               "lacuna::distributed::find_row", exec, 1,
                               KOKKOS_LAMBDA(std::int64_t, FirstIndex & first) { first.note(given.row_of(entry)); })
                               .index;
  const std::int64_t column = fetch(exec, given.columns + entry);
  if (column < 0 || column >= given.cols) refuse(row, " has the column ", column, ", outside [0, ", given.cols, ')');
  refuse(row, " has the column ", column, " after ", fetch(exec, given.columns + entry - 1),
         "; the global columns of a row must ascend and not repeat");
}

/// The patterns of the blocks. A sorted row is ghosts, then local entries, then ghosts, so the local entries of a row
/// all lie the same distance from their places among the given ones.
template <class Space, class Index, class Offset>
struct Split {
  using Exec = ExecutionSpaceOf<Space>;

  Vector<Offset, Space> local_offsets;
  Vector<Index, Space> local_columns;
  Vector<Offset, Space> shifts;  ///< That distance, for each row.

  Vector<Index, Space> boundary_rows;
  Vector<Offset, Space> ghost_offsets;
  Vector<Index, Space> ghost_places;    ///< The column of each ghost entry, as a place in `ghosts`.
  Vector<Offset, Space> ghost_sources;  ///< Its place among the given entries.
  std::vector<std::int64_t> ghosts;

  /// The pattern must be valid. Waits for `exec`.
  static Split of(const Exec& exec, const GlobalPattern<Offset>& given, const distributed::Partition& cols) {
    Split split;
    split.take_local_entries(exec, given, cols.first(), cols.first() + cols.local_size());
    split.take_ghost_entries(exec, given);
    split.number_ghosts(exec, given, cols);
    return split;
  }

  void take_local_entries(const Exec& exec, const GlobalPattern<Offset>& given, std::int64_t first, std::int64_t end) {
    const auto offsets = local_offsets = allocate<Offset>(exec, "lacuna::csr::offsets", given.rows + 1);
    const auto distances = shifts = allocate<Offset>(exec, "lacuna::distributed::shifts", given.rows);
    for_each_index(
        "lacuna::distributed::count_local", exec, given.rows, KOKKOS_LAMBDA(std::int64_t row) {
          distances(row) = given.first_from(row, first);
          offsets(row) = given.first_from(row, end) - distances(row);
        });
    const auto nnz = static_cast<Offset>(counts_to_offsets(exec, offsets.data(), given.rows));
    for_each_index(
        "lacuna::distributed::shifts", exec, given.rows,
        KOKKOS_LAMBDA(std::int64_t row) { distances(row) -= offsets(row); });
    const auto columns = local_columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
    for_each_entry(
        "lacuna::distributed::local_columns", exec, GlobalPattern<Offset>{given.rows, 0, nnz, offsets.data(), nullptr},
        KOKKOS_LAMBDA(std::int64_t row, std::int64_t k) {
          columns(k) = static_cast<Index>(given.columns[k + distances(row)] - first);
        });
  }

  void take_ghost_entries(const Exec& exec, const GlobalPattern<Offset>& given) {
    const auto local = local_offsets;
    const auto distances = shifts;
    const auto places = allocate<Index>(exec, "lacuna::distributed::boundary_places", given.rows + 1);
    for_each_index(
        "lacuna::distributed::mark_boundary", exec, given.rows,
        KOKKOS_LAMBDA(std::int64_t row) { places(row) = given.length(row) > local(row + 1) - local(row) ? 1 : 0; });
    const std::int64_t count = counts_to_offsets(exec, places.data(), given.rows);
    const auto nnz = static_cast<Offset>(given.nnz - local_columns.size());
    const auto rows = boundary_rows = allocate<Index>(exec, "lacuna::distributed::boundary_rows", count);
    const auto offsets = ghost_offsets = allocate<Offset>(exec, "lacuna::csr::offsets", count + 1);
    for_each_index(
        "lacuna::distributed::list_boundary", exec, given.rows + 1, KOKKOS_LAMBDA(std::int64_t row) {
          if (row < given.rows && places(row + 1) == places(row)) return;
          offsets(places(row)) = given.offsets[row] - local(row);
          if (row < given.rows) rows(places(row)) = static_cast<Index>(row);
        });
    const auto sources = ghost_sources = allocate<Offset>(exec, "lacuna::distributed::ghost_sources", nnz);
    for_each_entry(
        "lacuna::distributed::ghost_sources", exec, GlobalPattern<Offset>{count, 0, nnz, offsets.data(), nullptr},
        KOKKOS_LAMBDA(std::int64_t place, std::int64_t k) {
          const Index row = rows(place);
          sources(k) = static_cast<Offset>(k + (k < distances(row) ? local(row) : local(row + 1)));
        });
    exec.fence("lacuna::distributed::Matrix");
  }

  /// The host sorts them, since it needs the list to find their owners.
  void number_ghosts(const Exec& exec, const GlobalPattern<Offset>& given, const Partition& cols) {
    const auto sources = ghost_sources;
    const auto nnz = static_cast<std::int64_t>(sources.size());
    const auto list = allocate<std::int64_t>(exec, "lacuna::distributed::ghosts", nnz);
    for_each_index(
        "lacuna::distributed::list_ghosts", exec, nnz,
        KOKKOS_LAMBDA(std::int64_t k) { list(k) = given.columns[sources(k)]; });
    const GhostList<Space> distinct(exec, cols, list_on_host(exec, list.data(), nnz));
    const Numbering numbering = distinct.numbering();
    ghosts = distinct.ghosts();
    const auto places = ghost_places = allocate<Index>(exec, "lacuna::csr::columns", nnz);
    for_each_index(
        "lacuna::distributed::number_ghosts", exec, nnz,
        KOKKOS_LAMBDA(std::int64_t k) { places(k) = numbering.place_among_ghosts(list(k)); });
    exec.fence("lacuna::distributed::Matrix");
  }
};

}  // namespace lacuna::detail
