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

/// Multiplies by the sum of `ell`, which may be empty, and a list. It reaches a row twice, so it takes no fusion.
template <class Value, class Scalar, class Space, class Index>
void multiply_with_list(const ExecutionSpaceOf<Space>& exec, const Ell<Value, Space, Index>& ell,
                        const Coo<Value, Space, Index>& list, const Product<Scalar, Space>& product) {
  const bool in_order = list.order() == CooOrder::sorted || check_coordinates("spmv", exec, coordinates_of(list));
  const Coo<Value, Space, Index> sorted = in_order ? list : canonicalize(exec, list);
  const Finish<Scalar>& finish = product.finish;
  if (ell.width() > 0) {
    multiply(exec, ell, product);
  } else if (finish.beta != Scalar(1)) {
    finish_rows<Scalar, Space>(exec, list.rows(), {nullptr, {Scalar(0), finish.beta, finish.y}});
  }
  add_product(exec, finish.alpha, sorted, product.x, finish.y);
  if (!in_order) exec.fence("lacuna::spmv::sorted_copy");
}

template <class Scalar, class Matrix>
void spmv_once(const typename Matrix::execution_space& exec, Scalar alpha, const Matrix& A,
               const InputVector<Scalar, typename Matrix::memory_space>& x, Scalar beta,
               const OutputVector<Scalar, typename Matrix::memory_space>& y) {
  // Returns whether there are any values.
  const auto check = [&](const auto&... values) {
    check_vectors("spmv", A.rows(), A.cols(), x.view(), y.view(), values...);
    return A.rows() > 0 && A.cols() > 0 && bytes_of(values...) > 0;
  };
  bool has_values = false;
  if constexpr (requires { A.remainder(); }) {
    has_values = check(A.ell().values(), A.remainder().values());
  } else {
    has_values = check(A.values());
  }
  const Product<Scalar, typename Matrix::memory_space> product{x.view().data(), {alpha, beta, y.view().data()}};
  if (finish_if_trivial(exec, A.rows(), has_values, product)) return;
  if constexpr (!is_gpu<typename Matrix::execution_space>) {
    if (!ends_are_valid(A)) check_matrix("spmv", exec, A);
  }
  if constexpr (requires { A.remainder(); }) {
    multiply_with_list(exec, A.ell(), A.remainder(), product);
  } else if constexpr (requires { A.row_indices(); }) {
    multiply_with_list(exec, {}, A, product);
  } else {
    multiply(exec, A, product);
  }
}

#define INSTANTIATE_WITH_OFFSETS(Value, Scalar, Space, Index, Offset)      \
  LACUNA_INSTANTIATE(spmv_once<Scalar, Csr<Value, Space, Index, Offset>>); \
  LACUNA_INSTANTIATE(spmv_once<Scalar, Bsr<Value, Space, Index, Offset>>);
#define INSTANTIATE_WITHOUT(Value, Scalar, Space, Index)            \
  LACUNA_INSTANTIATE(spmv_once<Scalar, Coo<Value, Space, Index>>);  \
  LACUNA_INSTANTIATE(spmv_once<Scalar, Ell<Value, Space, Index>>);  \
  LACUNA_INSTANTIATE(spmv_once<Scalar, Dia<Value, Space, Index>>);  \
  LACUNA_INSTANTIATE(spmv_once<Scalar, Sell<Value, Space, Index>>); \
  LACUNA_INSTANTIATE(spmv_once<Scalar, Hyb<Value, Space, Index>>);
LACUNA_FOR_EACH_CSR_PRODUCT(INSTANTIATE_WITH_OFFSETS)
LACUNA_FOR_EACH_COO_PRODUCT(INSTANTIATE_WITHOUT)

}  // namespace lacuna::detail
