#include "sweeps.hpp"

#include "bench.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/statistics.hpp>

#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace lacuna::perf {
namespace {

using Kokkos::HostSpace;

template <class Body>
void for_each_row(int rows, const Body& body) {
  Kokkos::parallel_for("rows", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<int>>(0, rows),
                       body);
  Kokkos::fence();
}

/// The diagonal, raised wherever it does not dominate its row, so that any square matrix gives finite results.
template <class Scalar>
Vector<Scalar, HostSpace> dominant_diagonal(const Csr<Scalar, HostSpace>& A) {
  const Vector<Scalar, HostSpace> diagonal("diagonal", A.rows());
  for_each_row(A.rows(), [&](int i) {
    Scalar others = 0;
    for (int k = A.offsets()(i); k < A.offsets()(i + 1); ++k) {
      (A.columns()(k) == i ? diagonal(i) : others) += std::abs(A.values()(k));
    }
    if (diagonal(i) <= others) diagonal(i) = 2 * others + 1;
  });
  return diagonal;
}

struct Parts {
  bool lower;
  bool diagonal;
  bool upper;
};

template <class Scalar>
Csr<Scalar, HostSpace> select(const Csr<Scalar, HostSpace>& A, const Vector<Scalar, HostSpace>& diagonal, Parts parts) {
  const auto visit_row = [&](int i, const auto& visit) {
    const int end = A.offsets()(i + 1);
    int k = A.offsets()(i);
    for (; k < end && A.columns()(k) < i; ++k) {
      if (parts.lower) visit(A.columns()(k), A.values()(k));
    }
    if (parts.diagonal) visit(i, diagonal(i));
    for (; k < end && parts.upper; ++k) {
      if (A.columns()(k) > i) visit(A.columns()(k), A.values()(k));
    }
  };
  const Vector<int, HostSpace> offsets("offsets", A.rows() + 1);
  for_each_row(A.rows(), [&](int i) { visit_row(i, [&](int, Scalar) { ++offsets(i + 1); }); });
  std::partial_sum(offsets.data(), offsets.data() + offsets.size(), offsets.data());
  const auto columns = detail::allocate_on_host<int>("columns", offsets(A.rows()));
  const auto values = detail::allocate_on_host<Scalar>("values", offsets(A.rows()));
  for_each_row(A.rows(), [&](int i) {
    int k = offsets(i);
    visit_row(i, [&](int column, Scalar value) {
      columns(k) = column;
      values(k++) = value;
    });
  });
  return {A.rows(), A.cols(), offsets, columns, values};
}

/// The textbook loops. They are the reference, and on the host also the peer `sequential`.
template <class Scalar, class Element>
struct Sequential {
  const Csr<Scalar, HostSpace>& A;
  const Scalar* b;
  Element* x;

  void update(int i) const {
    const int* const columns = A.columns().data();
    const Scalar* const values = A.values().data();
    Element sum = b[i];
    Scalar diagonal = 0;
    for (int k = A.offsets()(i), end = A.offsets()(i + 1); k < end; ++k) {
      if (columns[k] == i) {
        diagonal = values[k];
      } else {
        sum -= values[k] * x[columns[k]];
      }
    }
    x[i] = sum / diagonal;
  }

  template <class RowAt = std::identity>
  void run(bool and_back, RowAt row_at = {}) const {
    for (int i = 0; i < A.rows(); ++i) update(row_at(i));
    for (int i = and_back ? A.rows() : 0; i-- > 0;) update(row_at(i));
  }
};

template <class Scalar, class Space>
class SweepCase {
 public:
  SweepProblem<Scalar, Space> problem;

  SweepCase(const Workload& workload, const Options&) {
    const auto given = copy_to<HostSpace>(exec_, load<Scalar, Space>(workload));
    if (given.rows() != given.cols()) throw Skipped("the matrix is not square");
    const auto diagonal = dominant_diagonal(given);
    whole_ = select(given, diagonal, {true, true, true});
    lower_ = select(given, diagonal, {true, true, false});

    b_ = Vector<Scalar, HostSpace>("b", given.rows());
    guess_ = Vector<Scalar, HostSpace>("guess", given.rows());
    std::mt19937_64 random(given.rows());
    std::uniform_real_distribution<Scalar> draw(-1, 1);
    // Scaled so that every element of x is of the order of 1.
    for (int i = 0; i < given.rows(); ++i) {
      b_(i) = draw(random) * diagonal(i);
      guess_(i) = draw(random);
    }
    problem = split_at_diagonal<Space>(whole_);
    problem.b = copy_to<Space>(exec_, b_);
    problem.x = Vector<Scalar, Space>("x", given.rows());
  }

