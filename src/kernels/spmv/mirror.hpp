// A symmetric matrix by diagonals holds each element twice. A product that takes the lower diagonals from the upper
// ones finds them in the cache, and so moves half the bytes. It multiplies the same numbers in the same order, so
// whether it does so can be decided anew for each set of values.
#pragma once

#include "kernels/spmv/product.hpp"

#include <lacuna/csr.hpp>
#include <lacuna/dia.hpp>

namespace lacuna::detail {

/// How the lower triangle follows from the upper.
enum class Mirror { none, symmetric, hermitian };

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value mirrored(Mirror mirror, const Value& upper) {
  return is_complex<Value> && mirror == Mirror::hermitian ? conjugate(upper) : upper;
}

/// Compares every pair. Waits for `exec`.
template <class Value, class Space, class Index>
Mirror find_mirror(const ExecutionSpaceOf<Space>& exec, const Dia<Value, Space, Index>& A);

/// Whether a sample of the entries have their mirror images. Waits for `exec`.
template <class Value, class Space, class Index, class Offset>
bool seems_mirrored(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A);

/// As the other products. `mirror` is what `find_mirror` gave, and not `none`.
template <class Value, class Scalar, class Space, class Index>
void multiply_mirrored(const ExecutionSpaceOf<Space>& exec, const Dia<Value, Space, Index>& A, Mirror mirror,
                       const Product<Scalar, Space>& product);

}  // namespace lacuna::detail
