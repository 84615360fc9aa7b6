#include "kernels/spgemm/survey.hpp"

#include "device/instantiate.hpp"

namespace lacuna::detail {

constexpr std::int32_t no_shift = INT32_MIN;

/// Notes by how much each row's columns differ from those of the row before, if they all do by the same.
template <class Exec, class Index, class Offset>
void find_shifts(const Exec& exec, const Pattern<Index, Offset>& B, std::int64_t longest, Index* shifts) {
  for_each_index(
      "lacuna::spgemm::find_shifts", exec, B.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const Offset length = B.length(row);
        Index shift = no_shift;
        if (row > 0 && length > 0 && length <= longest && length == B.length(row - 1)) {
          const Index* const columns = B.columns + B.offsets[row];
          const Index first = columns[0] - columns[-length];
          bool differs = first != columns[length - 1] - columns[-1];
          const Offset end = differs ? 0 : length;
          for (Offset k = 1; k < end; ++k) differs |= columns[k] - columns[k - length] != first;
          if (!differs) shift = first;
        }
        shifts[row] = shift;
      });
}

template <class Index, class Offset>
struct SurveyRows {
  Factors<Index, Offset> factors;
  BinLimits limits;
  const Index* shifts;
  RowTag* tags;

  /// From the row of B for an entry of A to that for the entry `length` later, or `no_shift`.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t shift_at(Offset entry, Offset length) const {
    const Index from = factors.A.columns[entry];
    const Index to = factors.A.columns[entry + length];
    if (to < from || to - from > longest_stride) return no_shift;
    std::int64_t total = 0;
    for (Index row = from + 1; row <= to; ++row) {
      if (shifts[row] == no_shift) return no_shift;
      total += shifts[row];
    }
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool follows(std::int64_t row, Offset length) const {
    if (shifts == nullptr || row % longest_run == 0 || length == 0 || length != factors.A.length(row - 1)) return false;
    const Offset first = factors.A.offsets[row - 1];
    // The shift is later read off the first product.
    const Stretch<Offset> opening = factors.row_for(first);
    const std::int64_t shift = shift_at(first, length);
    if (shift == no_shift || opening.begin == opening.end) return false;
    for (Offset k = 1; k < length; ++k) {
      if (shift_at(first + k, length) != shift) return false;
    }
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION Bin choose(std::int64_t row, Offset length, std::int64_t products, Survey& tally) const {
    const bool merges = length <= merged_rows;
    if (merges && products <= limits.tiny_products) return Bin::merge;
    if (limits.dense_columns > 0) {
      ColumnRange<Index> range;
      for (Offset k = 0; k < length; ++k) range.merge(factors.range_after(factors.A.offsets[row] + k, -1));
      const std::int64_t further = range.width() <= limits.dense_columns ? 0 : range.width() / limits.dense_columns;
      if (further * length * limits.section_products <= products) {
        tally.widest_dense_row.merge(Greatest{range.width()});
        return Bin::dense;
      }
    }
    if (merges && products <= limits.merge_products) return Bin::merge;
    return products <= limits.hash_products ? Bin::small_hash : Bin::bitmap;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, Survey& tally) const {
    const Offset length = factors.A.length(row);
    RowTag tag = {Bin::bitmap, 0};
    if (length > limits.inspected_length) {
      ++tally.unseen_rows;
    } else {
      std::int64_t products = 0;
      Offset longest = 0;
      const Offset first = factors.A.offsets[row];
      if (length <= factors.prefetched_entries) factors.prefetch_rows(first);
      for (Offset k = 0; k < length; ++k) {
        const Stretch<Offset> stretch = factors.row_for(first + k);
        products += stretch.end - stretch.begin;
        longest = Kokkos::max(longest, stretch.end - stretch.begin);
      }
      tag = {choose(row, length, products, tally), follows(row, length)};
      tally.products += products;
      tally.least_entries += longest;
      tally.repeated_products += tag.follows * products;
      tally.repeated_rows += tag.follows;
    }
    tally.longest_a_row.merge(Greatest{length});
    tally.census.note(tag.bin);
    tags[row] = tag;
  }
};

template <class Exec, class Index, class Offset>
std::int64_t count_products(const Exec& exec, const Factors<Index, Offset>& factors) {
  const auto add = KOKKOS_LAMBDA(std::int64_t entry, Count & count) {
    count.value += factors.B.length(factors.A.columns[entry]);
  };
  return tally_indices<Count>("lacuna::spgemm::count_products", exec, factors.A.nnz, add).value;
}

template <class Exec, class Index, class Offset>
Survey survey_rows(const Exec& exec, const Factors<Index, Offset>& factors, const BinLimits& limits, Index* shifts,
                   RowTag* tags) {
  if (shifts != nullptr) find_shifts(exec, factors.B, limits.inspected_length, shifts);
  Survey survey = tally_indices<Survey>("lacuna::spgemm::survey", exec, factors.A.rows,
                                        SurveyRows<Index, Offset>{factors, limits, shifts, tags});
  if (survey.unseen_rows > 0) survey.products = count_products(exec, factors);
  return survey;
}

#define INSTANTIATE_PATTERN(Space, Index, Offset)                                                                      \
  template Survey survey_rows(const ExecutionSpaceOf<Space>&, const Factors<Index, Offset>&, const BinLimits&, Index*, \
                              RowTag*);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

}  // namespace lacuna::detail
