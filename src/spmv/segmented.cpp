// The product in COO, as a segmented sum. A row belongs to the team in whose share it starts, so no sum is carried
// between teams, and the kernel needs neither workspace nor atomics.
#include "core/instantiate.hpp"
#include "formats/pattern.hpp"
#include "platform/cache_hints.hpp"
#include "spmv/multiply.hpp"
#include "spmv/sums.hpp"

#include <string>

namespace lacuna::detail {

template <class Value, class Scalar, class Index>
struct SegmentedSum {
  static constexpr int lanes = 256;
  static constexpr int resident = is_complex<Scalar> ? 3 : 5;
  static constexpr int batch = 4;
  static constexpr int staged = lanes * batch;
  /// The staged entries beyond a team's share complete its last row, unless that is long.
  static constexpr int share = staged - 64;
  static constexpr int chunk = 16;

  struct Scratch {
    Scalar products[staged];
    Scalar chunk_sums[staged / chunk];
    Index rows[staged];
  };

  Coordinates<Index> coordinates;
  const Value* values;
  const Scalar* x;
  Scalar alpha;
  Scalar* y;

  /// The products of the entries `first`, `first + lanes` and so on; zero from `end` on.
  KOKKOS_FORCEINLINE_FUNCTION void multiply(std::int64_t first, std::int64_t end, Scalar (&products)[batch]) const {
    Index columns[batch];
    Value stored[batch];
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) {
      const std::int64_t k = first + step * lanes;
      columns[step] = load_once_if(k < end, coordinates.columns, k, -1);
      stored[step] = load_once_if(k < end, values, k);
    }
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) products[step] = load_shared_if(columns[step] >= 0, x, columns[step]);
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) products[step] *= Scalar(stored[step]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(std::int64_t first, int lane, Scratch& scratch) const {
    Index rows[batch];
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) {
      const std::int64_t k = first + lane + step * lanes;
      rows[step] = load_once_if(k < coordinates.nnz, coordinates.row_indices, k, -1);
    }
    Scalar products[batch];
    multiply(first + lane, coordinates.nnz, products);
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) {
      scratch.rows[lane + step * lanes] = rows[step];
      scratch.products[lane + step * lanes] = products[step];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Scalar sum_segment(const Scratch& scratch, int k) {
    const Index row = scratch.rows[k];
    Scalar sum(0);
    while (k < staged && scratch.rows[k] == row) {
      const bool whole_chunk = k % chunk == 0 && scratch.rows[k + chunk - 1] == row;
      sum += whole_chunk ? scratch.chunk_sums[k / chunk] : scratch.products[k];
      k += whole_chunk ? chunk : 1;
    }
    return sum;
  }

  /// The whole team adds the entries of `row` from `first` on.
  template <class Team>
  KOKKOS_FUNCTION void add_rest_of_row(const Team& team, Index row, std::int64_t first) const {
    const std::int64_t end =
        partition_point(first, coordinates.nnz, [&](std::int64_t k) { return coordinates.row_indices[k] == row; });
    Scalar part(0);
    for_each_lane<lanes>(team, [&](int lane) {
      Scalar sum(0);
      for (std::int64_t k = first + lane; k < end; k += staged) {
        Scalar products[batch];
        multiply(k, end, products);
        LACUNA_UNROLL
        for (const Scalar& product : products) sum += product;
      }
      part += sum;
    });
    const Scalar total = sum_over_lanes<lanes>(team, part);
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] { y[row] += alpha * total; });
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& scratch = scratch_of<Scratch>(team);
    const std::int64_t first = std::int64_t{team.league_rank()} * share;
    const Index earlier_row = first > 0 ? coordinates.row_indices[first - 1] : -1;
    for_each_lane<lanes>(team, [&](int lane) { stage(first, lane, scratch); });
    team.team_barrier();
    for_each_lane<lanes>(team, [&](int lane) {
      if (lane >= staged / chunk || scratch.rows[lane * chunk] != scratch.rows[lane * chunk + chunk - 1]) return;
      scratch.chunk_sums[lane] = sum_chunk<chunk>(scratch.products, lane);
    });
    team.team_barrier();
    for_each_lane<lanes>(team, [&](int lane) {
      for (int k = lane; k < share; k += lanes) {
        const Index row = scratch.rows[k];
        if (row >= 0 && row != (k > 0 ? scratch.rows[k - 1] : earlier_row)) y[row] += alpha * sum_segment(scratch, k);
      }
    });
    const Index last_row = scratch.rows[share - 1];
    if (last_row >= 0 && last_row != earlier_row && last_row == scratch.rows[staged - 1]) {
      add_rest_of_row(team, last_row, first + staged);
    }
  }
};

template <class Value, class Scalar, class Space, class Index>
void add_product(const ExecutionSpaceOf<Space>& exec, Scalar alpha, const Coo<Value, Space, Index>& A, const Scalar* x,
                 Scalar* y) {
  if (A.nnz() == 0) return;
  using Kernel = SegmentedSum<Value, Scalar, Index>;
  static const std::string label = "lacuna::spmv::segmented";
  const auto policy = teams<Kernel::lanes, Kernel::resident>(exec, divide_up(A.nnz(), Kernel::share));
  Kokkos::parallel_for(label, with_scratch<typename Kernel::Scratch>(policy),
                       Kernel{coordinates_of(A), A.values().data(), x, alpha, y});
}

#define INSTANTIATE(Value, Scalar, Space, Index)                                                                    \
  template void add_product(const ExecutionSpaceOf<Space>&, Scalar, const Coo<Value, Space, Index>&, const Scalar*, \
                            Scalar*);
LACUNA_FOR_EACH_COO_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
