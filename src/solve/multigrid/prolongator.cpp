#include "solve/multigrid/prolongator.hpp"

#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "solve/multigrid/rules.hpp"

namespace lacuna::detail {

/// The entries of A that S has.
template <class Index, class Offset>
struct SmootherEntries {
  Pattern<Index, Offset> A;
  const std::uint8_t* strengths;
  std::int64_t longest_row;
  Index below;  ///< The column of the first row's diagonal.

  template <class Visit>
  KOKKOS_FUNCTION void operator()(std::int64_t row, const Visit& visit) const {
    if (A.length(row) > longest_row) return visit(static_cast<Index>(row + below));
    for (Offset k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      if (strengths == nullptr || strengths[k] != 0 || A.columns[k] == row + below) visit(A.columns[k]);
    }
  }
};

/// Its values are not set. If it has every entry of A, it shares A's pattern.
template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> outline_smoother(const ExecutionSpaceOf<Space>& exec,
                                                   const Csr<Scalar, Space, Index, Offset>& A,
                                                   const SmootherEntries<Index, Offset>& entries) {
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", A.rows() + std::int64_t{1});
  for_each_index(
      "lacuna::multigrid::smoother_lengths", exec, A.rows(), KOKKOS_LAMBDA(std::int64_t row) {
        Offset length = 0;
        entries(row, [&](Index) { ++length; });
        offsets(row) = length;
      });
  const std::int64_t nnz = counts_to_offsets(exec, offsets.data(), A.rows());
  const auto values = allocate<Scalar>(exec, "lacuna::csr::values", nnz);
  if (nnz == A.nnz()) return with_pattern_of(A, values);
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
  for_each_index(
      "lacuna::multigrid::smoother_columns", exec, A.rows(), KOKKOS_LAMBDA(std::int64_t row) {
        Offset k = offsets(row);
        entries(row, [&](Index column) { columns(k++) = column; });
      });
  return made_here(Csr<Scalar, Space, Index, Offset>(A.rows(), A.cols(), offsets, columns, values));
}

template <class Scalar, class Index, class Offset>
struct FillSmoother {
  Pattern<Index, Offset> A;
  const Scalar* a_values;
  const Scalar* inverse_diagonal;
  Pattern<Index, Offset> S;
  Scalar* s_values;
  const Offset* tentative_offsets;
  std::int64_t longest_row;
  Index below;
  RealOf<Scalar> omega;

  /// For an S with the pattern of A.
  KOKKOS_FUNCTION void operator()(Index row, std::int64_t k) const {
    s_values[k] = A.columns[k] == row + below ? Scalar(1 - omega) : -omega * inverse_diagonal[row] * a_values[k];
  }

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    Offset place = S.offsets[row];
    if (A.length(row) > longest_row) {
      s_values[place] = 1;
      return;
    }
    const Scalar factor = -omega * inverse_diagonal[row];
    Scalar dropped(0);
    Offset diagonal = place;
    for (Offset k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      const Index column = A.columns[k];
      if (column == row + below) diagonal = place;
      if (place < S.offsets[row + 1] && S.columns[place] == column) {
        s_values[place++] = factor * a_values[k];
      } else if (tentative_offsets[column + 1] > tentative_offsets[column]) {
        // A column with no aggregate is as good as a boundary, towards which P should fall off.
        dropped += a_values[k];
      }
    }
    s_values[diagonal] = 1 - omega + factor * dropped;
  }
};

template <class Scalar, class Space, class Index, class Offset>
SmoothedProlongator<Scalar, Space, Index, Offset>::SmoothedProlongator(const Exec& exec, const Rows& A,
                                                                       const Scalar* inverse_diagonal,
                                                                       double largest_eigenvalue, const Rows& tentative,
                                                                       const std::uint8_t* strengths)
    : tentative_(exec, tentative, A.columns), longest_row_(longest_ordinary_row(A.rows.global_size(), A.global_nnz())) {
  smoother_ = outline_smoother(exec, A.matrix, {pattern_of(A.matrix), strengths, longest_row_, A.columns.below()});
  shares_pattern_ = smoother_.nnz() == A.matrix.nnz();
  update_values(exec, A, inverse_diagonal, largest_eigenvalue);
  product_.emplace(exec, smoother_, tentative_.matrix);
}

template <class Scalar, class Space, class Index, class Offset>
void SmoothedProlongator<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Rows& rows,
                                                                      const Scalar* inverse_diagonal,
                                                                      double largest_eigenvalue) {
  const auto& A = rows.matrix;
  if (shares_pattern_) smoother_ = with_pattern_of(A, smoother_.values());
  const FillSmoother<Scalar, Index, Offset> fill{
      pattern_of(A),         A.values().data(),         inverse_diagonal,
      pattern_of(smoother_), smoother_.values().data(), tentative_.matrix.offsets().data(),
      longest_row_,          rows.columns.below(),      static_cast<RealOf<Scalar>>(4.0 / 3 / largest_eigenvalue)};
  if (shares_pattern_) {
    for_each_entry("lacuna::multigrid::fill_smoother", exec, fill.A, fill);
  } else {
    for_each_index("lacuna::multigrid::fill_filtered_smoother", exec, A.rows(), fill);
  }
  if (product_) product_->update_values(exec, smoother_, tentative_.matrix);
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class SmoothedProlongator<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
