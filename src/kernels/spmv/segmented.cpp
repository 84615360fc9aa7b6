// The product in COO, as a segmented sum. A row belongs to the team in whose share it starts, so no sum is carried
// between teams, and the kernel needs neither workspace nor atomics.
#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "kernels/spmv/multiply.hpp"
#include "matrix/formats/slots.hpp"

#include <string>

namespace lacuna::detail {

/// Each lane walks a few consecutive entries. It finishes the rows that lie among them, and adds to its last row what
/// the following lanes have of that.
template <class Value, class Scalar, class Index>
struct SegmentedSum {
  static constexpr int lanes = 256;
  static constexpr int resident = is_complex<Scalar> ? 3 : 5;
  static constexpr int batch = 4;
  static constexpr int span = lanes * batch;
  /// The lanes beyond a team's share only complete its last row, which they do unless that is long.
  static constexpr int share = span - 64;

  struct Scratch {
    Scalar leads[lanes];  ///< A lane's sum of the row that began before it.
    bool passes[lanes];   ///< Whether that row takes all of its entries.
  };

  struct Tail {
    Index row;  ///< -1 if no row of the team's begins in this lane.
    Scalar sum;
  };

  Coordinates<Index> coordinates;
  const Value* values;
  const Scalar* x;
  Scalar alpha;
  Scalar* y;

  /// -1 outside the list.
  KOKKOS_FORCEINLINE_FUNCTION Index row_of(std::int64_t k) const {
    return load_if(k >= 0 && k < coordinates.nnz, coordinates.row_indices, k, -1);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to_row(Index row, const Scalar& sum) const {
    if (in_range(row, coordinates.rows)) y[row] += alpha * sum;
  }

  /// The products of the entries from `first` on; zero from `end` on, and NaN for a column that is out of range.
  KOKKOS_FORCEINLINE_FUNCTION void multiply(std::int64_t first, std::int64_t end, Scalar (&products)[batch]) const {
    Index columns[batch];
    Value stored[batch];
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) {
      columns[step] = load_if(first + step < end, coordinates.columns, first + step, -1);
      stored[step] = load_if(first + step < end, values, first + step);
    }
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) {
      const Scalar otherwise = first + step < end ? not_a_number<Scalar>() : Scalar(0);
      products[step] = load_if(in_range(columns[step], coordinates.cols), x, columns[step], otherwise);
    }
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) products[step] *= Scalar(stored[step]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Tail walk(std::int64_t first, int lane, Scratch& scratch) const {
    Index rows[batch + 1];
    LACUNA_UNROLL
    for (int step = 0; step <= batch; ++step) rows[step] = row_of(first + step - 1);
    Scalar products[batch];
    multiply(first, coordinates.nnz, products);

    const bool owns = lane < share / batch;
    Scalar lead(0);
    Scalar sum(0);
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) {
      if (rows[step + 1] != rows[step]) {
        if (owns && rows[step] != rows[0]) add_to_row(rows[step], sum);
        sum = Scalar(0);
      }
      sum += products[step];
      if (rows[step + 1] == rows[0]) lead = sum;
    }
    scratch.leads[lane] = lead;
    scratch.passes[lane] = rows[batch] == rows[0];
    return {owns && rows[batch] != rows[0] ? rows[batch] : -1, sum};
  }

  /// The whole team adds the entries of `row` from `first` on.
  template <class Team>
  KOKKOS_FUNCTION void add_rest_of_row(const Team& team, Index row, std::int64_t first) const {
    const std::int64_t end =
        partition_point(first, coordinates.nnz, [&](std::int64_t k) { return coordinates.row_indices[k] == row; });
    Scalar part(0);
    for_each_lane<lanes>(team, [&](int lane) {
      Scalar sum(0);
      for (std::int64_t k = first + lane * batch; k < end; k += span) {
        Scalar products[batch];
        multiply(k, end, products);
        LACUNA_UNROLL
        for (const Scalar& product : products) sum += product;
      }
      part += sum;
    });
    const Scalar total = sum_over_lanes<lanes>(team, part);
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] { add_to_row(row, total); });
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& scratch = scratch_of<Scratch>(team);
    const std::int64_t first = std::int64_t{team.league_rank()} * share;
    const Index last_row = row_of(first + share - 1);
    const bool runs_on = last_row >= 0 && last_row != row_of(first - 1) && last_row == row_of(first + span);
    PerLane<Tail, lanes, Team> tails;
    for_each_lane<lanes>(team, [&](int lane) { tails[lane] = walk(first + lane * batch, lane, scratch); });
    team.team_barrier();
    for_each_lane<lanes>(team, [&](int lane) {
      auto [row, sum] = tails[lane];
      if (row < 0) return;
      for (int next = lane + 1; next < lanes; ++next) {
        sum += scratch.leads[next];
        if (!scratch.passes[next]) break;
      }
      add_to_row(row, sum);
    });
    if (runs_on) add_rest_of_row(team, last_row, first + span);
  }
};

template <class Value, class Scalar, class Space, class Index>
void add_product(const ExecutionSpaceOf<Space>& exec, Scalar alpha, const Coo<Value, Space, Index>& A, const Scalar* x,
                 Scalar* y) {
  if (A.nnz() == 0) return;
  using Kernel = SegmentedSum<Value, Scalar, Index>;
  static const std::string label = "lacuna::spmv::segmented";
  const auto policy =
      teams<Kernel::lanes, Kernel::resident, typename Kernel::Scratch>(exec, divide_up(A.nnz(), Kernel::share));
  Kokkos::parallel_for(label, policy, Kernel{coordinates_of(A), A.values().data(), x, alpha, y});
}

#define INSTANTIATE(Value, Scalar, Space, Index) LACUNA_INSTANTIATE(add_product<Value, Scalar, Space, Index>);
LACUNA_FOR_EACH_COO_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
