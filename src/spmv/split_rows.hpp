// The last step for rows that were cut into pieces. The sums of the pieces are added in a fixed order, where an atomic
// addition would let timing change the rounding.
#pragma once

#include "core/parallel.hpp"
#include "spmv/partition.hpp"

#include <string>

namespace lacuna::detail {

template <class Operands>
struct SplitRowSum {
  using Scalar = typename Operands::Scalar;
  static constexpr int rows_per_team = 4;
  static constexpr int loads_in_flight = 16;

  Operands operands;
  const SplitRow<typename Operands::Index>* split_rows;
  std::int64_t count;
  const Scalar* piece_sums;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = std::int64_t{team.league_rank()} * rows_per_team;
    const auto here = static_cast<int>(Kokkos::min<std::int64_t>(+rows_per_team, count - first));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, here), [&](int i) {
      const auto split = split_rows[first + i];
      const Scalar* const terms = piece_sums + split.first_slot;
      Scalar total(0);
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, Kokkos::min(+vector_lanes, split.pieces)),
          [&](int lane, Scalar& sum) {
            for (int start = lane; start < split.pieces; start += vector_lanes * loads_in_flight) {
              LACUNA_UNROLL
              for (int step = 0; step < loads_in_flight; ++step) {
                const int k = start + step * vector_lanes;
                sum += k < split.pieces ? terms[k] : Scalar(0);
              }
            }
          },
          total);
      Kokkos::single(Kokkos::PerThread(team), [&] { operands.finish(split.row, total); });
    });
  }
};

template <class Exec, class Operands, class Partition>
void finish_split_rows(const Exec& exec, const Operands& operands, const Partition& partition,
                       const typename Operands::Scalar* piece_sums) {
  using Kernel = SplitRowSum<Operands>;
  const auto count = static_cast<std::int64_t>(partition.split_rows.size());
  if (count == 0) return;
  static const std::string label = "lacuna::spmv::split_rows";
  Kokkos::parallel_for(label, teams(exec, divide_up(count, Kernel::rows_per_team), Kernel::rows_per_team, vector_lanes),
                       Kernel{operands, partition.split_rows.data(), count, piece_sums});
}

}  // namespace lacuna::detail
