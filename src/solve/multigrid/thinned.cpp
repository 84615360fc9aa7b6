#include "solve/multigrid/thinned.hpp"

#include "device/instantiate.hpp"

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
RowAssembly<Scalar, Space, Index, Offset> choose_large_entries(const ExecutionSpaceOf<Space>& exec,
                                                               const LocalRows<Scalar, Space, Index, Offset>& A,
                                                               Thinning how, RealOf<Scalar> bound) {
  const auto pattern = pattern_of(A.matrix);
  const Scalar* const values = A.matrix.values().data();
  const Numbering columns = A.columns.numbering();
  const std::int64_t first = A.rows.first();
  const auto bars = allocate<RealOf<Scalar>>(exec, "lacuna::multigrid::thinning_bars", pattern.rows);
  for_each_index(
      "lacuna::multigrid::thinning_bars", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        RealOf<Scalar> largest = 0;
        for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
          if (how == Thinning::lump && pattern.columns[k] == row + columns.below) continue;
          largest = Kokkos::max(largest, Kokkos::abs(values[k]));
        }
        bars(row) = how == Thinning::drop ? bound : bound * largest;
      });
  return place_entries(
      exec, A, A.rows, A.columns.owners(), KOKKOS_LAMBDA(Index row, std::int64_t k) {
        if (!(Kokkos::abs(values[k]) < bars(row))) return Position{first + row, columns.global(pattern.columns[k])};
        return how == Thinning::lump ? Position{first + row, first + row} : Position{};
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

template <class Scalar, class Space, class Index, class Offset>
ThinnedRows<Scalar, Space, Index, Offset>::ThinnedRows(const Exec& exec, const Rows& A, Thinning how, double bound)
    : how_(how), assembly_(choose_large_entries(exec, A, how, static_cast<RealOf<Scalar>>(bound))) {
  update_values(exec, A);
}

template <class Scalar, class Space, class Index, class Offset>
void ThinnedRows<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Rows& A) {
  assembly_.update_values(exec, A.matrix.values().data());
  if (how_ == Thinning::rescale) restore_row_sums(exec, A.matrix, result().matrix);
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class ThinnedRows<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
