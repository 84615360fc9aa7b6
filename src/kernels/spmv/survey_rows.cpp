// The sizes and sums of a matrix's rows, which a solver takes once in each solve.
#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "device/teams.hpp"
#include "matrix/formats/pattern.hpp"

#include <lacuna/detail/operator_model.hpp>

namespace lacuna::detail {

/// As many lanes share a row as give each one batch of an average row. A row too long for that gets the whole team.
template <class Value, class Scalar, class Index, class Offset>
struct RowSurvey {
  using Real = RealOf<Scalar>;
  static constexpr int lanes = 256;
  static constexpr int batch = 8;
  static constexpr int most_batches = 16;

  struct Tally {
    Real largest;
    Scalar sum;

    KOKKOS_FORCEINLINE_FUNCTION void merge(const Tally& other) {
      largest = other.largest > largest ? other.largest : largest;
      sum += other.sum;
    }
  };

  struct Scratch {
    Tally tallies[lanes];
    bool has_long_row;
  };

  Pattern<Index, Offset> pattern;
  const Value* values;
  Scalar* largest;
  Scalar* sums;
  int shift;  ///< A row has 2^shift lanes.

  KOKKOS_FORCEINLINE_FUNCTION Tally tally(std::int64_t first, std::int64_t end, int step) const {
    Tally found{0, Scalar(0)};
    for (; first < end; first += batch * step) {
      Value loaded[batch];
      LACUNA_UNROLL
      for (int k = 0; k < batch; ++k) loaded[k] = load_if(first + k * step < end, values + first, k * step);
      LACUNA_UNROLL
      for (const Value& value : loaded) found.merge({Kokkos::abs(value), Scalar(value)});
    }
    return found;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t row, const Tally* tallies, int count) const {
    Tally total = tallies[0];
    for (int k = 1; k < count; ++k) total.merge(tallies[k]);
    largest[row] = total.largest;
    sums[row] = total.sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_long(std::int64_t row) const {
    return pattern.length(row) > (most_batches * batch << shift);
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& scratch = scratch_of<Scratch>(team);
    const std::int64_t first = std::int64_t{team.league_rank()} * (lanes >> shift);
    const auto end = Kokkos::min<std::int64_t>(first + (lanes >> shift), pattern.rows);
    for_each_lane<lanes>(team, [&](int lane) {
      const std::int64_t row = first + (lane >> shift);
      if (lane == 0) scratch.has_long_row = false;
      if (row >= end || is_long(row)) return;
      const std::int64_t begin = pattern.offsets[row];
      scratch.tallies[lane] = tally(begin + lane % (1 << shift), pattern.offsets[row + 1], 1 << shift);
    });
    team.team_barrier();
    for_each_lane<lanes>(team, [&](int lane) {
      if (first + lane >= end) return;
      if (is_long(first + lane)) {
        scratch.has_long_row = true;
      } else {
        store(first + lane, scratch.tallies + (lane << shift), 1 << shift);
      }
    });
    team.team_barrier();
    if (!scratch.has_long_row) return;
    for (std::int64_t row = first; row < end; ++row) {
      if (!is_long(row)) continue;
      for_each_lane<lanes>(team, [&](int lane) {
        scratch.tallies[lane] = tally(std::int64_t{pattern.offsets[row]} + lane, pattern.offsets[row + 1], lanes);
      });
      team.team_barrier();
      Kokkos::single(Kokkos::PerTeam(team), [&] { store(row, scratch.tallies, lanes); });
      team.team_barrier();
    }
  }
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void survey_rows(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A, Scalar* largest,
                 Scalar* sums) {
  using Kernel = RowSurvey<Value, Scalar, Index, Offset>;
  static const std::string label = "lacuna::survey_rows";
  if (A.rows() == 0) return;
  int shift = 0;
  while (is_gpu<ExecutionSpaceOf<Space>> && shift < Warp::shift &&
         A.nnz() > (std::int64_t{A.rows()} * Kernel::batch << shift)) {
    ++shift;
  }
  const auto policy =
      teams<Kernel::lanes, 0, typename Kernel::Scratch>(exec, divide_up(A.rows(), Kernel::lanes >> shift));
  Kokkos::parallel_for(label, policy, Kernel{pattern_of(A), A.values().data(), largest, sums, shift});
}

#define INSTANTIATE(Value, Scalar, Space, Index, Offset) \
  template void survey_rows(const ExecutionSpaceOf<Space>&, const Csr<Value, Space, Index, Offset>&, Scalar*, Scalar*);
LACUNA_FOR_EACH_CSR_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
