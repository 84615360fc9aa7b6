// Owning handles for cuSPARSE's objects.
#pragma once

#include <lacuna/csr.hpp>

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

template <class Scalar>
Matrix describe(const Csr<Scalar>& A) {
  cusparseSpMatDescr_t matrix = nullptr;
  require(cusparseCreateCsr(&matrix, A.rows(), A.cols(), A.nnz(), const_cast<int*>(A.offsets().data()),
                            const_cast<int*>(A.columns().data()), A.values().data(), index_type, index_type, base,
                            type_of<Scalar>));
  return {matrix, cusparseDestroySpMat};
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
