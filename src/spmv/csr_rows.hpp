// The `row_per_thread` variant on CSR. Its loads are not coalesced, but it reads no table and meets at no barrier, so
// it is the quickest way through a small matrix of short rows.
#pragma once

#include "formats/pattern.hpp"
#include "spmv/row_per_thread.hpp"
#include "spmv/sum_products.hpp"

namespace lacuna::detail {

template <class Value, class Scalar, class Index, class Offset>
struct CsrRowSum {
  static constexpr int batch = slot_batch<Scalar>;

  const Offset* offsets;
  const Index* columns;
  const Value* values;
  const Scalar* x;

  KOKKOS_FORCEINLINE_FUNCTION RowSum<Scalar> operator()(std::int64_t row) const {
    const std::int64_t end = load_shared(offsets + row + 1);
    Scalar sum(0);
    LACUNA_NO_UNROLL
    for (std::int64_t first = load_shared(offsets + row); first < end; first += batch) {
      Index places[batch];
      Value stored[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        places[step] = load_shared_if(step < end - first, columns + first, step, Index{-1});
        stored[step] = load_shared_if(step < end - first, values + first, step);
      }
      sum += sum_products(stored, places, x);
    }
    return {row, sum};
  }
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void launch_csr_rows(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern, const Value* values,
                     const Product<Scalar, Space>& product) {
  static const std::string label = "lacuna::spmv::csr_rows";
  const CsrRowSum<Value, Scalar, Index, Offset> sum_at{pattern.offsets, pattern.columns, values, product.x};
  if (product.dots != nullptr) return launch_row_per_thread(label, exec, pattern.rows, sum_at, product);
  // With no sums over a team to form, a plain launch will do, which takes the host less time.
  const Finish<Scalar> finish = product.finish;
  for_each_index(
      label, exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        Dots<Scalar> unused;
        finish(row, sum_at(row).sum, unused);
      });
}

}  // namespace lacuna::detail
