// Kokkos Kernels' own sparse product, with each of its accumulators. Its numeric phase ends by sorting the rows.

#include "products.hpp"

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm.hpp>

#include <memory>

namespace lacuna::perf {
namespace {

template <class Scalar, class Space>
class Product {
 public:
  /// Runs both phases.
  Product(const ProductProblem<Scalar, Space>& problem, KokkosSparse::SPGEMMAlgorithm algorithm)
      : A_(wrap(problem.A)), B_(wrap(problem.B)) {
    handle_.create_spgemm_handle(algorithm);
    KokkosSparse::spgemm_symbolic(handle_, A_, false, B_, false, C_);
    compute_values();
    *problem.C = {C_.numRows(), C_.numCols(), C_.graph.row_map, C_.graph.entries, C_.values};
  }

  void compute_values() { KokkosSparse::spgemm_numeric(handle_, A_, false, B_, false, C_); }

 private:
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = KokkosSparse::CrsMatrix<Scalar, int, Kokkos::Device<Exec, Space>, void, int>;

  static Matrix wrap(const Csr<Scalar, Space>& A) {
    // Its matrix wants writable columns, but does not write to them.
    const typename Matrix::index_type columns(const_cast<int*>(A.columns().data()), A.nnz());
    return Matrix("A", A.rows(), A.cols(), A.nnz(), A.values(), A.offsets(), columns);
  }

  Matrix A_;
  Matrix B_;
  Matrix C_;
  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, Scalar, Exec, Space, Space> handle_;
};

}  // namespace

template <class Scalar, class Space>
ProductImplementations<Scalar, Space> kokkos_kernels_products() {
  using Problem = ProductProblem<Scalar, Space>;
  ProductImplementations<Scalar, Space> all;
  const auto add = [&](const char* name, KokkosSparse::SPGEMMAlgorithm algorithm) {
    const auto whole = [algorithm](const Problem& problem) -> Prepared {
      return {[=] {
        *problem.C = {};
        const Product<Scalar, Space> product(problem, algorithm);
      }};
    };
    const auto repeat = [algorithm](const Problem& problem) -> Prepared {
      return {[product = std::make_shared<Product<Scalar, Space>>(problem, algorithm)] { product->compute_values(); }};
    };
    all.push_back({name, whole, "spgemm"});
    all.push_back({name, repeat, "spgemm_repeat"});
  };
  add("kk-default", KokkosSparse::SPGEMM_KK);
  add("kk-memory", KokkosSparse::SPGEMM_KK_MEMORY);
  add("kk-lp", KokkosSparse::SPGEMM_KK_LP);
  // Its dense accumulator is for CPUs.
  if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) add("kk-dense", KokkosSparse::SPGEMM_KK_DENSE);
  return all;
}

#define INSTANTIATE(Space) template ProductImplementations<double, Space> kokkos_kernels_products();
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
