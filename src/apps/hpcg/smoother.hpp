// The symmetric Gauss-Seidel sweep of one rank's block.
#pragma once

#include <lacuna/gauss_seidel.hpp>
#include <lacuna/permute.hpp>

namespace lacuna::hpcg {

/// In multicolour order it sweeps a copy that is sorted by colour. The triangles of that copy are stored apart, so a
/// sweep from zero reads each entry once, and no colour reads the vectors at scattered places.
template <class Space, class Offset>
class Smoother {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<double, Space, int, Offset>;
  using Input = Vector<const double, Space>;
  using Output = Vector<double, Space>;

  Smoother(const Exec& exec, const Matrix& A, Order order) : sweeps_(plan(exec, A, order)) {}

  int rows() const { return sweeps_.rows(); }

  void apply(const Exec& exec, const Input& b, const Output& x) const {
    if (places_.size() == 0) return sweeps_.apply(exec, b, x);
    sort(exec, b, {});
    sweeps_.apply(exec, b_, x_);
    unsort(exec, x);
  }

  void sweep(const Exec& exec, const Input& b, const Output& x) const {
    if (places_.size() == 0) return sweeps_.sweep(exec, b, x);
    sort(exec, b, x);
    sweeps_.sweep(exec, b_, x_);
    unsort(exec, x);
  }

  // nvcc wants the functions that launch lambdas to be public.

  /// The colour of the first row comes last. A symmetric sweep leaves no residual in the colour that it starts with,
  /// and in the order of the colours those would be the points that injection reads.
  Vector<int, Space> order_by_color(const Exec& exec, const Matrix& A) {
    const Sweeps colored(exec, A, {.order = Order::multicolor, .fixed_values = true});
    const auto colors = colored.colors();
    const Vector<int, Space> order("lacuna::hpcg::order", A.rows());
    const auto places = places_ = Vector<int, Space>("lacuna::hpcg::places", A.rows());
    for (int color = static_cast<int>(colored.report().colors) - 1, first = 0; color >= 0; --color) {
      int count = 0;
      const auto number = KOKKOS_LAMBDA(int row, int& before, bool is_final) {
        if (colors(row) != color) return;
        if (is_final) order(places(row) = first + before) = row;
        ++before;
      };
      Kokkos::parallel_scan("lacuna::hpcg::order", all_rows(exec), number, count);
      first += count;
    }
    return order;
  }

  /// x may be empty.
  void sort(const Exec& exec, const Input& b, const Input& x) const {
    const auto places = places_;
    const Output sorted_b = b_;
    const Output sorted_x = x_;
    Kokkos::parallel_for(
        "lacuna::hpcg::sort", all_rows(exec), KOKKOS_LAMBDA(int row) {
          const double guess = x.size() > 0 ? x(row) : 0;
          sorted_b(places(row)) = b(row);
          if (x.size() > 0) sorted_x(places(row)) = guess;
        });
  }

  void unsort(const Exec& exec, const Output& x) const {
    const auto places = places_;
    const Output sorted = x_;
    Kokkos::parallel_for(
        "lacuna::hpcg::unsort", all_rows(exec), KOKKOS_LAMBDA(int row) { x(row) = sorted(places(row)); });
  }

 private:
  using Sweeps = GaussSeidel<double, Space, int, Offset>;
  using Rows = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>;

  Rows all_rows(const Exec& exec) const { return Rows(exec, 0, places_.extent_int(0)); }

  Sweeps plan(const Exec& exec, const Matrix& A, Order order) {
    if (order == Order::natural) return {exec, A, {.fixed_values = true}};
    const auto sorted = order_by_color(exec, A);
    b_ = Output("lacuna::hpcg::b", A.rows());
    x_ = Output("lacuna::hpcg::x", A.rows());
    return {exec, permute(exec, A, sorted, sorted), {.variant = SweepVariant::by_level, .fixed_values = true}};
  }

  Vector<int, Space> places_;  ///< Of each row in the sorted copy. Empty in natural order.
  Output b_;
  Output x_;
  Sweeps sweeps_;  ///< Last, since building it fills the others.
};

}  // namespace lacuna::hpcg
