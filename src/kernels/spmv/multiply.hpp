// The product in each storage. Each enqueues on `exec`, and needs a valid matrix with at least one stored value.
#pragma once

#include "base/message.hpp"
#include "device/overlap.hpp"
#include "kernels/spmv/product.hpp"
#include "kernels/spmv/rules.hpp"
#include "matrix/formats/sliced_dia.hpp"

#include <lacuna/error.hpp>
#include <lacuna/formats.hpp>

namespace lacuna::detail {

/// Ell, Dia, Sell and SlicedDia.
template <class Matrix, class Scalar, class Space>
void multiply(const ExecutionSpaceOf<Space>& exec, const Matrix& A, const Product<Scalar, Space>& product);

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply(const ExecutionSpaceOf<Space>& exec, const Bsr<Value, Space, Index, Offset>& A,
              const Product<Scalar, Space>& product);

/// With no analysis. It takes no fusion.
template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A,
              const Product<Scalar, Space>& product);

/// Finishes each row as if it had no entries.
template <class Scalar, class Space>
void finish_rows(const ExecutionSpaceOf<Space>& exec, std::int64_t rows, const Product<Scalar, Space>& product);

/// y += alpha * A * x, for sorted coordinates.
template <class Value, class Scalar, class Space, class Index>
void add_product(const ExecutionSpaceOf<Space>& exec, Scalar alpha, const Coo<Value, Space, Index>& A, const Scalar* x,
                 Scalar* y);

/// Throws ShapeError unless x and y suit a matrix of this size with these arrays of values.
template <class Scalar, class Space, class... Values>
void check_vectors(const char* call, std::int64_t rows, std::int64_t cols, const Vector<const Scalar, Space>& x,
                   const Vector<Scalar, Space>& y, const Values&... values) {
  require_extent(call, "x", x.size(), cols, "one for each column of the matrix");
  require_extent(call, "y", y.size(), rows, "one for each row of the matrix");
  if (overlap(x, y)) throw ShapeError(message(call, ": y overlaps x"));
  if ((overlap(values, y) || ...)) throw ShapeError(message(call, ": y overlaps the values of the matrix"));
}

/// If the term alpha * A * x vanishes, does what is left of the product and returns true.
template <class Scalar, class Space>
bool finish_if_trivial(const ExecutionSpaceOf<Space>& exec, std::int64_t rows, bool has_values,
                       Product<Scalar, Space> product) {
  if (has_values && product.finish.alpha != Scalar(0)) return false;
  product.finish.alpha = Scalar(0);
  finish_rows<Scalar, Space>(exec, rows, product);
  return true;
}

}  // namespace lacuna::detail
