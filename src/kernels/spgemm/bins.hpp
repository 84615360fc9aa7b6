// Passes over the rows' tags between the kernels of a sparse product. Each waits for `exec`, unless it says otherwise.
#pragma once

#include "device/scan.hpp"
#include "kernels/spgemm/survey.hpp"

namespace lacuna::detail {

/// With `leaders_only`, the rows that follow another are left out.
template <class Exec>
Census take_census(const Exec& exec, const RowTag* tags, std::int64_t rows, bool leaders_only) {
  return tally_indices<Census>(
      "lacuna::spgemm::census", exec, rows, KOKKOS_LAMBDA(std::int64_t row, Census & census) {
        if (!leaders_only || tags[row].follows == 0) census.note(tags[row].bin);
      });
}

template <class Exec>
void clear_counter(const Exec& exec, std::int64_t* counter) {
  for_each_index(
      "lacuna::spgemm::clear_counter", exec, 1, KOKKOS_LAMBDA(std::int64_t) { *counter = 0; });
}

/// Lists the rows of a bin in pieces, or whole if `cuts` has no capacity. The very long rows of A come first, lest they
/// finish alone; otherwise the order is not fixed. The list has one spare element at its end. Only enqueues.
template <class Exec, class Index, class Offset>
void list_rows(const Exec& exec, const BinRows<Index>& rows, const RowCuts<Offset>& cuts, RowPiece<Index>* list,
               std::int64_t count) {
  Index* const at_front = &list[count].row;
  Index* const at_back = &list[count].piece;
  for_each_index(
      "lacuna::spgemm::start_list", exec, 1, KOKKOS_LAMBDA(std::int64_t) { *at_front = *at_back = 0; });
  for_each_index(
      "lacuna::spgemm::list_rows", exec, rows.items, KOKKOS_LAMBDA(std::int64_t row) {
        if (!rows.holds(row)) return;
        const auto pieces = static_cast<Index>(cuts.capacity == 0 ? 1 : cuts.pieces(row));
        RowPiece<Index>* const own = cuts.a_offsets[row + 1] - cuts.a_offsets[row] > longest_inspected_row
                                         ? list + Kokkos::atomic_fetch_add(at_front, pieces)
                                         : list + (count - pieces - Kokkos::atomic_fetch_add(at_back, pieces));
        for (Index piece = 0; piece < pieces; ++piece) own[piece] = {static_cast<Index>(row), piece};
      });
}

/// The rows whose places are recorded, as far as there is room for them.
template <class Index, class Offset>
struct RecordedRows {
  Pattern<Index, Offset> A;
  const Offset* c_offsets;
  int longest;
  std::int64_t* starts = nullptr;
  std::int64_t room = 0;

  KOKKOS_FUNCTION std::int64_t c_length(std::int64_t row) const { return c_offsets[row + 1] - c_offsets[row]; }
  KOKKOS_FUNCTION bool suits(std::int64_t row) const {
    return A.length(row) <= longest_inspected_row && c_length(row) <= longest;
  }
  /// The two lengths bound a row's products, and are the same throughout a run.
  KOKKOS_FUNCTION bool holds(std::int64_t row) const {
    return starts != nullptr && suits(row) && starts[row] + A.length(row) * c_length(row) <= room;
  }
};

/// Fills in the starts and returns the number of places. A run's places are counted at its last row, so that a prefix
/// sum gives all of its rows one start.
template <class Exec, class Index, class Offset>
std::int64_t lay_out_places(const Exec& exec, const Factors<Index, Offset>& factors, const RowTag* followers,
                            const RecordedRows<Index, Offset>& recorded) {
  for_each_index(
      "lacuna::spgemm::count_places", exec, factors.A.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const bool last = followers == nullptr || row + 1 == factors.A.rows || followers[row + 1].follows == 0;
        std::int64_t products = 0;
        if (last && recorded.suits(row)) {
          for (Offset k = factors.A.offsets[row]; k < factors.A.offsets[row + 1]; ++k) {
            products += factors.B.length(factors.A.columns[k]);
          }
        }
        recorded.starts[row] = products;
      });
  return counts_to_offsets(exec, recorded.starts, factors.A.rows);
}

struct ValueBins {
  Census census;
  std::int64_t pieces = 0;
  std::int64_t shared_pieces = 0;
  /// The short, long and shared rows that were in these bins.
  std::int64_t from_merge = 0;
  std::int64_t from_bitmap = 0;

  KOKKOS_FUNCTION void merge(const ValueBins& other) {
    census.merge(other.census);
    pieces += other.pieces;
    shared_pieces += other.shared_pieces;
    from_merge += other.from_merge;
    from_bitmap += other.from_bitmap;
  }
};

/// Moves each row from the bin that found its columns to the one that computes its values.
template <class Exec, class Index, class Offset>
ValueBins bin_for_values(const Exec& exec, RowTag* tags, const RecordedRows<Index, Offset>& recorded, bool merges,
                         std::int64_t longest_unshared, const RowCuts<Offset>& cuts) {
  return tally_indices<ValueBins>(
      "lacuna::spgemm::bin_for_values", exec, recorded.A.rows, KOKKOS_LAMBDA(std::int64_t row, ValueBins & tally) {
        Bin bin = tags[row].bin;
        if (recorded.holds(row)) {
          bin = Bin::recorded;
        } else if (bin != Bin::dense && bin != Bin::searched && (bin != Bin::merge || !merges)) {
          tally.from_merge += bin == Bin::merge ? 1 : 0;
          tally.from_bitmap += bin == Bin::bitmap || bin == Bin::stashed_bitmap ? 1 : 0;
          const bool is_short =
              recorded.c_length(row) <= short_row_entries && recorded.A.length(row) <= short_row_terms;
          bin = is_short ? Bin::short_row : Bin::long_row;
          if (recorded.A.length(row) > longest_unshared) bin = Bin::shared_row;
          tally.pieces += bin == Bin::long_row ? cuts.pieces(row) : 0;
          tally.shared_pieces += bin == Bin::shared_row ? cuts.pieces(row) : 0;
        }
        tags[row].bin = bin;
        tally.census.note(bin);
      });
}

}  // namespace lacuna::detail
