// cuSPARSE at its best: both CSR algorithms after preprocessing, and sliced ELL where the padding is moderate.
#include "spmv.hpp"

#include <cusparse.h>

#include <memory>
#include <stdexcept>

namespace lacuna::perf {
namespace {

void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

using Handle = std::shared_ptr<cusparseContext>;
using Matrix = std::shared_ptr<cusparseSpMatDescr>;

std::shared_ptr<cusparseDnVecDescr> describe(const Vector<double>& vector) {
  cusparseDnVecDescr_t descriptor = nullptr;
  require(cusparseCreateDnVec(&descriptor, static_cast<std::int64_t>(vector.size()), vector.data(), CUDA_R_64F));
  return {descriptor, cusparseDestroyDnVec};
}

PreparedSpmv prepare(const Handle& handle, const Matrix& matrix, const SpmvProblem<DefaultSpace>& problem,
                     cusparseSpMVAlg_t algorithm) {
  const auto call = [=, x = describe(problem.x), y = describe(problem.y)](auto function, auto last_argument) {
    const double one = 1;
    const double zero = 0;
    require(function(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), x.get(), &zero, y.get(),
                     CUDA_R_64F, algorithm, last_argument));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const Vector<char> workspace(Kokkos::view_alloc(Kokkos::WithoutInitializing, "cusparse workspace"), bytes + 1);
  if (algorithm != CUSPARSE_SPMV_SELL_ALG1) call(cusparseSpMV_preprocess, workspace.data());
  return {[=] { call(cusparseSpMV, workspace.data()); }, static_cast<std::int64_t>(bytes)};
}

PreparedSpmv prepare_csr(const Handle& handle, const SpmvProblem<DefaultSpace>& problem, cusparseSpMVAlg_t algorithm) {
  const auto& A = problem.A;
  cusparseSpMatDescr_t matrix = nullptr;
  require(cusparseCreateCsr(&matrix, A.rows(), A.cols(), A.nnz(), const_cast<int*>(A.offsets().data()),
                            const_cast<int*>(A.columns().data()), A.values().data(), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  return prepare(handle, {matrix, cusparseDestroySpMat}, problem, algorithm);
}

PreparedSpmv prepare_sell(const Handle& handle, const SpmvProblem<DefaultSpace>& problem) {
  constexpr int height = 32;
  const auto A = problem.A;
  const int slices = (A.rows() + height - 1) / height;
  const Vector<int> starts("sell offsets", slices + 1);
  std::int64_t padded = 0;
  Kokkos::parallel_scan(
      "sell widths", slices,
      KOKKOS_LAMBDA(int slice, std::int64_t& sum, bool last_pass) {
        int width = 0;
        for (int row = slice * height; row < Kokkos::min(A.rows(), (slice + 1) * height); ++row) {
          width = Kokkos::max(width, A.offsets()(row + 1) - A.offsets()(row));
        }
        sum += std::int64_t{width} * height;
        if (last_pass) starts(slice + 1) = static_cast<int>(sum);
      },
      padded);
  if (padded > std::min<std::int64_t>(INT32_MAX, 2 * std::int64_t{A.nnz()})) return {};

  const Vector<int> columns("sell columns", padded);
  const Vector<double> values("sell values", padded);
  Kokkos::parallel_for(
      "sell fill", slices * height, KOKKOS_LAMBDA(int row) {
        int k = A.offsets()(Kokkos::min(row, A.rows()));
        const int end = A.offsets()(Kokkos::min(row + 1, A.rows()));
        for (int place = starts(row / height) + row % height; place < starts(row / height + 1); place += height, ++k) {
          columns(place) = k < end ? A.columns()(k) : -1;
          values(place) = k < end ? A.values()(k) : 0;
        }
      });
  cusparseSpMatDescr_t matrix = nullptr;
  require(cusparseCreateSlicedEll(&matrix, A.rows(), A.cols(), A.nnz(), padded, height, starts.data(), columns.data(),
                                  values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                  CUDA_R_64F));
  // The deleter keeps the arrays alive.
  const Matrix owner(matrix, [starts, columns, values](cusparseSpMatDescr_t done) { cusparseDestroySpMat(done); });
  auto prepared = prepare(handle, owner, problem, CUSPARSE_SPMV_SELL_ALG1);
  prepared.extra_bytes += static_cast<std::int64_t>(padded * (sizeof(int) + sizeof(double)) + slices * sizeof(int));
  return prepared;
}

}  // namespace

std::vector<SpmvImplementation<DefaultSpace>> cusparse_spmv() {
  cusparseHandle_t raw = nullptr;
  require(cusparseCreate(&raw));
  const Handle handle(raw, cusparseDestroy);
  require(cusparseSetStream(raw, Kokkos::Cuda().cuda_stream()));
  using Problem = SpmvProblem<DefaultSpace>;
  return {{"cusparse-csr-alg1",
           [=](const Problem& problem) { return prepare_csr(handle, problem, CUSPARSE_SPMV_CSR_ALG1); }},
          {"cusparse-csr-alg2",
           [=](const Problem& problem) { return prepare_csr(handle, problem, CUSPARSE_SPMV_CSR_ALG2); }},
          {"cusparse-sell", [=](const Problem& problem) { return prepare_sell(handle, problem); }}};
}

}  // namespace lacuna::perf
