// Plain loops over a matrix on the host, for the references of --check.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/operation.hpp>

#include <numeric>
#include <vector>

namespace lacuna::apps {

template <class Scalar, class Offset>
using HostCsr = Csr<Scalar, Kokkos::HostSpace, std::int32_t, Offset>;

/// Calls `visit(column, value)` for each entry of a row.
template <class Scalar, class Offset, class Visit>
void visit_row(const HostCsr<Scalar, Offset>& A, int row, const Visit& visit) {
  for (Offset k = A.offsets()(row); k < A.offsets()(row + 1); ++k) visit(A.columns()(k), A.values()(k));
}

/// Calls `visit(row, column, value)` for each entry.
template <class Scalar, class Offset, class Visit>
void visit_entries(const HostCsr<Scalar, Offset>& A, const Visit& visit) {
  for (int row = 0; row < A.rows(); ++row) {
    visit_row(A, row, [&](int column, const Scalar& value) { visit(row, column, value); });
  }
}

/// The matrix of the entries that `list(add)` passes to `add(row, column, value)`, in that order within a row.
template <class Scalar, class Offset, class List>
HostCsr<Scalar, Offset> collect(int rows, int cols, const List& list) {
  std::vector<Offset> next(rows + std::size_t{1});
  list([&](int row, int, const Scalar&) { ++next[row + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  const Vector<Offset, Kokkos::HostSpace> offsets("lacuna::apps::offsets", next.size());
  const Vector<int, Kokkos::HostSpace> columns("lacuna::apps::columns", next.back());
  const Vector<Scalar, Kokkos::HostSpace> values("lacuna::apps::values", next.back());
  std::copy(next.begin(), next.end(), offsets.data());
  list([&](int row, int column, const Scalar& value) {
    columns(next[row]) = column;
    values(next[row]++) = value;
  });
  return {rows, cols, offsets, columns, values};
}

template <class Scalar, class Offset>
HostCsr<Scalar, Offset> operated(const HostCsr<Scalar, Offset>& A, Operation operation) {
  if (operation == Operation::none) return A;
  return collect<Scalar, Offset>(A.cols(), A.rows(), [&](const auto& add) {
    visit_entries(A, [&](int i, int j, Scalar value) {
      if constexpr (is_complex<Scalar>) {
        if (operation == Operation::conjugate_transpose) value = Kokkos::conj(value);
      }
      add(j, i, value);
    });
  });
}

}  // namespace lacuna::apps
