// Values for a pattern that is known. A vector of lanes takes a piece of a row of C, keeps its sums in scratch, and
// looks each product's column up: in a bitmap if the piece's columns lie close, and else by bisection. A row of any
// length is so cut into pieces that fit scratch and run side by side. The longer pieces of a very long row of A are
// summed where they lie in C.
#include "core/instantiate.hpp"
#include "core/scalar.hpp"
#include "spgemm/batch.hpp"
#include "spgemm/kernels.hpp"
#include "spgemm/locators.hpp"

namespace lacuna::detail {

template <int Lanes, class Scalar, class Index, class Offset>
struct LookupValues {
  ProductValues<Scalar, Index, Offset> product;
  BinRows<Index> rows;
  int capacity;
  bool masked;

  using Products = Batch<Lanes, Offset, Scalar>;
  static constexpr int depth = Lanes == 1 ? 1 : 4;
  /// Up to here, a turn for each row of B costs less than comparing the lanes' places.
  static constexpr int few_stretches = 4;

  /// Adds the products of one step. Those of one row of B have distinct places; the others take turns, in order.
  KOKKOS_FORCEINLINE_FUNCTION void add(Scalar* sums, int place, int stretch, const Scalar& a, const Scalar& b) const {
    const int first = from_lane(stretch, 0);
    const int stretches = from_lane(stretch, Lanes - 1) - first + 1;
    int turn = stretches <= few_stretches ? stretch - first : count_equal_before(place);
    if (place < 0) turn = -1;
    do {
      if (turn-- == 0) sums[place] = multiply_add(a, b, sums[place]);
      sync_lanes();
    } while (any_lane(turn >= 0));
  }

  template <class Locator>
  KOKKOS_FORCEINLINE_FUNCTION void sum_piece(Index row, const ColumnRange<Index>& range, bool clips,
                                             const Locator& locator, Products& batch, Scalar* sums) const {
    const Factors<Index, Offset>& factors = product.factors;
    const std::int64_t end = factors.A.offsets[row + 1];
    for (std::int64_t k = factors.A.offsets[row] + lane_in_step(); k - lane_in_step() < end; k += Lanes) {
      const Scalar weight = load_shared_if(k < end, product.a, k);
      const Stretch<Offset> stretch = k < end ? factors.row_for(k) : Stretch<Offset>{};
      batch.load(clips ? factors.clip(stretch, range) : stretch, weight);
      for (typename Products::Number first = 0; first < batch.size(); first += depth * Lanes) {
        int stretches[depth];
        Index columns[depth];
        Scalar values[depth];
        Scalar weights[depth];
        LACUNA_UNROLL
        for (int step = 0; step < depth; ++step) {
          const auto item = batch.item(first + step * Lanes);
          stretches[step] = item.stretch;
          weights[step] = item.payload;
          columns[step] = load_shared_if(item.exists, factors.B.columns, item.entry, Index{-1});
          values[step] = load_shared_if(item.exists, product.b, item.entry);
        }
        int places[depth];
        locator.locate(columns, places);
        LACUNA_UNROLL
        for (int step = 0; step < depth; ++step) {
          if (first + step * Lanes < batch.size())
            add(sums, places[step], stretches[step], weights[step], values[step]);
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    Products batch(scratch);
    Scalar* const sums = scratch.take<Scalar>(capacity);
    Index* const table = scratch.take<Index>(capacity);
    for (unsigned item = share.first; item < share.end; item += share.step) {
      const Index row = rows.row(item);
      if (row < 0) continue;
      const Offset begin = product.C.offsets[row];
      const auto length = static_cast<Index>(product.C.offsets[row + 1] - begin);
      const bool listed = rows.list != nullptr;
      const int step = RowCuts<Offset>{product.factors.A.offsets, product.C.offsets, capacity}.piece_length(row);
      std::int64_t first = listed ? std::int64_t{rows.list[item].piece} * step : 0;
      for (const std::int64_t end = listed ? first + 1 : length; first < end; first += step) {
        const auto count = static_cast<int>(Kokkos::min<std::int64_t>(step, length - first));
        const Index* const columns = product.C.columns + begin + first;
        Scalar* const values = product.c + begin + first;
        const ColumnRange<Index> range = {columns[0], columns[count - 1]};
        const bool clips = masked || count < length;
        if (count > capacity) {
          for (int i = lane_in_step(); i < count; i += Lanes) values[i] = Scalar(0);
          sum_piece(row, range, clips, SearchLocator<Lanes, Index>(columns, count), batch, values);
          continue;
        }
        for (int i = lane_in_step(); i < count; i += Lanes) sums[i] = Scalar(0);
        if (BitmapLocator<Lanes, Index>::fits(range, capacity)) {
          sum_piece(row, range, clips, BitmapLocator<Lanes, Index>(table, columns, count, range), batch, sums);
        } else {
          sum_piece(row, range, clips, SearchLocator<Lanes, Index>(table, columns, count), batch, sums);
        }
        for (int i = lane_in_step(); i < count; i += Lanes) values[i] = sums[i];
        sync_lanes();
      }
    }
  }
};

template <class Exec, class Scalar, class Index, class Offset>
void lookup_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                   int capacity, bool masked) {
  using Kernel = LookupValues<lanes_in_step<Exec>, Scalar, Index, Offset>;
  const bool in_pieces = rows.bin == Bin::long_row;
  const int bytes =
      Kernel::Products::scratch_bytes + ScratchArrays::bytes<Scalar>(capacity) + ScratchArrays::bytes<Index>(capacity);
  const int share = is_gpu<Exec> ? (rows.list != nullptr ? 1 : 8) : 256;
  for_each_share<80>(in_pieces ? "lacuna::spgemm::long_rows" : "lacuna::spgemm::short_rows", exec, rows.items, share,
                     bytes, Kernel{product, rows, capacity, masked});
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                                          \
  template void lookup_values(const ExecutionSpaceOf<Space>&, const ProductValues<Scalar, Index, Offset>&, \
                              const BinRows<Index>&, int, bool);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
