// The matrices of the HPCG problem, built on the device.
#pragma once

#include "grid.hpp"

#include <lacuna/csr.hpp>

namespace lacuna::hpcg {

/// The points of a grid whose coordinates are multiples of `stride`.
struct Sample {
  Grid grid;
  int stride;

  int count() const { return static_cast<int>(grid.points() / stride / stride / stride); }

  KOKKOS_FUNCTION Grid place(int k) const {
    const int across = grid.x / stride;
    const int along = grid.y / stride;
    return {k % across * stride, k / across % along * stride, k / across / along * stride};
  }
  KOKKOS_FUNCTION int row(const Grid& at) const { return (at.z * grid.y + at.y) * grid.x + at.x; }

  /// Calls `visit(column, value)` for the stencil around point k.
  template <class Visit>
  KOKKOS_FUNCTION void around(int k, const Visit& visit) const {
    const Grid at = place(k);
    for (int z = Kokkos::max(at.z - 1, 0); z < Kokkos::min(at.z + 2, grid.z); ++z) {
      for (int y = Kokkos::max(at.y - 1, 0); y < Kokkos::min(at.y + 2, grid.y); ++y) {
        for (int x = Kokkos::max(at.x - 1, 0); x < Kokkos::min(at.x + 2, grid.x); ++x) {
          visit(row({x, y, z}), x == at.x && y == at.y && z == at.z ? 26.0 : -1.0);
        }
      }
    }
  }
};

/// The rows of the grid's matrix at the sample's points.
template <class Space, class Offset>
Csr<double, Space, int, Offset> stencil_rows(const ExecutionSpaceOf<Space>& exec, const Sample& sample) {
  const Kokkos::RangePolicy<ExecutionSpaceOf<Space>, Kokkos::IndexType<int>> rows(exec, 0, sample.count());
  const Vector<Offset, Space> offsets("lacuna::hpcg::offsets", sample.count() + 1);
  Offset nnz = 0;
  Kokkos::parallel_scan(
      "lacuna::hpcg::count", rows,
      KOKKOS_LAMBDA(int k, Offset& sum, bool is_final) {
        sample.around(k, [&](int, double) { ++sum; });
        if (is_final) offsets(k + 1) = sum;
      },
      nnz);
  const Vector<int, Space> columns(Kokkos::view_alloc(Kokkos::WithoutInitializing, "lacuna::hpcg::columns"), nnz);
  const Vector<double, Space> values(Kokkos::view_alloc(Kokkos::WithoutInitializing, "lacuna::hpcg::values"), nnz);
  Kokkos::parallel_for(
      "lacuna::hpcg::fill", rows, KOKKOS_LAMBDA(int k) {
        Offset next = offsets(k);
        sample.around(k, [&](int column, double value) {
          columns(next) = column;
          values(next++) = value;
        });
      });
  exec.fence();
  return {sample.count(), sample.grid.points(), offsets, columns, values};
}

}  // namespace lacuna::hpcg
