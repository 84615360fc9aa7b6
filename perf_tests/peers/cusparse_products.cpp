// cuSPARSE's sparse product and its interface for reuse. All their memory, C included, comes from a warm pool.

// The interface for reuse is deprecated, but nothing has taken its place.
#define DISABLE_CUSPARSE_DEPRECATED

#include "bench.hpp"
#include "peers/cusparse.hpp"
#include "products.hpp"

#include <cuda_runtime.h>

namespace lacuna::perf {
namespace {

using namespace cusparse;

/// Keeps what is freed for the next allocation, until it is destroyed.
class Pool {
 public:
  Pool() {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = exec_.cuda_device();
    if (cudaMemPoolCreate(&pool_, &properties) != cudaSuccess) throw std::runtime_error("no CUDA memory pool");
    std::uint64_t kept = UINT64_MAX;
    cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept);
  }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    exec_.fence();
    cudaMemPoolDestroy(pool_);
  }

  std::shared_ptr<void> take(std::size_t bytes) const {
    void* memory = nullptr;
    if (cudaMallocFromPoolAsync(&memory, bytes + 1, pool_, exec_.cuda_stream()) != cudaSuccess) {
      cudaGetLastError();
      throw Skipped("cuSPARSE asks for " + std::to_string(bytes) + " more bytes than are free");
    }
    return {memory, [stream = exec_.cuda_stream()](void* taken) { cudaFreeAsync(taken, stream); }};
  }

  std::int64_t peak_bytes() const {
    std::uint64_t bytes = 0;
    cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemHigh, &bytes);
    return static_cast<std::int64_t>(bytes);
  }

 private:
  Kokkos::Cuda exec_;
  cudaMemPool_t pool_ = nullptr;
};

void require_resources(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) throw Skipped("cuSPARSE reports insufficient resources");
  require(status);
}

template <class Scalar>
class Product {
 public:
  Product(const ProductProblem<Scalar, DefaultSpace>& problem, cusparseSpGEMMAlg_t algorithm)
      : problem_(problem), algorithm_(algorithm), A_(describe(problem.A)), B_(describe(problem.B)) {}

  void multiply() {
    start();
    const auto run = [&](auto step, auto... rest) {
      require_resources(step(handle_.get(), plain, plain, &one_, A_.get(), B_.get(), &zero_, C_.get(), type_of<Scalar>,
                             algorithm_, descriptor_.get(), rest...));
    };
    std::size_t bytes[3] = {};
    run(cusparseSpGEMM_workEstimation, &bytes[0], nullptr);
    const auto first = pool_.take(bytes[0]);
    run(cusparseSpGEMM_workEstimation, &bytes[0], first.get());
    if (algorithm_ == CUSPARSE_SPGEMM_ALG1) {
      run(cusparseSpGEMM_compute, &bytes[1], nullptr);
    } else {
      constexpr float chunk_fraction = 0.2F;
      run(cusparseSpGEMM_estimateMemory, chunk_fraction, &bytes[2], nullptr, nullptr);
      run(cusparseSpGEMM_estimateMemory, chunk_fraction, &bytes[2], pool_.take(bytes[2]).get(), &bytes[1]);
    }
    const auto second = pool_.take(bytes[1]);
    run(cusparseSpGEMM_compute, &bytes[1], second.get());
    allocate_entries();
    run(cusparseSpGEMM_copy);
  }

  void prepare_reuse() {
    start();
    const auto run = [&](auto step, auto... rest) {
      require_resources(
          step(handle_.get(), plain, plain, A_.get(), B_.get(), C_.get(), algorithm_, descriptor_.get(), rest...));
    };
    std::size_t bytes[5] = {};
    run(cusparseSpGEMMreuse_workEstimation, &bytes[0], nullptr);
    auto first = pool_.take(bytes[0]);
    run(cusparseSpGEMMreuse_workEstimation, &bytes[0], first.get());
    run(cusparseSpGEMMreuse_nnz, &bytes[1], nullptr, &bytes[2], nullptr, &bytes[3], nullptr);
    auto second = pool_.take(bytes[1]);
    const auto third = pool_.take(bytes[2]);
    run(cusparseSpGEMMreuse_nnz, &bytes[1], second.get(), &bytes[2], third.get(), &bytes[3], keep(bytes[3]));
    first = second = nullptr;
    allocate_entries();
    run(cusparseSpGEMMreuse_copy, &bytes[4], nullptr);
    run(cusparseSpGEMMreuse_copy, &bytes[4], keep(bytes[4]));
  }

