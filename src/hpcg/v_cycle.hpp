// The preconditioner of the HPCG problem. With `rows`, `cols` and `apply`, it is an Operator like any plan.
#pragma once

#include "stencil.hpp"

#include <lacuna/gauss_seidel.hpp>
#include <lacuna/spmv_plan.hpp>

#include <memory>
#include <optional>

namespace lacuna::hpcg {

template <class Space, class Offset>
class VCycle {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<double, Space, int, Offset>;

  VCycle(const Exec& exec, const Grid& grid, const Matrix& A, Order order, int depth = levels)
      : even_{grid, 2}, smoother_(exec, A, {.order = order}) {
    if (depth == 1) return;
    // Injection reads the residual at an eighth of the points, so only those rows are multiplied.
    even_rows_.emplace(exec, stencil_rows<Space, Offset>(exec, even_));
    coarse_b_ = Vector<double, Space>("lacuna::hpcg::b", even_.count());
    coarse_x_ = Vector<double, Space>("lacuna::hpcg::x", even_.count());
    const Matrix coarse = stencil_rows<Space, Offset>(exec, {grid.halved(), 1});
    coarser_ = std::make_unique<VCycle>(exec, grid.halved(), coarse, order, depth - 1);
  }

  int rows() const { return smoother_.rows(); }
  int cols() const { return rows(); }

  void apply(const Exec& exec, const Vector<const double, Space>& b, const Vector<double, Space>& x) const {
    smoother_.apply(exec, b, x);
    if (!even_rows_) return;
    const Sample even = even_;
    const auto coarse_b = coarse_b_;
    const auto coarse_x = coarse_x_;
    const Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>> points(exec, 0, even.count());
    Kokkos::parallel_for(
        "lacuna::hpcg::inject", points, KOKKOS_LAMBDA(int k) { coarse_b(k) = b(even.row(even.place(k))); });
    even_rows_->apply(exec, -1.0, x, 1.0, coarse_b);
    coarser_->apply(exec, coarse_b, coarse_x);
    Kokkos::parallel_for(
        "lacuna::hpcg::correct", points, KOKKOS_LAMBDA(int k) { x(even.row(even.place(k))) += coarse_x(k); });
    smoother_.sweep(exec, b, x);
  }

 private:
  Sample even_;
  GaussSeidel<double, Space, int, Offset> smoother_;
  std::optional<SpmvPlan<double, Space, int, Offset>> even_rows_;
  Vector<double, Space> coarse_b_;
  Vector<double, Space> coarse_x_;
  std::unique_ptr<VCycle> coarser_;
};

}  // namespace lacuna::hpcg
