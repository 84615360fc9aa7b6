#include "solve/precondition/inverse_diagonal.hpp"

#include "device/instantiate.hpp"
#include "kernels/sweep/split_matrix.hpp"
#include "kernels/sweep/unknowns.hpp"

namespace lacuna::detail {

template <class Exec, class Offset, class Scalar>
void invert_entries(const Exec& exec, std::int64_t rows, const Offset* places, const Scalar* entries, Scalar* inverse) {
  static const std::string label = "lacuna::jacobi::invert";
  for_each_index(
      label, exec, rows, KOKKOS_LAMBDA(std::int64_t row) { inverse[row] = Scalar(1) / entries[places[row]]; });
}

template <class Scalar, class Space>
InverseDiagonal<Scalar, Space>::InverseDiagonal(const char* call, const Exec& exec, const AnyMatrix<Scalar, Space>& A)
    : rows(A.row_partition()), values(allocate<Scalar>(exec, "lacuna::jacobi::inverse_diagonal", A.rows())) {
  A.visit(
      [&]<class Matrix>(const Matrix& block) { places_ = PlanFor<SplitMatrix, Matrix>::of(exec, block).split.splits; });
  update_values(call, exec, A);
}

template <class Scalar, class Space>
void InverseDiagonal<Scalar, Space>::update_values(const char* call, const Exec& exec,
                                                   const AnyMatrix<Scalar, Space>& A) {
  const auto check = [&]<class Matrix>(const Matrix& block) {
    PlanFor<SplitMatrix, Matrix>{block, {std::get<Places<Matrix>>(places_), {}, {}}}.check_pivots(call, exec, block);
  };
  rows.ranks().together([&] { A.visit(check); }, {}, rows.first());
  matrix = A;
  refill(exec);
  exec.fence("lacuna::jacobi::invert");
}

template <class Scalar, class Space>
void InverseDiagonal<Scalar, Space>::refill(const Exec& exec) const {
  matrix.visit([&]<class Matrix>(const Matrix& block) {
    invert_entries<Exec, typename Matrix::offset_type, Scalar>(
        exec, block.rows(), std::get<Places<Matrix>>(places_).data(), block.values().data(), values.data());
  });
}

template <class Scalar, class Space>
void InverseDiagonal<Scalar, Space>::check_vectors(const char* call, const Vector<const Scalar, Space>& b,
                                                   const Vector<Scalar, Space>& x, bool in_place) const {
  if (check_sweep_vectors(call, matrix.rows(), matrix.values(), as_vectors(b), as_vectors(x)) && !in_place) {
    throw ShapeError(message(call, ": x is b, but they must be apart"));
  }
}

#define INSTANTIATE(Scalar, Space, ...) template class InverseDiagonal<Scalar, Space>;
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
