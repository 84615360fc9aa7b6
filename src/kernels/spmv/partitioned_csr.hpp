// A CSR matrix with its work cut up: the storage behind the formats csr and short_csr.
#pragma once

#include "kernels/spmv/product.hpp"
#include "kernels/spmv/short_columns.hpp"

#include <lacuna/csr.hpp>

namespace lacuna::detail {

/// All that depends on the pattern alone.
template <class Space, class Index, class Offset>
struct CsrWork {
  CsrSchedule schedule{};
  TilePartition<Space, Index, Offset> partition;
  ShortColumns<Space, Index> short_columns;
  Vector<std::int32_t, Space> arrivals;
  mutable Buffer<Space> piece_sums;

  template <class Sum>
  Sum* hold_piece_sums(const ExecutionSpaceOf<Space>& exec) const {
    return piece_sums.template hold<Sum>(exec, "lacuna::spmv::piece_sums", partition.pieces.size());
  }

  std::int64_t bytes() const {
    return partition.bytes() + short_columns.bytes() + bytes_of(arrivals) + piece_sums.bytes();
  }
};

template <class Scalar, class Space, class Index, class Offset>
struct PartitionedCsr : CsrWork<Space, Index, Offset> {
  Csr<Scalar, Space, Index, Offset> matrix;

  PartitionedCsr() = default;

  /// A must be valid. Waits for `exec`.
  PartitionedCsr(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                 const CsrSchedule& chosen)
      : matrix(A) {
    this->schedule = chosen;
    this->partition = partition_rows<Space>(exec, pattern_of(A), chosen.shape);
    this->template hold_piece_sums<Scalar>(exec);
    const std::int64_t split_rows = this->partition.split_rows.size();
    if (chosen.variant == SpmvVariant::tiled && !chosen.streams_from_memory && split_rows > 0)
      this->arrivals = allocate_zeros<std::int32_t, Space>(exec, "lacuna::spmv::arrivals", split_rows);
  }
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply_values(const ExecutionSpaceOf<Space>& exec, const CsrWork<Space, Index, Offset>& work,
                     const Pattern<Index, Offset>& pattern, const Value* values, const Product<Scalar, Space>& product);

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply(const ExecutionSpaceOf<Space>& exec, const PartitionedCsr<Value, Space, Index, Offset>& A,
              const Product<Scalar, Space>& product) {
  multiply_values<Value, Scalar, Space, Index, Offset>(exec, A, pattern_of(A.matrix), A.matrix.values().data(),
                                                       product);
}

}  // namespace lacuna::detail
