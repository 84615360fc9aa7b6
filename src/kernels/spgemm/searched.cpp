// Rows under a mask that meet far longer rows of B, nearly all of whose products the mask would drop. For each entry of
// A, the lanes of a warp walk the shorter of B's row and the mask's, and find its columns in the other by bisection.
#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "device/warps.hpp"
#include "kernels/spgemm/kernels.hpp"

namespace lacuna::detail {

template <class Exec, class Index, class Offset>
void find_searched_rows(const Exec& exec, const Factors<Index, Offset>& factors, const Pattern<Index, Offset>& mask,
                        std::int64_t longest_b_row, RowTag* tags) {
  for_each_share<64>(
      "lacuna::spgemm::find_searched_rows", exec, mask.rows, 256, 0, KOKKOS_LAMBDA(const Share& share, ScratchArrays) {
        for (unsigned row = share.first; row < share.end; row += share.step) {
          const std::int64_t kept = mask.length(row);
          if (kept == 0 || saved_by_search(longest_b_row, kept) <= 0) continue;
          std::int64_t saved = 0;
          for (std::int64_t k = std::int64_t{factors.A.offsets[row]} + lane_in_step(); k < factors.A.offsets[row + 1];
               k += lanes_in_step<Exec>) {
            saved += saved_by_search(factors.B.length(factors.A.columns[k]), kept);
          }
          saved = sum_of_lanes(saved);
          if (saved > 0 && lane_in_step() == 0) tags[row].bin = Bin::searched;
        }
      });
}

template <int Lanes, class Scalar, class Index, class Offset>
struct SearchedValues {
  ProductValues<Scalar, Index, Offset> product;
  BinRows<Index> rows;

  /// The products of one entry of A fall on distinct entries of C, so the lanes need not take turns.
  KOKKOS_FORCEINLINE_FUNCTION void add_products_of(Offset a_entry, Index row) const {
    const Pattern<Index, Offset>& B = product.factors.B;
    const Pattern<Index, Offset>& C = product.C;
    const Index inner = product.factors.A.columns[a_entry];
    const Scalar weight = product.a[a_entry];
    const bool walks_b = B.length(inner) <= C.length(row);
    const Offset steps = walks_b ? B.length(inner) : C.length(row);
    for (std::int64_t step = lane_in_step(); step < steps; step += Lanes) {
      const std::int64_t walked = (walks_b ? B.offsets[inner] : C.offsets[row]) + step;
      const std::int64_t found = walks_b ? C.find(row, B.columns[walked]) : B.find(inner, C.columns[walked]);
      if (found < 0) continue;
      Scalar& sum = product.c[walks_b ? found : walked];
      sum = multiply_add(weight, product.b[walks_b ? walked : found], sum);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays /*scratch*/) const {
    for (unsigned item = share.first; item < share.end; item += share.step) {
      const Index row = rows.row(item);
      if (row < 0) continue;
      for (std::int64_t i = lane_in_step(); i < product.C.length(row); i += Lanes) {
        product.c[product.C.offsets[row] + i] = Scalar(0);
      }
      for (Offset k = product.factors.A.offsets[row]; k < product.factors.A.offsets[row + 1]; ++k) {
        sync_lanes();
        add_products_of(k, row);
      }
    }
  }
};

template <class Exec, class Scalar, class Index, class Offset>
void searched_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product,
                     const BinRows<Index>& rows) {
  for_each_share<64>("lacuna::spgemm::searched", exec, rows.items, is_gpu<Exec> ? 8 : 256, 0,
                     SearchedValues<lanes_in_step<Exec>, Scalar, Index, Offset>{product, rows});
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  LACUNA_INSTANTIATE(find_searched_rows<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(searched_values<ExecutionSpaceOf<Space>, Scalar, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
