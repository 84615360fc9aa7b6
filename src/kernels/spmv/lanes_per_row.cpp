// The product on CSR without a plan. Only the mean row length is known, so that sets the lanes that share a row. A team
// finds its own long rows and puts all its lanes on each, which bounds the harm that they do. Nothing has
// checked the arrays, so a row with a bad offset or column gives NaN.
#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "kernels/spmv/multiply.hpp"
#include "kernels/spmv/product.hpp"
#include "kernels/spmv/rules.hpp"
#include "matrix/formats/slots.hpp"

#include <string>

namespace lacuna::detail {

template <class Operands>
struct VectorPerRowProduct {
  using Scalar = typename Operands::Scalar;
  static constexpr int team_lanes = 256;

  /// More entries than a whole team of average rows has, so that most teams skip the search for long rows.
  static constexpr int long_row = 8 * team_lanes;

  Operands operands;
  int rows_per_team;

  template <class NestedRange>
  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_row(const CheckedRow& row, const NestedRange& range) const {
    const auto* const columns = operands.pattern.columns + row.begin;
    const auto* const values = operands.values + row.begin;
    Scalar total(0);
    Kokkos::parallel_reduce(
        range,
        [&](std::int64_t k, Scalar& sum) {
          const auto column = columns[k];
          sum += Scalar(values[k]) *
                 load_if(in_range(column, operands.pattern.cols), operands.x, column, not_a_number<Scalar>());
        },
        total);
    return row.length < 0 ? not_a_number<Scalar>() : total;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const auto& pattern = operands.pattern;
    Dots<Scalar> unused;
    const std::int64_t first = std::int64_t{team.league_rank()} * rows_per_team;
    const auto end = Kokkos::min<std::int64_t>(first + rows_per_team, pattern.rows);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, static_cast<int>(end - first)), [&](int i) {
      const auto entries = CheckedRow::of(pattern, first + i);
      if (entries.length > long_row) return;
      const Scalar sum =
          sum_row(entries, Kokkos::ThreadVectorRange(team, Kokkos::max(0, static_cast<int>(entries.length))));
      Kokkos::single(Kokkos::PerThread(team), [&] { operands.finish(first + i, sum, unused); });
    });

    if (in_range(CheckedRow::between(pattern.offsets[first], pattern.offsets[end], pattern.nnz).length, long_row + 1))
      return;
    for (std::int64_t row = first; row < end; ++row) {
      const auto entries = CheckedRow::of(pattern, row);
      if (entries.length <= long_row) continue;
      const Scalar sum = sum_row(entries, Kokkos::TeamVectorRange(team, entries.length));
      Kokkos::single(Kokkos::PerTeam(team), [&] { operands.finish(row, sum, unused); });
    }
  }
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A,
              const Product<Scalar, Space>& product) {
  using Kernel = VectorPerRowProduct<CsrOperands<Value, Scalar, Index, Offset>>;
  static const std::string label = "lacuna::spmv::lanes_per_row";
  const int lanes = lanes_per_row(A.rows(), A.nnz());
  const int threads = Kernel::team_lanes / lanes;
  Kokkos::parallel_for(label, teams<Kernel::team_lanes>(exec, divide_up(A.rows(), threads), lanes),
                       Kernel{{pattern_of(A), A.values().data(), product.x, product.finish}, threads});
}

#define INSTANTIATE(Value, Scalar, Space, Index, Offset)                                          \
  template void multiply(const ExecutionSpaceOf<Space>&, const Csr<Value, Space, Index, Offset>&, \
                         const Product<Scalar, Space>&);
LACUNA_FOR_EACH_CSR_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
