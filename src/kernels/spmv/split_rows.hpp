// The last step for rows that were cut into pieces. The sums of the pieces are added in a fixed order, where an atomic
// addition would let timing change the rounding.
#pragma once

#include "device/teams.hpp"
#include "kernels/spmv/partition.hpp"
#include "kernels/spmv/product.hpp"

#include <string>

namespace lacuna::detail {

/// The sum of `count` terms `stride` apart, by one warp. It does not depend on the loads that a lane has in flight.
template <int loads_in_flight = 8, class Team, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_pieces(const Team& team, const Scalar* terms, int count, int stride = 1) {
  Scalar total(0);
  Kokkos::parallel_reduce(
      Kokkos::ThreadVectorRange(team, Kokkos::min(+Warp::lanes, count)),
      [&](int lane, Scalar& sum) {
        for (int start = lane; start < count; start += Warp::lanes * loads_in_flight) {
          LACUNA_UNROLL
          for (int step = 0; step < loads_in_flight; ++step) {
            const int k = start + step * Warp::lanes;
            sum += k < count ? terms[std::int64_t{k} * stride] : Scalar(0);
          }
        }
      },
      total);
  return total;
}

template <class Scalar, class Index>
struct SplitRows {
  const SplitRow<Index>* rows;
  std::int64_t count;
  Scalar* piece_sums;
  std::int64_t first_dot_slot;

  template <int loads_in_flight = 8, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void finish_row(const Team& team, std::int64_t i, const Finish<Scalar>& finish) const {
    const SplitRow<Index> split = rows[i];
    const Scalar total = sum_pieces<loads_in_flight>(team, piece_sums + split.first_slot, split.pieces);
    Kokkos::single(Kokkos::PerThread(team), [&] {
      Dots<Scalar> dots;
      finish(split.row, total, dots);
      finish.store(first_dot_slot + i, dots);
    });
  }
};

template <class Scalar, class Index>
struct SplitRowSum {
  static constexpr int rows_per_team = 4;
  /// The launch lasts as long as its longest row, and has the registers to itself.
  static constexpr int loads_in_flight = 256 / sizeof(Scalar);

  SplitRows<Scalar, Index> splits;
  Finish<Scalar> finish;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for_each_thread<rows_per_team>(team, team.league_rank(), splits.count, [&](std::int64_t i) {
      splits.template finish_row<loads_in_flight>(team, i, finish);
    });
  }
};

template <class Exec, class Scalar, class Index>
void finish_split_rows(const Exec& exec, const SplitRows<Scalar, Index>& splits, const Finish<Scalar>& finish) {
  using Kernel = SplitRowSum<Scalar, Index>;
  if (splits.count == 0) return;
  static const std::string label = "lacuna::spmv::split_rows";
  Kokkos::parallel_for(label,
                       teams<Kernel::rows_per_team * Warp::lanes>(exec, divide_up(splits.count, Kernel::rows_per_team)),
                       Kernel{splits, finish});
}

}  // namespace lacuna::detail
