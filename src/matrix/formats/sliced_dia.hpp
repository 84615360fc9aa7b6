// The layout behind Format::sliced_dia. It stores no column for an entry, like DIA, but a diagonal costs only the
// slices that have it, so it also suits grids with holes, several grids in one matrix, and several unknowns a node.
#pragma once

#include "device/warp.hpp"

#include <lacuna/detail/matrix_base.hpp>

#include <cstdint>

namespace lacuna::detail {

inline constexpr int dia_slice_height = Warp::lanes;

/// The values lie as in a Sell whose rows keep their order, with the padding of a Dia. Slot k of row i in slice s is in
/// column `i - i % period + offsets[slice_offsets[s] + k]`, so the rows of a node with `period` unknowns share offsets.
template <class Scalar, class Space, class Index>
class SlicedDia : public MatrixBase<Scalar, Space, Index> {
 public:
  SlicedDia(Index rows, Index cols, int period, const Vector<std::int64_t, Space>& slice_offsets,
            const Vector<Index, Space>& offsets, const Vector<Scalar, Space>& values)
      : SlicedDia::MatrixBase("SlicedDia", rows, cols),
        period_(period),
        slice_offsets_(slice_offsets),
        offsets_(offsets),
        values_(values) {}

  int period() const { return period_; }
  const Vector<std::int64_t, Space>& slice_offsets() const { return slice_offsets_; }
  const Vector<Index, Space>& offsets() const { return offsets_; }
  const Vector<Scalar, Space>& values() const { return values_; }
  std::int64_t bytes() const { return bytes_of(slice_offsets_, offsets_, values_); }

 private:
  int period_;
  Vector<std::int64_t, Space> slice_offsets_;
  Vector<Index, Space> offsets_;
  Vector<Scalar, Space> values_;
};

}  // namespace lacuna::detail
