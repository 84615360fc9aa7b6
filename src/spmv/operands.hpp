// What every SpMV kernel is given, and the steps that all products begin with.
#pragma once

#include "core/parallel.hpp"
#include "formats/pattern.hpp"
#include "text/message.hpp"

#include <lacuna/csr.hpp>
#include <lacuna/error.hpp>

#include <functional>

namespace lacuna::detail {

/// Takes the finished sum of a row. Kernels call it exactly once a row.
template <class Scalar>
struct ScaleAndStore {
  Scalar alpha;
  Scalar beta;
  Scalar* y;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, const Scalar& sum) const {
    y[row] = beta == Scalar(0) ? alpha * sum : alpha * sum + beta * y[row];
  }
};

template <class ScalarType, class IndexType, class OffsetType>
struct Operands {
  using Scalar = ScalarType;
  using Index = IndexType;
  using Offset = OffsetType;

  Pattern<Index, Offset> pattern;
  const Scalar* values;
  const Scalar* x;
  ScaleAndStore<Scalar> finish;
};

template <class First, class Second>
bool overlap(const First& first, const Second& second) {
  const std::less<const void*> before;
  return first.size() > 0 && second.size() > 0 && before(first.data(), second.data() + second.size()) &&
         before(second.data(), first.data() + first.size());
}

/// Throws ShapeError unless the arguments fit together.
template <class Scalar, class Space, class Index, class Offset>
Operands<Scalar, Index, Offset> checked_operands(const char* call, Scalar alpha,
                                                 const Csr<Scalar, Space, Index, Offset>& A,
                                                 const Vector<const Scalar, Space>& x, Scalar beta,
                                                 const Vector<Scalar, Space>& y) {
  require_extent(call, "x", x.size(), A.cols(), "one for each column of the matrix");
  require_extent(call, "y", y.size(), A.rows(), "one for each row of the matrix");
  if (overlap(x, y)) throw ShapeError(message(call, ": y overlaps x"));
  if (overlap(A.values(), y)) throw ShapeError(message(call, ": y overlaps the values of the matrix"));
  return {pattern_of(A), A.values().data(), x.data(), {alpha, beta, y.data()}};
}

template <class Scalar>
struct ScaleOnly {
  Scalar beta;
  Scalar* y;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const { y[row] = beta == Scalar(0) ? Scalar(0) : beta * y[row]; }
};

/// If the term alpha * A * x vanishes, does what is left of the product and returns true.
template <class Exec, class Scalar, class Index, class Offset>
bool finish_if_trivial(const Exec& exec, const Operands<Scalar, Index, Offset>& operands) {
  if (operands.pattern.nnz > 0 && operands.finish.alpha != Scalar(0)) return false;
  static const std::string label = "lacuna::spmv::scale";
  for_each_index(label, exec, operands.pattern.rows, ScaleOnly<Scalar>{operands.finish.beta, operands.finish.y});
  return true;
}

}  // namespace lacuna::detail
