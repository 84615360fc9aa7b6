#include "solve/multigrid/thinned.hpp"

#include "device/instantiate.hpp"
#include "distributed/extended_rows.hpp"

namespace lacuna::detail {

/// The magnitude below which an entry is small, for each row.
template <class Scalar, class Space, class Index, class Offset>
void find_thinning_bars(const ExecutionSpaceOf<Space>& exec, const LocalRows<Scalar, Space, Index, Offset>& A,
                        Thinning how, RealOf<Scalar> bound, RealOf<Scalar>* bars) {
  const auto pattern = pattern_of(A.matrix);
  const Scalar* const values = A.matrix.values().data();
  const Index below = A.columns.below();
  for_each_index(
      "lacuna::multigrid::thinning_bars", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        RealOf<Scalar> largest = 0;
        for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
          if (how == Thinning::lump && pattern.columns[k] == row + below) continue;
          largest = Kokkos::max(largest, Kokkos::abs(values[k]));
        }
        bars[row] = how == Thinning::drop ? bound : bound * largest;
      });
}

template <class Scalar, class Space, class Index, class Offset>
RowAssembly<Scalar, Space, Index, Offset> leave_out_small_entries(const ExecutionSpaceOf<Space>& exec,
                                                                  const LocalRows<Scalar, Space, Index, Offset>& A,
                                                                  Thinning how, RealOf<Scalar> bound) {
  const Index* const columns = A.matrix.columns().data();
  const Scalar* const values = A.matrix.values().data();
  const Numbering numbering = A.columns.numbering();
  const auto bars = allocate<RealOf<Scalar>>(exec, "lacuna::multigrid::thinning_bars", A.matrix.rows());
  find_thinning_bars(exec, A, how, bound, bars.data());
  return select_entries(
      exec, A, A.rows, A.columns.owners(), nullptr, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        return Kokkos::abs(values[k]) < bars(row) ? -1 : numbering.global(columns[k]);
      });
}

template <class Scalar, class Space, class Index, class Offset>
RowAssembly<Scalar, Space, Index, Offset> leave_out_redundant_entries(const ExecutionSpaceOf<Space>& exec,
                                                                      const LocalRows<Scalar, Space, Index, Offset>& A,
                                                                      RealOf<Scalar> bound) {
  // A way round is sought among the nearest entries first, and among no more than these, lest a hub make it quadratic.
  constexpr int most_searched = 256;
  const Numbering numbering = A.columns.numbering();
  const auto bars = allocate<RealOf<Scalar>>(exec, "lacuna::multigrid::thinning_bars", A.columns.size());
  find_thinning_bars(exec, A, Thinning::lump, bound, bars.data() + numbering.below);
  A.columns.fill_ghosts(exec, bars.data());
  const ExtendedRows<Scalar, Space, Index, Offset> extended(exec, A, A.columns);
  const auto own = pattern_of(A.matrix);
  const auto around = pattern_of(extended.matrix);
  const Numbering wider = extended.columns.numbering();
  const Scalar* const values = A.matrix.values().data();
  const Scalar* const values_around = extended.matrix.values().data();
  return select_entries(
      exec, A, A.rows, A.columns.owners(), nullptr, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const std::int64_t column = numbering.global(own.columns[k]);
        const auto bar = bars(row + numbering.below);
        if (!(Kokkos::abs(values[k]) < bar) || column == numbering.first + row) return column;
        const Index target = wider.local(column);
        const std::int64_t begin = own.offsets[row];
        const std::int64_t end = own.offsets[row + 1];
        for (int step = 2; step < most_searched && (k - step / 2 >= begin || k + step / 2 < end); ++step) {
          const std::int64_t j = step % 2 == 0 ? k - step / 2 : k + step / 2;
          if (j < begin || j >= end || Kokkos::abs(values[j]) < bar) continue;
          const Offset onward = around.find(own.columns[j], target);
          if (onward >= 0 && Kokkos::abs(values_around[onward]) >= bars(own.columns[j])) return std::int64_t{-1};
        }
        return column;
      });
}

template <class Exec, class Matrix>
void restore_row_sums(const Exec& exec, const Matrix& whole, const Matrix& thinned) {
  using Scalar = typename Matrix::scalar_type;
  const auto* const before = whole.offsets().data();
  const auto* const after = thinned.offsets().data();
  const Scalar* const given = whole.values().data();
  Scalar* const kept = thinned.values().data();
  for_each_index(
      "lacuna::multigrid::restore_row_sums", exec, whole.rows(), KOKKOS_LAMBDA(std::int64_t row) {
        Scalar wanted(0);
        Scalar sum(0);
        for (auto k = before[row]; k < before[row + 1]; ++k) wanted += given[k];
        for (auto k = after[row]; k < after[row + 1]; ++k) sum += kept[k];
        // What has cancelled cannot be scaled back.
        if (!(100 * Kokkos::abs(sum) > Kokkos::abs(wanted))) return;
        for (auto k = after[row]; k < after[row + 1]; ++k) kept[k] *= wanted / sum;
      });
}

/// Adds the entries that a row has lost to its diagonal.
template <class Exec, class Rows, class Scalar>
void lump_lost_entries(const Exec& exec, const Rows& whole, const Scalar* given, const Rows& thinned) {
  const auto before = pattern_of(whole.matrix);
  const auto after = pattern_of(thinned.matrix);
  const Numbering columns_before = whole.columns.numbering();
  const Numbering columns_after = thinned.columns.numbering();
  Scalar* const kept = thinned.matrix.values().data();
  for_each_index(
      "lacuna::multigrid::lump", exec, before.rows, KOKKOS_LAMBDA(std::int64_t row) {
        Scalar lost(0);
        auto next = after.offsets[row];
        for (auto k = before.offsets[row]; k < before.offsets[row + 1]; ++k) {
          const bool stays = next < after.offsets[row + 1] &&
                             columns_after.global(after.columns[next]) == columns_before.global(before.columns[k]);
          next += stays ? 1 : 0;
          lost += stays ? Scalar(0) : given[k];
        }
        const auto own = static_cast<std::int32_t>(row);
        kept[after.first_from(own, own + columns_after.below)] += lost;
      });
}

template <class Scalar, class Space, class Index, class Offset>
ThinnedRows<Scalar, Space, Index, Offset>::ThinnedRows(const Exec& exec, const Rows& A, Thinning how, double bound)
    : how_(how),
      assembly_(how == Thinning::lump ? leave_out_redundant_entries(exec, A, static_cast<RealOf<Scalar>>(bound))
                                      : leave_out_small_entries(exec, A, how, static_cast<RealOf<Scalar>>(bound))) {
  update_values(exec, A);
}

template <class Scalar, class Space, class Index, class Offset>
void ThinnedRows<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Rows& A) {
  assembly_.update_values(exec, A.matrix.values().data());
  if (how_ == Thinning::rescale) restore_row_sums(exec, A.matrix, result().matrix);
  if (how_ == Thinning::lump) lump_lost_entries(exec, A, A.matrix.values().data(), result());
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class ThinnedRows<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
