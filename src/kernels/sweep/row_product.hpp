// One triangle's share of a short row, read from the matrix's own arrays by one lane.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "graph/row_parts.hpp"

namespace lacuna::detail {

template <class Scalar, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Scalar row_product(const RowParts<Index, Offset>& parts, const Scalar* values, Part part,
                                               Index row, const Scalar* x) {
  constexpr int batch = 4;
  const auto span = parts.span(part, row);
  Scalar sum(0);
  LACUNA_NO_UNROLL
  for (Index first = 0; first < span.count; first += batch) {
    const auto entry = [&](int i) { return std::int64_t{span[first]} + i * span.step; };
    Index column[batch];
    LACUNA_UNROLL
    for (int i = 0; i < batch; ++i)
      column[i] = load_if(first + i < span.count, parts.pattern.columns, entry(i), Index{-1});
    LACUNA_UNROLL
    for (int i = 0; i < batch; ++i) {
      sum += load_if(column[i] >= 0, values, entry(i)) * load_if(column[i] >= 0, x, column[i]);
    }
  }
  return sum;
}

}  // namespace lacuna::detail
