// The product with several vectors. Reading x and y outweighs reading the matrix here, so a compressed format would
// gain little, and one kernel on the CSR arrays serves every plan.
#pragma once

#include "device/buffer.hpp"
#include "kernels/spmv/partition.hpp"
#include "kernels/spmv/product.hpp"

#include <lacuna/csr.hpp>
#include <lacuna/spmv_fusion.hpp>

#include <optional>

namespace lacuna::detail {

/// Made as it is needed, and then kept.
template <class Space, class Index, class Offset>
struct SeveralVectorsWorkspace {
  std::optional<TilePartition<Space, Index, Offset>> long_rows;
  Buffer<Space> piece_sums;
  Buffer<Space> packed;
  TileOrder order;
};

template <class Scalar, class Space>
struct SeveralProducts {
  Scalar alpha;
  AnyVectors<const Scalar, Space> x;
  Scalar beta;
  AnyVectors<Scalar, Space> y;
  bool pack;  ///< First copy x so that the elements of each of its rows are adjacent.
  SeveralFusion<Scalar, Space> fusion;
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply_several(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A,
                      const SeveralProducts<Scalar, Space>& products,
                      SeveralVectorsWorkspace<Space, Index, Offset>& workspace);

}  // namespace lacuna::detail
