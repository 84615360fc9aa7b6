// A lane to a row of A with few entries. It keeps a cursor into each of their rows of B and always takes the lowest
// column, so the row of C comes out sorted with no table.
#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "device/warps.hpp"
#include "kernels/spgemm/kernels.hpp"

namespace lacuna::detail {

/// Calls `open(stretch)` for each row of B, then `take(k, entry)` for each product, where k counts the row's entries of
/// A and `entry` is one of B, and `finish(column)` after the last product of each column. The row has at most `Ways`
/// entries.
template <int Ways, class Index, class Offset, class Open, class Take, class Finish>
KOKKOS_FORCEINLINE_FUNCTION void merge_row(const Factors<Index, Offset>& factors, Offset first, int length,
                                           const Open& open, const Take& take, const Finish& finish) {
  constexpr Index exhausted = INT32_MAX;
  Stretch<Offset> rest[Ways];
  Index heads[Ways];
  const auto head_of = [&](const Stretch<Offset>& stretch) {
    return load_if(stretch.begin < stretch.end, factors.B.columns, stretch.begin, exhausted);
  };
  LACUNA_UNROLL
  for (int k = 0; k < Ways; ++k) heads[k] = load_if(k < length, factors.A.columns + first, k);
  LACUNA_UNROLL
  for (int k = 0; k < Ways; ++k) {
    rest[k].begin = load_if(k < length, factors.B.offsets, heads[k]);
    rest[k].end = load_if(k < length, factors.B.offsets + 1, heads[k]);
  }
  LACUNA_UNROLL
  for (int k = 0; k < Ways; ++k) {
    heads[k] = head_of(rest[k]);
    if (rest[k].begin < rest[k].end) open(rest[k]);
  }
  while (true) {
    Index column = exhausted;
    LACUNA_UNROLL
    for (int k = 0; k < Ways; ++k) column = Kokkos::min(column, heads[k]);
    if (column == exhausted) return;
    LACUNA_UNROLL
    for (int k = 0; k < Ways; ++k) {
      if (heads[k] != column) continue;
      take(k, rest[k].begin++);
      heads[k] = rest[k].begin < rest[k].end ? factors.B.columns[rest[k].begin] : exhausted;
    }
    finish(column);
  }
}

/// Calls `body(ways)` with a constant that is enough for the rows of all lanes.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void with_ways(int length, const Body& body) {
  if (any_lane(length > merged_rows / 2)) {
    body(std::integral_constant<int, merged_rows>());
  } else {
    body(std::integral_constant<int, merged_rows / 2>());
  }
}

/// A lane's row, which is empty if it is not in the bin.
template <class Offset>
struct MergedRow {
  std::int64_t row;
  bool held;
  Offset first = 0;
  int length = 0;

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION MergedRow(const Pattern<Index, Offset>& A, const BinRows<Index>& rows,
                                        std::int64_t lanes_row)
      : row(lanes_row), held(row < A.rows) {
    if (!held) return;
    first = A.offsets[row];
    const Offset end = A.offsets[row + 1];
    held = rows.holds(row);
    length = held ? static_cast<int>(end - first) : 0;
  }
};

template <int Lanes, class Index, class Offset>
struct MergePattern {
  Factors<Index, Offset> factors;
  BinRows<Index> rows;
  GrowingPattern<Index, Offset> C;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays /*scratch*/) const {
    for (unsigned item = share.first; item < share.end; item += share.step) {
      const MergedRow<Offset> mine(factors.A, rows, item * Lanes + lane_in_step());
      if (!any_lane(mine.held)) continue;
      factors.prefetch_rows(mine.first);
      Index* const columns = mine.held && C.columns != nullptr ? C.columns + C.offsets[mine.row] : nullptr;
      Index count = 0;
      with_ways(mine.length, [&](auto ways) {
        merge_row<decltype(ways)::value>(
            factors, mine.first, mine.length, [](const Stretch<Offset>&) {}, [](int, Offset) {},
            [&](Index column) {
              if (columns != nullptr) columns[count] = column;
              ++count;
            });
      });
      if (mine.held && C.columns == nullptr) C.offsets[mine.row] = count;
    }
  }
};

