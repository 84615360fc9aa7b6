#include "products.hpp"

#include "bench.hpp"
#include "peak_bytes.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/spmv.hpp>
#include <lacuna/transpose.hpp>
#include <lacuna/validate.hpp>

#include <cmath>
#include <limits>
#include <random>

namespace lacuna::perf {
namespace {

using Kokkos::HostSpace;

/// C is checked by its row lengths, the order of its columns, and its product with a random vector.
template <class Scalar, class Space>
class ProductCase {
 public:
  ProductProblem<Scalar, Space> problem;

  ProductCase(const Workload& workload, const Options&) {
    problem.A = load<Scalar, Space>(workload);
    problem.B = problem.A.rows() == problem.A.cols() ? problem.A : transpose(exec_, problem.A);
    const auto A = copy_to<HostSpace>(exec_, problem.A);
    const auto B = copy_to<HostSpace>(exec_, problem.B);
    const Vector<Scalar, HostSpace> x("x", B.cols());
    std::mt19937_64 random(A.rows());
    for (int j = 0; j < B.cols(); ++j) x(j) = std::uniform_real_distribution<Scalar>(0.5, 1.5)(random);
    x_ = copy_to<Space>(exec_, x);
    for (int k = 0; k < A.nnz(); ++k) products_ += B.offsets()(A.columns()(k) + 1) - B.offsets()(A.columns()(k));
    if (products_ > most_products) throw Skipped("the check of so many products would take minutes");
    find_expected(A, B, x);
    if (entries_ > INT32_MAX) throw Skipped("the product does not fit 32-bit offsets");
  }

  void check(const std::string& kernel, const Prepared& prepared) const {
    if (kernel == "spgemm_repeat") Kokkos::deep_copy(problem.C->values(), std::numeric_limits<Scalar>::quiet_NaN());
    prepared.apply();
    const auto& C = *problem.C;
    validate(exec_, C);
    const Vector<Scalar, Space> y("y", C.rows());
    spmv(exec_, C, x_, y);
    const auto sums = copy_to<HostSpace>(exec_, y);
    const auto offsets = copy_to<HostSpace>(exec_, C.offsets());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const double tolerance = 1000 * std::numeric_limits<Scalar>::epsilon() * rows_[i].magnitude;
      if (offsets(i + 1) - offsets(i) != rows_[i].length || !(std::abs(sums(i) - rows_[i].sum) <= tolerance)) {
        throw std::runtime_error("wrong result in row " + std::to_string(i));
      }
    }
  }

  benchmark::UserCounters counters(const std::string& /*kernel*/) const {
    return {{"nnz", problem.A.nnz()},
            {"products", static_cast<double>(products_)},
            {"product_nnz", static_cast<double>(entries_)},
            {"matrix_bytes", static_cast<double>(problem.A.bytes() + problem.C->bytes())}};
  }

 private:
  static constexpr std::int64_t most_products = std::int64_t{1} << 35;

  struct Row {
    int length = 0;
    double sum = 0;
    double magnitude = 0;
  };

  void find_expected(const Csr<Scalar, HostSpace>& A, const Csr<Scalar, HostSpace>& B,
                     const Vector<Scalar, HostSpace>& x) {
    const Kokkos::DefaultHostExecutionSpace host;
    const std::int64_t threads = host.concurrency();
    rows_.resize(A.rows());
    Kokkos::parallel_for("expected", Kokkos::RangePolicy(host, 0, threads), [&](std::int64_t thread) {
      std::vector<int> last_row(B.cols(), -1);
      for (auto i = static_cast<int>(thread * A.rows() / threads); i < (thread + 1) * A.rows() / threads; ++i) {
        Row row;
        for (int k = A.offsets()(i); k < A.offsets()(i + 1); ++k) {
          for (int e = B.offsets()(A.columns()(k)); e < B.offsets()(A.columns()(k) + 1); ++e) {
            const double term = double{A.values()(k)} * B.values()(e) * x(B.columns()(e));
            row.length += std::exchange(last_row[B.columns()(e)], i) != i ? 1 : 0;
            row.sum += term;
            row.magnitude += std::abs(term);
          }
        }
        rows_[i] = row;
      }
    });
    host.fence();
    for (const Row& row : rows_) entries_ += row.length;
  }

  ExecutionSpaceOf<Space> exec_;
  Vector<Scalar, Space> x_;
  std::vector<Row> rows_;
  std::int64_t entries_ = 0;
  std::int64_t products_ = 0;
};

/// Makes `extra_bytes` the peak of the memory beside A, B and C. A whole product is run once for that.
template <class Problem>
Implementation<Problem> measuring_memory(Implementation<Problem> implementation) {
  const bool whole = implementation.kernel == "spgemm";
  implementation.prepare = [whole, prepare = implementation.prepare](const Problem& problem) {
    *problem.C = {};
    Prepared prepared;
    const std::int64_t peak = peak_bytes([&] {
      prepared = prepare(problem);
      if (whole && prepared.extra_bytes == 0) prepared.apply();
    });
    prepared.extra_bytes += peak - problem.C->bytes();
    return prepared;
  };
  return implementation;
}

}  // namespace

template <class Scalar, class Space>
void register_products(const std::vector<Workload>& workloads, const Options& options, int& failures) {
  ProductImplementations<Scalar, Space> all;
  const auto add = [&](const ProductImplementations<Scalar, Space>& more) {
    for (const auto& implementation : more) all.push_back(measuring_memory(implementation));
  };
  add(lacuna_products<Scalar, Space>());
#ifdef LACUNA_PEER_CUSPARSE
  if constexpr (std::is_same_v<Space, DefaultSpace>) add(cusparse_products<Scalar>());
#endif
#ifdef LACUNA_PEER_MKL
  if constexpr (std::is_same_v<Scalar, double> && std::is_same_v<Space, HostSpace>) add(mkl_products());
#endif
#ifdef LACUNA_PEER_KOKKOS_KERNELS
  if constexpr (std::is_same_v<Scalar, double>) add(kokkos_kernels_products<Scalar, Space>());
#endif
  register_benchmarks<ProductCase<Scalar, Space>>(workloads, all, options, failures);
}

#define INSTANTIATE(Scalar, Space) \
  template void register_products<Scalar, Space>(const std::vector<Workload>&, const Options&, int&);
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