  void reuse() const {
    require(cusparseSpGEMMreuse_compute(handle_.get(), plain, plain, &one_, A_.get(), B_.get(), &zero_, C_.get(),
                                        type_of<Scalar>, algorithm_, descriptor_.get()));
  }

  std::int64_t peak_bytes() const { return pool_.peak_bytes(); }

 private:
  template <class Value = void>
  Value* keep(std::size_t bytes) {
    return static_cast<Value*>(kept_.emplace_back(pool_.take(bytes)).get());
  }

  void start() {
    kept_.clear();
    cusparseSpGEMMDescr_t descriptor = nullptr;
    require(cusparseSpGEMM_createDescr(&descriptor));
    descriptor_ = {descriptor, cusparseSpGEMM_destroyDescr};
    offsets_ = keep<int>(sizeof(int) * (problem_.A.rows() + 1));
    cusparseSpMatDescr_t C = nullptr;
    require(cusparseCreateCsr(&C, problem_.A.rows(), problem_.B.cols(), 0, offsets_, nullptr, nullptr, index_type,
                              index_type, base, type_of<Scalar>));
    C_ = {C, cusparseDestroySpMat};
  }

  void allocate_entries() {
    std::int64_t rows = 0;
    std::int64_t cols = 0;
    std::int64_t nnz = 0;
    require(cusparseSpMatGetSize(C_.get(), &rows, &cols, &nnz));
    const Vector<int> columns(keep<int>(sizeof(int) * nnz), nnz);
    const Vector<Scalar> values(keep<Scalar>(sizeof(Scalar) * nnz), nnz);
    require(cusparseCsrSetPointers(C_.get(), offsets_, columns.data(), values.data()));
    *problem_.C = {rows, cols, Vector<int>(offsets_, rows + 1), columns, values};
  }

  ProductProblem<Scalar, DefaultSpace> problem_;
  cusparseSpGEMMAlg_t algorithm_;
  Scalar one_ = 1;
  Scalar zero_ = 0;
  Handle handle_ = make_handle();
  Pool pool_;
  std::vector<std::shared_ptr<void>> kept_;
  int* offsets_ = nullptr;
  Matrix A_;
  Matrix B_;
  Matrix C_;
  std::shared_ptr<cusparseSpGEMMDescr> descriptor_;
};

}  // namespace

template <class Scalar>
ProductImplementations<Scalar, DefaultSpace> cusparse_products() {
  using Problem = ProductProblem<Scalar, DefaultSpace>;
  const auto whole = [](cusparseSpGEMMAlg_t algorithm) {
    return [algorithm](const Problem& problem) -> Prepared {
      const auto product = std::make_shared<Product<Scalar>>(problem, algorithm);
      product->multiply();
      return {[product] { product->multiply(); }, product->peak_bytes()};
    };
  };
  const auto repeat = [](cusparseSpGEMMAlg_t algorithm) {
    return [algorithm](const Problem& problem) -> Prepared {
      const auto product = std::make_shared<Product<Scalar>>(problem, algorithm);
      product->prepare_reuse();
      return {[product] { product->reuse(); }, product->peak_bytes()};
    };
  };
  return {{"cusparse-alg1", whole(CUSPARSE_SPGEMM_ALG1), "spgemm"},
          {"cusparse-alg2", whole(CUSPARSE_SPGEMM_ALG2), "spgemm"},
          {"cusparse-reuse", repeat(CUSPARSE_SPGEMM_CSR_ALG_NONDETERMINITIC), "spgemm_repeat"},
          {"cusparse-reuse-deterministic", repeat(CUSPARSE_SPGEMM_CSR_ALG_DETERMINITIC), "spgemm_repeat"}};
}

#define INSTANTIATE(Scalar, Space) template ProductImplementations<Scalar, Space> cusparse_products<Scalar>();
LACUNA_PERF_SCALARS(INSTANTIATE, DefaultSpace)

}  // namespace lacuna::perf
