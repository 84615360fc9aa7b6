// The public product without a plan.
#include "device/instantiate.hpp"
#include "kernels/spmv/multiply.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/slots.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/spmv.hpp>
#include <lacuna/validate.hpp>

#include <utility>

namespace lacuna::detail {

/// Whether the ends of the arrays are as they should be, which they are not if they count from 1. It reads them from
/// the calling thread.
template <class Matrix>
bool ends_are_valid(const Matrix& A) {
  const auto spans = [](const auto& offsets, std::size_t count) {
    return offsets(0) == 0 && std::cmp_equal(offsets(offsets.size() - 1), count);
  };
  if constexpr (requires { A.remainder(); }) {
    return ends_are_valid(A.remainder());
  } else if constexpr (requires { A.row_indices(); }) {
    return A.nnz() == 0 || (in_range(A.row_indices()(0), A.rows()) && in_range(A.row_indices()(A.nnz() - 1), A.rows()));
  } else if constexpr (requires { A.slice_offsets(); }) {
    return spans(A.slice_offsets(), A.columns().size() / A.slice_height());
  } else if constexpr (requires { typename Matrix::offset_type; }) {
    return spans(A.offsets(), A.columns().size());
  } else {
    return true;
  }
}

template <class Matrix, class Scalar, class Space>
void multiply_any(const ExecutionSpaceOf<Space>& exec, const Matrix& A, const Product<Scalar, Space>& product) {
  multiply(exec, A, product);
}

template <class Value, class Scalar, class Space, class Index>
void multiply_any(const ExecutionSpaceOf<Space>& exec, const Hyb<Value, Space, Index>& A,
                  const Product<Scalar, Space>& product) {
  const auto& list = A.remainder();
  if (list.order() == CooOrder::sorted || check_coordinates("spmv", exec, coordinates_of(list))) {
    return multiply(exec, A, product);
  }
  const Hyb<Value, Space, Index> sorted(A.ell(), canonicalize(exec, list));
  multiply(exec, sorted, product);
  exec.fence("lacuna::spmv::sorted_copy");
}

template <class Value, class Scalar, class Space, class Index>
void multiply_any(const ExecutionSpaceOf<Space>& exec, const Coo<Value, Space, Index>& A,
                  const Product<Scalar, Space>& product) {
  multiply_any(exec, Hyb<Value, Space, Index>({A.rows(), A.cols(), 0, {}, {}}, A), product);
}

template <class Scalar, class Matrix>
void spmv_once(const typename Matrix::execution_space& exec, Scalar alpha, const Matrix& A,
               const InputVector<Scalar, typename Matrix::memory_space>& x, Scalar beta,
               const OutputVector<Scalar, typename Matrix::memory_space>& y) {
  const auto run = [&](const auto&... values) {
    check_vectors("spmv", A.rows(), A.cols(), x.view(), y.view(), values...);
    const Product<Scalar, typename Matrix::memory_space> product{x.view().data(), {alpha, beta, y.view().data()}};
    const bool has_values = A.rows() > 0 && A.cols() > 0 && bytes_of(values...) > 0;
    if (finish_if_trivial(exec, A.rows(), has_values, product)) return;
    if constexpr (!is_gpu<typename Matrix::execution_space>) {
      if (!ends_are_valid(A)) check_matrix("spmv", exec, A);
    }
    multiply_any(exec, A, product);
  };
  if constexpr (requires { A.remainder(); }) {
    run(A.ell().values(), A.remainder().values());
  } else {
    run(A.values());
  }
}

#define INSTANTIATE(Scalar, Space, ...)                                               \
  template void spmv_once(const ExecutionSpaceOf<Space>&, Scalar, const __VA_ARGS__&, \
                          const InputVector<Scalar, Space>&, Scalar, const OutputVector<Scalar, Space>&);
#define INSTANTIATE_WITH_OFFSETS(Value, Scalar, Space, Index, Offset) \
  INSTANTIATE(Scalar, Space, Csr<Value, Space, Index, Offset>)        \
  INSTANTIATE(Scalar, Space, Bsr<Value, Space, Index, Offset>)
#define INSTANTIATE_WITHOUT(Value, Scalar, Space, Index) \
  INSTANTIATE(Scalar, Space, Coo<Value, Space, Index>)   \
  INSTANTIATE(Scalar, Space, Ell<Value, Space, Index>)   \
  INSTANTIATE(Scalar, Space, Dia<Value, Space, Index>)   \
  INSTANTIATE(Scalar, Space, Sell<Value, Space, Index>)  \
  INSTANTIATE(Scalar, Space, Hyb<Value, Space, Index>)
LACUNA_FOR_EACH_CSR_PRODUCT(INSTANTIATE_WITH_OFFSETS)
LACUNA_FOR_EACH_COO_PRODUCT(INSTANTIATE_WITHOUT)

}  // namespace lacuna::detail
