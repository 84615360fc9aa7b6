// The `row_per_thread` variant. The padded formats put the same slot of neighbouring rows side by side, so the loads
// of neighbouring lanes are coalesced with no staging.
#pragma once

#include "kernels/spmv/product.hpp"
#include "matrix/formats/slots.hpp"

#include <string>

namespace lacuna::detail {

/// The loads that a lane keeps in flight.
template <class Scalar>
inline constexpr int slot_batch = is_complex<Scalar> ? 4 : 8;

template <class Scalar>
struct RowSum {
  std::int64_t row;
  Scalar sum;
};

/// Kernels multiply padding like any other zero, which is right unless x or the padding is not finite. That leaves a
/// NaN, and only then is the row summed again without its padding. A row with bad indices stays NaN.
template <class Row, class Value, class Scalar>
KOKKOS_FUNCTION Scalar sum_without_padding(const Row& row, const Value* values, const Scalar* x) {
  Scalar sum = row.count < 0 ? not_a_number<Scalar>() : Scalar(0);
  visit_entries(row, values, [&](auto column, const Value& value) {
    sum += in_range(column, row.cols) ? Scalar(value) * x[column] : not_a_number<Scalar>();
  });
  return sum;
}

/// `sum_at(place)` gives a RowSum.
template <class SumAt, class Scalar>
struct RowPerThread {
  static constexpr int lanes = 128;

  SumAt sum_at;
  std::int64_t rows;
  Finish<Scalar> finish;
  TileOrder order;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Dots<Scalar> dots;
    for_each_lane<lanes>(team, [&](int lane) {
      const std::int64_t place = std::int64_t{order.place_of(team)} * lanes + lane;
      if (place >= rows) return;
      const RowSum<Scalar> result = sum_at(place);
      if (in_range(result.row, rows)) finish(result.row, result.sum, dots);
    });
    finish.template store<lanes>(team, order.place_of(team), dots);
  }
};

template <class SumAt, class Scalar, class Space>
void launch_row_per_thread(const std::string& label, const ExecutionSpaceOf<Space>& exec, std::int64_t rows,
                           const SumAt& sum_at, const Product<Scalar, Space>& product) {
  using Kernel = RowPerThread<SumAt, Scalar>;
  // As many as fit without spilling registers, which costs spmv/stencil7 19%.
  constexpr int resident = is_complex<Scalar> ? 6 : (sizeof(Scalar) > sizeof(float) ? 8 : 10);
  const std::int64_t count = divide_up(rows, Kernel::lanes);
  product.run(exec, count, [&](const Finish<Scalar>& finish) {
    if (count > 0)
      Kokkos::parallel_for(label, teams<Kernel::lanes, resident>(exec, count),
                           Kernel{sum_at, rows, finish, product.order});
  });
}

}  // namespace lacuna::detail
