// Owning handles for cuSPARSE's objects.
#pragma once

#include <lacuna/convert.hpp>
#include <lacuna/copy.hpp>
#include <lacuna/error.hpp>

#include <cusparse.h>

#include <memory>
#include <stdexcept>

namespace lacuna::perf::cusparse {

inline void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

using Handle = std::shared_ptr<cusparseContext>;
using Matrix = std::shared_ptr<cusparseSpMatDescr>;
inline constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
inline constexpr cusparseIndexType_t index_type = CUSPARSE_INDEX_32I;
inline constexpr cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;

template <class Scalar>
inline constexpr cudaDataType type_of = std::is_same_v<Scalar, float> ? CUDA_R_32F : CUDA_R_64F;

/// On the stream of the default instance.
inline Handle make_handle() {
  cusparseHandle_t raw = nullptr;
  require(cusparseCreate(&raw));
  const Handle handle(raw, cusparseDestroy);
  require(cusparseSetStream(raw, Kokkos::Cuda().cuda_stream()));
  return handle;
}

/// The descriptor keeps the arrays alive.
template <class Scalar>
Matrix describe(const Csr<Scalar>& A) {
  cusparseSpMatDescr_t matrix = nullptr;
  require(cusparseCreateCsr(&matrix, A.rows(), A.cols(), A.nnz(), const_cast<int*>(A.offsets().data()),
                            const_cast<int*>(A.columns().data()), A.values().data(), index_type, index_type, base,
                            type_of<Scalar>));
  return {matrix, [A](cusparseSpMatDescr_t done) { cusparseDestroySpMat(done); }};
}

struct Stored {
  Matrix matrix;
  std::int64_t bytes = 0;
};

/// In CSR, or in sliced ELL, and then nothing if that would take over twice the bytes.
template <class Scalar>
Stored store(const Csr<Scalar>& A, bool sliced) {
  if (!sliced) return {describe(A), A.bytes()};
  const Kokkos::Cuda exec;
  Sell<Scalar> sell;
  try {
    sell = to_sell(exec, A, {.padding_limit = 2, .sort_window = 1});
  } catch (const PaddingError&) {
    return {};
  }
  if (sell.values().size() == 0 || sell.values().size() > INT32_MAX) return {};
  // cuSPARSE counts a slice's offset in elements.
  const auto slots = copy_to<Kokkos::HostSpace>(exec, sell.slice_offsets());
  const Vector<int, Kokkos::HostSpace> elements("sell offsets", slots.size());
  for (std::size_t s = 0; s < slots.size(); ++s) elements(s) = static_cast<int>(slots(s) * sell.slice_height());
  const auto offsets = copy_to<DefaultSpace>(exec, elements);
  cusparseSpMatDescr_t matrix = nullptr;
  require(cusparseCreateSlicedEll(&matrix, A.rows(), A.cols(), A.nnz(), sell.values().size(), sell.slice_height(),
                                  offsets.data(), const_cast<int*>(sell.columns().data()), sell.values().data(),
                                  index_type, index_type, base, type_of<Scalar>));
  return {{matrix, [sell, offsets](cusparseSpMatDescr_t done) { cusparseDestroySpMat(done); }}, sell.bytes()};
}

template <class Scalar>
std::shared_ptr<cusparseDnVecDescr> describe(const Vector<Scalar>& vector) {
  cusparseDnVecDescr_t descriptor = nullptr;
  require(cusparseCreateDnVec(&descriptor, static_cast<std::int64_t>(vector.size()), vector.data(), type_of<Scalar>));
  return {descriptor, cusparseDestroyDnVec};
}

inline Vector<char> allocate_workspace(std::size_t bytes) {
  return Vector<char>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "cusparse workspace"), bytes + 1);
}

}  // namespace lacuna::perf::cusparse
