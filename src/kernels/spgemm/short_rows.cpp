// Values for short rows whose pattern is known. One such row would leave most lanes idle while it waits for memory, so
// a warp takes as many neighbours as fit its scratch, and spreads all their products over its lanes. A product's
// place is found by bisection within its own row.
#include "device/instantiate.hpp"
#include "kernels/spgemm/kernels.hpp"
#include "kernels/spgemm/sums.hpp"

#include <limits>

namespace lacuna::detail {

template <int Lanes, class Scalar, class Index, class Offset>
struct ShortRowValues {
  ProductValues<Scalar, Index, Offset> product;
  BinRows<Index> rows;
  int rows_per_item;
  int capacity;
  bool masked;

  /// Where a row of C lies in scratch.
  struct Span {
    std::uint16_t first;
    std::uint16_t count;
  };
  struct Term {
    Scalar weight;
    Span span;
  };
  using Results = Batch<Lanes, Offset>;
  using Entries = Batch<Lanes, Offset, Span>;
  using Products = Batch<Lanes, Offset, Term>;
  static constexpr int depth = products_in_flight<Lanes>;

  static int scratch_bytes(int capacity) {
    return Results::scratch_bytes + Entries::scratch_bytes + Products::scratch_bytes +
           ScratchArrays::bytes<Scalar>(capacity) + ScratchArrays::bytes<Index>(capacity);
  }

  /// The bisections go in step, for as long as the `longest` row needs.
  struct Locate {
    const Index* table;
    unsigned longest;

    KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index (&columns)[depth], const Term (&terms)[depth],
                                                int (&places)[depth]) const {
      int lasts[depth];
      LACUNA_UNROLL
      for (int i = 0; i < depth; ++i) {
        places[i] = terms[i].span.first;
        lasts[i] = places[i] + terms[i].span.count - 1;
      }
      for (int left = static_cast<int>(longest); left > 1; left -= left >> 1) {
        LACUNA_UNROLL
        for (int i = 0; i < depth; ++i) {
          const int middle = Kokkos::min(places[i] + (left >> 1), lasts[i]);
          if (table[middle] <= columns[i]) places[i] = middle;
        }
      }
      LACUNA_UNROLL
      for (int i = 0; i < depth; ++i) places[i] = table[places[i]] == columns[i] ? places[i] : -1;
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    const Factors<Index, Offset>& factors = product.factors;
    Results results(scratch);
    Entries entries(scratch);
    Products products(scratch);
    Scalar* const sums = scratch.take<Scalar>(capacity);
    Index* const table = scratch.take<Index>(capacity);
    for (unsigned item = share.first; item < share.end; item += share.step) {
      const unsigned wanted = item * rows_per_item + lane_in_step();
      const unsigned row = Kokkos::min<unsigned>(wanted, factors.A.rows - 1);
      const Stretch<Offset> in_a = {factors.A.offsets[row], factors.A.offsets[row + 1]};
      const Stretch<Offset> in_c = {product.C.offsets[row], product.C.offsets[row + 1]};
      const bool held = rows.holds(row) && wanted == row && lane_in_step() < rows_per_item;
      const int length = held ? static_cast<int>(in_c.end - in_c.begin) : 0;
      // From the first row that is still to be summed.
      int start = scan_lanes(length) - length;
      while (any_lane(start >= 0 && length > 0)) {
        const bool taken = start >= 0 && length > 0 && start + length <= capacity;
        results.load(taken ? in_c : Stretch<Offset>{});
        entries.load(taken ? in_a : Stretch<Offset>{},
                     Span{static_cast<std::uint16_t>(start), static_cast<std::uint16_t>(length)});
        int place = lane_in_step();
        results.visit_columns(product.C.columns, [&](bool exists, Index column) {
          if (exists) {
            table[place] = column;
            sums[place] = Scalar(0);
          }
          place += Lanes;
          return true;
        });
        sync_lanes();
        const Locate locate = {table, static_cast<unsigned>(greatest_of_lanes(taken ? length : 0))};
        for (typename Entries::Number first = 0; first < entries.size(); first += Lanes) {
          const auto [exists, from_row, entry, span] = entries.item(first);
          const Scalar weight = load_if(exists, product.a, entry);
          Stretch<Offset> stretch = exists ? factors.row_for(entry) : Stretch<Offset>{};
          if (masked) stretch = factors.clip(stretch, {table[span.first], table[span.first + span.count - 1]});
          products.load(stretch, Term{weight, span});
          add_products(product, products, locate, sums);
        }
        for (typename Results::Number first = 0; first < results.size(); first += Lanes) {
          const auto result = results.item(first);
          if (result.exists) product.c[result.entry] = sums[first + lane_in_step()];
        }
        start -= static_cast<int>(results.size());
      }
    }
  }
};

template <class Exec, class Scalar, class Index, class Offset>
void short_row_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                      bool masked) {
  constexpr int lanes = lanes_in_step<Exec>;
  using Kernel = ShortRowValues<lanes, Scalar, Index, Offset>;
  int together = short_rows_together(rows.items, product.C.nnz, lanes, exec.concurrency());
  // Under a mask each row of a batch may meet all of B, and the batch counts its products as offsets.
  if (masked && product.factors.B.nnz > std::numeric_limits<Offset>::max() / lanes) together = 1;
  const int capacity = short_row_entries;
  for_each_share<64>("lacuna::spgemm::short_rows", exec, divide_up(rows.items, together), is_gpu<Exec> ? 1 : 256,
                     Kernel::scratch_bytes(capacity), Kernel{product, rows, together, capacity, masked});
}

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(short_row_values<ExecutionSpaceOf<Space>, Scalar, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
