// The matrices of the HPCG problem, built on the device.
#pragma once

#include "grid.hpp"

#include <lacuna/types.hpp>

namespace lacuna::hpcg {

/// The points of a rank's box whose coordinates are multiples of `stride`.
struct Sample {
  Box box;
  int stride = 1;
  bool ghosts_only = false;  ///< Their stencils keep only the points of other ranks.

  int count() const { return static_cast<int>(box.grid.points() / stride / stride / stride); }

  KOKKOS_FUNCTION Grid place(int k) const {
    const int across = box.grid.x / stride;
    const int along = box.grid.y / stride;
    return {k % across * stride, k / across % along * stride, k / across / along * stride};
  }
  KOKKOS_FUNCTION static int number(const Grid& at, const Grid& sizes) {
    return (at.z * sizes.y + at.y) * sizes.x + at.x;
  }
  KOKKOS_FUNCTION int row(const Grid& at) const { return number(at, box.grid); }

  /// Calls `visit(column, value)` for the stencil around point k. The columns count through one rank after another.
  template <class Visit>
  KOKKOS_FUNCTION void around(int k, const Visit& visit) const {
    const Grid at = place(k);
    const Grid& sizes = box.grid;
    const auto step = [](int coordinate, int size) { return coordinate < 0 ? -1 : (coordinate < size ? 0 : 1); };
    for (int neighbor = 0; neighbor < 27; ++neighbor) {
      const Grid to{at.x + neighbor % 3 - 1, at.y + neighbor / 3 % 3 - 1, at.z + neighbor / 9 - 1};
      const Grid hop{step(to.x, sizes.x), step(to.y, sizes.y), step(to.z, sizes.z)};
      const Grid owner{box.at.x + hop.x, box.at.y + hop.y, box.at.z + hop.z};
      if (step(owner.x, box.ranks.x) != 0 || step(owner.y, box.ranks.y) != 0 || step(owner.z, box.ranks.z) != 0)
        continue;
      if (ghosts_only && hop.x == 0 && hop.y == 0 && hop.z == 0) continue;
      const int there = row({to.x - hop.x * sizes.x, to.y - hop.y * sizes.y, to.z - hop.z * sizes.z});
      visit(std::int64_t{number(owner, box.ranks)} * sizes.x * sizes.y * sizes.z + there, neighbor == 13 ? 26.0 : -1.0);
    }
  }
};

template <class Space, class Column, class Offset>
struct Rows {
  Vector<Offset, Space> offsets;
  Vector<Column, Space> columns;
  Vector<double, Space> values;
};

/// The rows of the matrix at the sample's points.
template <class Space, class Column, class Offset>
Rows<Space, Column, Offset> stencil_rows(const ExecutionSpaceOf<Space>& exec, const Sample& sample) {
  const Kokkos::RangePolicy<ExecutionSpaceOf<Space>, Kokkos::IndexType<int>> rows(exec, 0, sample.count());
  const Vector<Offset, Space> offsets("lacuna::hpcg::offsets", sample.count() + 1);
  Offset nnz = 0;
  Kokkos::parallel_scan(
      "lacuna::hpcg::count", rows,
      KOKKOS_LAMBDA(int k, Offset& sum, bool is_final) {
        sample.around(k, [&](std::int64_t, double) { ++sum; });
        if (is_final) offsets(k + 1) = sum;
      },
      nnz);
  const Vector<Column, Space> columns(Kokkos::view_alloc(Kokkos::WithoutInitializing, "lacuna::hpcg::columns"), nnz);
  const Vector<double, Space> values(Kokkos::view_alloc(Kokkos::WithoutInitializing, "lacuna::hpcg::values"), nnz);
  Kokkos::parallel_for(
      "lacuna::hpcg::fill", rows, KOKKOS_LAMBDA(int k) {
        Offset end = offsets(k);
        sample.around(k, [&](std::int64_t column, double value) {
          // The points of other ranks come out of order.
          Offset next = end++;
          for (; next > offsets(k) && columns(next - 1) > column; --next) {
            columns(next) = columns(next - 1);
            values(next) = values(next - 1);
          }
          columns(next) = static_cast<Column>(column);
          values(next) = value;
        });
      });
  exec.fence();
  return {offsets, columns, values};
}

}  // namespace lacuna::hpcg