template <int Lanes, class Scalar, class Index, class Offset>
struct MergeValues {
  ProductValues<Scalar, Index, Offset> product;
  BinRows<Index> rows;
  Index* columns;
  int staged;

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const MergedRow<Offset>& mine, Scalar* to_values, Index* to_columns) const {
    with_ways(mine.length, [&](auto ways) {
      constexpr int count = decltype(ways)::value;
      Scalar weights[count];
      LACUNA_UNROLL
      for (int k = 0; k < count; ++k) weights[k] = load_if(k < mine.length, product.a + mine.first, k);
      Scalar sum(0);
      merge_row<count>(
          product.factors, mine.first, mine.length,
          [&](const Stretch<Offset>& stretch) {
            // The merge would otherwise wait for each row's values in turn.
            prefetch_on_device(product.b + stretch.begin);
            prefetch_on_device(product.b + (stretch.end - 1));
          },
          [&](int k, Offset entry) { sum = multiply_add(weights[k], product.b[entry], sum); },
          [&](Index column) {
            *to_values++ = sum;
            if (columns != nullptr) *to_columns++ = column;
            sum = Scalar(0);
          });
    });
  }

  // Lanes that each wrote their own row would touch a cache line apiece, so the rows pass through scratch if they fit.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    Scalar* const staged_values = scratch.take<Scalar>(staged);
    Index* const staged_columns = scratch.take<Index>(columns != nullptr ? staged : 0);
    const Pattern<Index, Offset>& C = product.C;
    for (unsigned item = share.first; item < share.end; item += share.step) {
      const MergedRow<Offset> mine(product.factors.A, rows, item * Lanes + lane_in_step());
      const Offset begin = C.offsets[Kokkos::min<std::int64_t>(mine.row, C.rows)];
      const Offset first = from_lane(begin, 0);
      const Offset count = C.offsets[Kokkos::min<std::int64_t>((item + 1) * Lanes, C.rows)] - first;
      if (!any_lane(mine.held)) continue;
      product.factors.prefetch_rows(mine.first, product.b);
      if (count > staged || any_lane(!mine.held)) {
        multiply(mine, product.c + begin, columns != nullptr ? columns + begin : nullptr);
        continue;
      }
      multiply(mine, staged_values + (begin - first), staged_columns + (begin - first));
      sync_lanes();
      for (int i = lane_in_step(); i < count; i += Lanes) {
        product.c[first + i] = staged_values[i];
        if (columns != nullptr) columns[first + i] = staged_columns[i];
      }
      sync_lanes();
    }
  }
};

template <class Exec>
constexpr int merged_share = is_gpu<Exec> ? 1 : 4096;

template <class Exec, class Index, class Offset>
void merge_pattern(const Exec& exec, const Factors<Index, Offset>& factors, const BinRows<Index>& rows,
                   const GrowingPattern<Index, Offset>& C) {
  constexpr int lanes = lanes_in_step<Exec>;
  for_each_share<48>("lacuna::spgemm::merge_pattern", exec, divide_up(rows.items, lanes), merged_share<Exec>, 0,
                     MergePattern<lanes, Index, Offset>{factors, rows, C});
}

template <class Exec, class Scalar, class Index, class Offset>
void merge_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                  Index* columns) {
  constexpr int lanes = lanes_in_step<Exec>;
  const int staged = staged_entries(product.C.rows, product.C.nnz, lanes, sizeof(Scalar));
  const int bytes = ScratchArrays::bytes<Scalar>(staged) + ScratchArrays::bytes<Index>(columns != nullptr ? staged : 0);
  for_each_share<64>("lacuna::spgemm::merge_values", exec, divide_up(rows.items, lanes), merged_share<Exec>, bytes,
                     MergeValues<lanes, Scalar, Index, Offset>{product, rows, columns, staged});
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  LACUNA_INSTANTIATE(merge_pattern<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(merge_values<ExecutionSpaceOf<Space>, Scalar, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
