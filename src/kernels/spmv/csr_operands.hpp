// What the kernels on CSR are given.
#pragma once

#include "kernels/spmv/product.hpp"
#include "matrix/formats/pattern.hpp"

namespace lacuna::detail {

template <class ValueType, class ScalarType, class IndexType, class OffsetType>
struct CsrOperands {
  using Value = ValueType;
  using Scalar = ScalarType;
  using Index = IndexType;
  using Offset = OffsetType;

  Pattern<Index, Offset> pattern;
  const Value* values;
  const Scalar* x;
  Finish<Scalar> finish;
};

}  // namespace lacuna::detail