  void check(const std::string& kernel, const Prepared& prepared) const {
    const bool sweeps = kernel == "symgs";
    std::vector<double> expected(guess_.data(), guess_.data() + guess_.size());
    const Sequential<Scalar, double> reference{sweeps ? whole_ : lower_, b_.data(), expected.data()};
    if (prepared.row_order) {
      reference.run(sweeps, [order = prepared.row_order()](int i) { return order.at(i); });
    } else {
      reference.run(sweeps);
    }

    Kokkos::deep_copy(problem.x, guess_);
    if (!sweeps) Kokkos::deep_copy(problem.x, std::numeric_limits<Scalar>::quiet_NaN());
    prepared.apply_for_check ? prepared.apply_for_check() : prepared.apply();
    const auto x = copy_to<HostSpace>(exec_, problem.x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!(std::abs(x(i) - expected[i]) <=
            1000 * std::numeric_limits<Scalar>::epsilon() * (1 + std::abs(expected[i])))) {
        throw std::runtime_error("wrong result in element " + std::to_string(i));
      }
    }
  }

  benchmark::UserCounters counters(const std::string& kernel) const {
    const auto& A = kernel == "symgs" ? whole_ : lower_;
    return {{"nnz", A.nnz()}, {"matrix_bytes", static_cast<double>(A.bytes())}};
  }

 private:
  ExecutionSpaceOf<Space> exec_;
  Csr<Scalar, HostSpace> whole_;
  Csr<Scalar, HostSpace> lower_;
  Vector<Scalar, HostSpace> b_;
  Vector<Scalar, HostSpace> guess_;
};

template <class Scalar>
SweepImplementations<Scalar, HostSpace> sequential_sweeps() {
  const auto with = [](bool sweeps) {
    return [sweeps](const SweepProblem<Scalar, HostSpace>& problem) -> Prepared {
      return {[=] {
        Sequential<Scalar, Scalar>{sweeps ? problem.A : problem.lower, problem.b.data(), problem.x.data()}.run(sweeps);
      }};
    };
  };
  return {{"sequential", with(false), "trsv"}, {"sequential", with(true), "symgs"}};
}

}  // namespace

template <class Space, class Scalar>
SweepProblem<Scalar, Space> split_at_diagonal(const Csr<Scalar, HostSpace>& A) {
  const ExecutionSpaceOf<Space> exec;
  const Vector<Scalar, HostSpace> diagonal("diagonal", A.rows());
  for_each_row(A.rows(), [&](int i) {
    const int* const columns = A.columns().data();
    diagonal(i) = A.values()(std::lower_bound(columns + A.offsets()(i), columns + A.offsets()(i + 1), i) - columns);
  });
  SweepProblem<Scalar, Space> problem;
  problem.A = copy_to<Space>(exec, A);
  problem.lower = copy_to<Space>(exec, select(A, diagonal, {true, true, false}));
  problem.upper = copy_to<Space>(exec, select(A, diagonal, {false, true, true}));
  problem.strictly_upper = copy_to<Space>(exec, select(A, diagonal, {false, false, true}));
  problem.diagonal = copy_to<Space>(exec, diagonal);
  problem.pattern_symmetric = statistics(exec, problem.A).pattern_symmetric;
  return problem;
}

template <class Scalar, class Space>
void register_sweeps(const std::vector<Workload>& workloads, const Options& options, int& failures) {
  auto all = lacuna_sweeps<Scalar, Space>();
  const auto add = [&](const SweepImplementations<Scalar, Space>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  if constexpr (std::is_same_v<Space, HostSpace>) add(sequential_sweeps<Scalar>());
#ifdef LACUNA_PEER_CUSPARSE
  if constexpr (std::is_same_v<Space, DefaultSpace>) add(cusparse_sweeps<Scalar>());
#endif
#ifdef LACUNA_PEER_MKL
  if constexpr (std::is_same_v<Scalar, double> && std::is_same_v<Space, HostSpace>) add(mkl_sweeps());
#endif
#ifdef LACUNA_PEER_KOKKOS_KERNELS
  if constexpr (std::is_same_v<Scalar, double>) add(kokkos_kernels_sweeps<Scalar, Space>());
#endif
  register_benchmarks<SweepCase<Scalar, Space>>(workloads, all, options, failures);
}

#define INSTANTIATE(Scalar, Space)                      \
  LACUNA_INSTANTIATE(split_at_diagonal<Space, Scalar>); \
  template void register_sweeps<Scalar, Space>(const std::vector<Workload>&, const Options&, int&);
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
