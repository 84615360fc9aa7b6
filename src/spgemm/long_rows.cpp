// Values for long rows whose pattern is known. A vector of lanes takes a piece of a row of C, keeps its sums in
// scratch, and looks each product's column up: in a bitmap if the piece's columns lie close, and else by bisection. A
// row of any length is so cut into pieces that fit scratch and run side by side. The longer pieces of a very long row
// of A are summed where they lie in C.
#include "core/instantiate.hpp"
#include "spgemm/kernels.hpp"
#include "spgemm/locators.hpp"
#include "spgemm/sums.hpp"

namespace lacuna::detail {

template <int Lanes, class Scalar, class Index, class Offset>
struct LongRowValues {
  ProductValues<Scalar, Index, Offset> product;
  BinRows<Index> rows;
  int capacity;
  bool masked;

  struct Term {
    Scalar weight;
  };
  using Products = Batch<Lanes, Offset, Term>;

  template <class Locator>
  KOKKOS_FORCEINLINE_FUNCTION void sum_piece(Index row, const ColumnRange<Index>& range, bool clips,
                                             const Locator& locator, Products& batch, Scalar* sums) const {
    const Factors<Index, Offset>& factors = product.factors;
    const std::int64_t end = factors.A.offsets[row + 1];
    const auto locate = [&](const auto& columns, const auto& /*terms*/, auto& places) {
      locator.locate(columns, places);
    };
    for (std::int64_t k = factors.A.offsets[row] + lane_in_step(); k - lane_in_step() < end; k += Lanes) {
      const Scalar weight = load_shared_if(k < end, product.a, k);
      const Stretch<Offset> stretch = k < end ? factors.row_for(k) : Stretch<Offset>{};
      batch.load(clips ? factors.clip(stretch, range) : stretch, Term{weight});
      add_products(product, batch, locate, sums);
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
void long_row_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                     int capacity, bool masked) {
  using Kernel = LongRowValues<lanes_in_step<Exec>, Scalar, Index, Offset>;
  const int bytes =
      Kernel::Products::scratch_bytes + ScratchArrays::bytes<Scalar>(capacity) + ScratchArrays::bytes<Index>(capacity);
  for_each_share<80>("lacuna::spgemm::long_rows", exec, rows.items, is_gpu<Exec> ? 1 : 256, bytes,
                     Kernel{product, rows, capacity, masked});
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                                            \
  template void long_row_values(const ExecutionSpaceOf<Space>&, const ProductValues<Scalar, Index, Offset>&, \
                                const BinRows<Index>&, int, bool);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
