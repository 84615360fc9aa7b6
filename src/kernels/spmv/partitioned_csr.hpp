// A CSR matrix with its work cut up: the storage behind the formats csr and short_csr.
#pragma once

#include "kernels/spmv/product.hpp"
#include "kernels/spmv/short_columns.hpp"

#include <lacuna/csr.hpp>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct PartitionedCsr {
  Csr<Scalar, Space, Index, Offset> matrix;
  CsrSchedule schedule{};
  TilePartition<Space, Index, Offset> partition;
  ShortColumns<Space, Index> short_columns;
  Vector<std::int32_t, Space> arrivals;
  mutable Buffer<Space> piece_sums;

  PartitionedCsr() = default;

  /// A must be valid. Waits for `exec`.
  PartitionedCsr(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                 const CsrSchedule& chosen)
      : matrix(A), schedule(chosen), partition(partition_rows<Space>(exec, pattern_of(A), chosen.shape)) {
    hold_piece_sums<Scalar>(exec);
    if (schedule.variant == SpmvVariant::tiled && !schedule.streams_from_memory && partition.split_rows.size() > 0) {
      arrivals = allocate_zeros<std::int32_t, Space>(exec, "lacuna::spmv::arrivals", partition.split_rows.size());
    }
  }

  template <class Sum>
  Sum* hold_piece_sums(const ExecutionSpaceOf<Space>& exec) const {
    return piece_sums.template hold<Sum>(exec, "lacuna::spmv::piece_sums", partition.pieces.size());
  }

  /// Without the matrix.
  std::int64_t bytes() const {
    return partition.bytes() + short_columns.bytes() + bytes_of(arrivals) + piece_sums.bytes();
  }
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply(const ExecutionSpaceOf<Space>& exec, const PartitionedCsr<Value, Space, Index, Offset>& A,
              const Product<Scalar, Space>& product);

}  // namespace lacuna::detail
