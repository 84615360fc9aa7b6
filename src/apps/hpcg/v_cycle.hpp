// The preconditioner of the HPCG problem. With `rows`, `cols` and `apply`, it is an Operator like any plan.
#pragma once

#include "domains.hpp"
#include "smoother.hpp"

#include <memory>
#include <optional>

namespace lacuna::hpcg {

/// As in the benchmark, each rank sweeps its own points, with those of the others as they were when the sweep began.
template <class Domain>
class VCycle {
 public:
  using Space = typename Domain::Space;
  using Exec = ExecutionSpaceOf<Space>;

  VCycle(const Domain& domain, const Box& box, const typename Domain::Matrix& A, Order order, int depth = levels)
      : even_{box, 2},
        smoother_(domain.ranks.together([&] { return BlockSmoother(domain.exec, domain.block(A), order); })) {
    if (depth == 1) return;
    // Injection reads the residual at an eighth of the points, so only those rows are multiplied.
    even_rows_ = domain.plan(domain.matrix(even_));
    if (box.ranks.points() > 1) ghosts_ = domain.plan(domain.matrix({.box = box, .ghosts_only = true}));
    domain.ranks.together([&] {
      own_b_ = Vector<double, Space>("lacuna::hpcg::b", ghosts_ ? rows() : 0);
      coarse_b_ = Vector<double, Space>("lacuna::hpcg::b", even_.count());
      coarse_x_ = Vector<double, Space>("lacuna::hpcg::x", even_.count());
    });
    const Box coarse{box.grid.halved(), box.ranks, box.at};
    coarser_ = std::make_unique<VCycle>(domain, coarse, domain.matrix({coarse}), order, depth - 1);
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
    if (!ghosts_) return smoother_.sweep(exec, b, x);
    Kokkos::deep_copy(exec, own_b_, b);
    ghosts_->apply(exec, -1.0, x, 1.0, own_b_);
    smoother_.sweep(exec, own_b_, x);
  }

 private:
  using BlockSmoother = Smoother<Space, typename Domain::Matrix::offset_type>;

  Sample even_;
  BlockSmoother smoother_;
  std::optional<typename Domain::Plan> even_rows_;
  std::optional<typename Domain::Plan> ghosts_;
  Vector<double, Space> own_b_;  ///< b less the terms of the other ranks' points.
  Vector<double, Space> coarse_b_;
  Vector<double, Space> coarse_x_;
  std::unique_ptr<VCycle> coarser_;
};

}  // namespace lacuna::hpcg
