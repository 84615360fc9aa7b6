#include "spmv.hpp"

#include "bench.hpp"

#include <lacuna/copy.hpp>

#include <cmath>
#include <limits>
#include <random>
#include <stdexcept>

namespace lacuna::perf {
namespace {

using Kokkos::HostSpace;

template <class Scalar, class Space>
std::vector<SpmvImplementation<Scalar, Space>> all_implementations(bool several) {
  auto all = lacuna_spmv<Scalar, Space>(several);
#ifdef LACUNA_PEER_CUSPARSE
  if constexpr (std::is_same_v<Space, DefaultSpace>) {
    for (auto& peer : cusparse_spmv<Scalar>(several)) all.push_back(std::move(peer));
#ifdef LACUNA_PEER_CUSPARSE_OP
    if (!several) std::ranges::move(cusparse_spmv_op<Scalar>(), std::back_inserter(all));
#endif
  }
#endif
#ifdef LACUNA_PEER_MKL
  if constexpr (std::is_same_v<Scalar, double> && std::is_same_v<Space, HostSpace>) {
    if (!several) std::ranges::move(mkl_spmv(), std::back_inserter(all));
  }
#endif
#ifdef LACUNA_PEER_KOKKOS_KERNELS
  for (auto& peer : kokkos_kernels_spmv<Scalar, Space>(several)) all.push_back(std::move(peer));
#endif
  return all;
}

template <class Scalar, class Space>
class SpmvCase {
 public:
  SpmvProblem<Scalar, Space> problem;

  SpmvCase(const Workload& workload, const Options& options) {
    const auto A = load<Scalar, Space>(workload);
    const auto host = copy_to<HostSpace>(exec_, A);
    const Vector<Scalar, HostSpace> x("x", std::int64_t{A.cols()} * options.vectors);
    const Vector<Scalar, HostSpace> y("y", std::int64_t{A.rows()} * options.vectors);
    std::mt19937_64 random(A.cols());
    for (std::size_t j = 0; j < x.size(); ++j) x(j) = std::uniform_real_distribution<Scalar>(-1, 1)(random);

    expected_.assign(y.size(), 0);
    tolerance_.assign(y.size(), 0);
    const auto place = [&](std::int64_t element, std::int64_t vector, std::int64_t length) {
      return options.by_rows ? element * options.vectors + vector : vector * length + element;
    };
    const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<int>> rows(0, A.rows());
    Kokkos::parallel_for("reference", rows, [&](int i) {
      // Rounding errors that are not all of one sign grow far more slowly than the number of terms.
      const double roundings = std::min(host.offsets()(i + 1) - host.offsets()(i), 1000) + 2;
      for (int vector = 0; vector < options.vectors; ++vector) {
        for (int k = host.offsets()(i); k < host.offsets()(i + 1); ++k) {
          const double product = double{host.values()(k)} * x(place(host.columns()(k), vector, A.cols()));
          expected_[place(i, vector, A.rows())] += product;
          tolerance_[place(i, vector, A.rows())] +=
              roundings *
              (std::numeric_limits<Scalar>::epsilon() * std::abs(product) + std::numeric_limits<Scalar>::min());
        }
      }
    });
    problem = {A, copy_to<Space>(exec_, x), copy_to<Space>(exec_, y), options.vectors, options.by_rows};
  }

  void check(const std::string&, const Prepared& prepared) const {
    Kokkos::deep_copy(exec_, problem.y, std::numeric_limits<Scalar>::quiet_NaN());
    prepared.apply();
    const auto y = copy_to<HostSpace>(exec_, problem.y);
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (!(std::abs(y(i) - expected_[i]) <= tolerance_[i])) {
        throw std::runtime_error("wrong result in element " + std::to_string(i));
      }
    }
  }

  benchmark::UserCounters counters(const std::string&) const {
    const auto matrix_bytes = static_cast<double>(problem.A.bytes());
    const auto vector_bytes = static_cast<double>(sizeof(Scalar) * (problem.x.size() + problem.y.size()));
    return {
        {"nnz", problem.A.nnz()}, {"matrix_bytes", matrix_bytes}, {"csr_traffic_bytes", matrix_bytes + vector_bytes}};
  }

 private:
  ExecutionSpaceOf<Space> exec_;
  std::vector<double> expected_;
  std::vector<double> tolerance_;
};

}  // namespace

template <class Scalar, class Space>
void register_spmv(const std::vector<Workload>& workloads, const Options& options, int& failures) {
  register_benchmarks<SpmvCase<Scalar, Space>>(workloads, all_implementations<Scalar, Space>(options.vectors > 1),
                                               options, failures);
}

#define INSTANTIATE(Scalar, Space) \
  template void register_spmv<Scalar, Space>(const std::vector<Workload>&, const Options&, int&);
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
