// MKL's inspector-executor routines on the host, in double precision: on the caller's arrays, and after
// mkl_sparse_optimize with leave to use any memory.
#include "peers/mkl.hpp"
#include "products.hpp"
#include "spmv.hpp"
#include "sweeps.hpp"

#include <mkl.h>

#include <memory>
#include <stdexcept>

namespace lacuna::perf {
namespace {

using Kokkos::HostSpace;
using Handle = std::shared_ptr<sparse_matrix>;

constexpr sparse_operation_t plain = SPARSE_OPERATION_NON_TRANSPOSE;
constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL, SPARSE_DIAG_NON_UNIT};
constexpr matrix_descr lower{SPARSE_MATRIX_TYPE_TRIANGULAR, SPARSE_FILL_MODE_LOWER, SPARSE_DIAG_NON_UNIT};
constexpr int expected_calls = 100000;

void require(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS) throw std::runtime_error("MKL returned the status " + std::to_string(status));
}

Handle wrap(const Csr<double, HostSpace>& A) {
  // It wants writable indices, but only mkl_sparse_order writes to them.
  int* const offsets = const_cast<int*>(A.offsets().data());
  sparse_matrix_t made = nullptr;
  require(mkl_sparse_d_create_csr(&made, SPARSE_INDEX_BASE_ZERO, A.rows(), A.cols(), offsets, offsets + 1,
                                  const_cast<int*>(A.columns().data()), A.values().data()));
  return {made, mkl_sparse_destroy};
}

std::int64_t bytes_in_use() {
  int buffers = 0;
  return mkl_mem_stat(&buffers);
}

/// `hint` is null for the arrays as they are. `call` gets the handle.
template <class Call>
Prepared prepare(const Csr<double, HostSpace>& A, decltype(mkl_sparse_set_mv_hint)* hint, matrix_descr kind,
                 const Call& call) {
  mkl_free_buffers();
  const std::int64_t before = bytes_in_use();
  const Handle handle = wrap(A);
  if (hint != nullptr) {
    require(hint(handle.get(), plain, kind, expected_calls));
    require(mkl_sparse_set_memory_hint(handle.get(), SPARSE_MEMORY_AGGRESSIVE));
    require(mkl_sparse_optimize(handle.get()));
  }
  return {[=] { require(call(handle.get())); }, bytes_in_use() - before};
}

/// Its rows come unsorted, and are sorted as everyone else's are.
class Product {
 public:
  explicit Product(const ProductProblem<double, HostSpace>& problem)
      : A_(wrap(problem.A)), B_(wrap(problem.B)), result_(problem.C) {}

  void multiply(sparse_request_t stage) {
    sparse_matrix_t made = C_.get();
    require(mkl_sparse_sp2m(plain, general, A_.get(), plain, general, B_.get(), stage, &made));
    if (!C_) C_ = Handle(made, mkl_sparse_destroy);
    if (stage != SPARSE_STAGE_NNZ_COUNT) hand_over();
  }

  void release() {
    *result_ = {};
    C_.reset();
  }

 private:
  void hand_over() {
    require(mkl_sparse_order(C_.get()));
    sparse_index_base_t base{};
    int rows = 0;
    int cols = 0;
    int* offsets = nullptr;
    int* ends = nullptr;
    int* columns = nullptr;
    double* values = nullptr;
    require(mkl_sparse_d_export_csr(C_.get(), &base, &rows, &cols, &offsets, &ends, &columns, &values));
    if (ends != offsets + 1) throw std::runtime_error("MKL's product has two arrays of offsets");
    *result_ = {rows, cols, Vector<int, HostSpace>(offsets, rows + 1), Vector<int, HostSpace>(columns, offsets[rows]),
                Vector<double, HostSpace>(values, offsets[rows])};
  }

  Handle A_;
  Handle B_;
  Handle C_;
  std::shared_ptr<Csr<double, HostSpace>> result_;
};

/// `first` and then `again` leave a product in the problem. Only `again` is timed.
template <class First, class Again>
Prepared prepare_product(const ProductProblem<double, HostSpace>& problem, const First& first, const Again& again) {
  const auto product = std::make_shared<Product>(problem);
  mkl_free_buffers();
  mkl_peak_mem_usage(MKL_PEAK_MEM_ENABLE);
  mkl_peak_mem_usage(MKL_PEAK_MEM_RESET);
  const std::int64_t before = mkl_peak_mem_usage(MKL_PEAK_MEM);
  first(*product);
  again(*product);
  const std::int64_t peak = mkl_peak_mem_usage(MKL_PEAK_MEM) - before;
  mkl_peak_mem_usage(MKL_PEAK_MEM_DISABLE);
  return {[=] { again(*product); }, peak};
}

}  // namespace

std::string mkl_version() {
  MKLVersion version;
  mkl_get_version(&version);
  return std::to_string(version.MajorVersion) + '.' + std::to_string(version.UpdateVersion);
}

std::vector<SpmvImplementation<double, HostSpace>> mkl_spmv() {
  const auto with = [](decltype(mkl_sparse_set_mv_hint)* hint) {
    return [hint](const SpmvProblem<double, HostSpace>& problem) {
      return prepare(problem.A, hint, general, [=](sparse_matrix_t A) {
        return mkl_sparse_d_mv(plain, 1, A, general, problem.x.data(), 0, problem.y.data());
      });
    };
  };
  return {{"mkl-csr", with(nullptr)}, {"mkl-optimized", with(mkl_sparse_set_mv_hint)}};
}

SweepImplementations<double, HostSpace> mkl_sweeps() {
  const auto with = [](decltype(mkl_sparse_set_sv_hint)* hint) {
    return [hint](const SweepProblem<double, HostSpace>& problem) {
      return prepare(problem.lower, hint, lower, [=](sparse_matrix_t L) {
        return mkl_sparse_d_trsv(plain, 1, L, lower, problem.b.data(), problem.x.data());
      });
    };
  };
  return {{"mkl-csr", with(nullptr), "trsv"}, {"mkl-optimized", with(mkl_sparse_set_sv_hint), "trsv"}};
}

ProductImplementations<double, HostSpace> mkl_products() {
  const auto whole = [](const ProductProblem<double, HostSpace>& problem) {
    const auto multiply = [](Product& product) {
      product.release();
      product.multiply(SPARSE_STAGE_FULL_MULT);
    };
    return prepare_product(
        problem, [](Product&) {}, multiply);
  };
  const auto repeat = [](const ProductProblem<double, HostSpace>& problem) {
    return prepare_product(
        problem, [](Product& product) { product.multiply(SPARSE_STAGE_NNZ_COUNT); },
        [](Product& product) { product.multiply(SPARSE_STAGE_FINALIZE_MULT); });
  };
  return {{"mkl", whole, "spgemm"}, {"mkl", repeat, "spgemm_repeat"}};
}

}  // namespace lacuna::perf
