// A distributed matrix, and the ways of running on it that show where a product's and an iteration's time goes.
#pragma once

#include "bench.hpp"
#include "solves.hpp"
#include "spread_workload.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/krylov.hpp>
#include <lacuna/spmv_plan.hpp>

#include <cmath>
#include <limits>

namespace lacuna::perf {

struct DistributedRun {
  std::function<void()> apply;
  benchmark::UserCounters counters = {};
  std::string label = {};
};

/// Each member that returns a run has checked its result against plain loops. All ranks call it, and all throw.
template <class Space>
class DistributedCase {
 public:
  DistributedCase(const distributed::Communicator& comm, const Workload& workload, distributed::Transfer transfer)
      : comm_(comm), transfer_(transfer), A_(load_spread<Space>(comm, workload.source)) {
    comm.together([&] {
      x_ = sample(A_.local_cols(), [&](int j) { return A_.column_partition().first() + j; });
      ghosts_ = sample(A_.ghost_block().cols(), [&](int k) { return A_.ghost_columns()[k]; });
      y_ = Vector<double, Space>("y", A_.local_rows());
    });
  }

  const distributed::Matrix<double, Space>& matrix() const { return A_; }
  distributed::Transfer transfer() const { return transfer_; }

  /// Judged by one product with the matrix and one with its transpose.
  bool is_symmetric() const {
    if (A_.global_rows() != A_.global_cols()) return false;
    make_plan().apply(exec_, x_, y_);
    const auto plain = on_host(y_);
    distributed::SpmvPlan(exec_, A_, {.operation = Operation::transpose}, {.transfer = transfer_}).apply(exec_, x_, y_);
    const auto transposed = on_host(y_);
    double difference = 0;
    double size = 0;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      difference += std::abs(plain(i) - transposed(i));
      size += std::abs(plain(i));
    }
    return comm_.sum(difference) <= 1e-12 * comm_.sum(size);
  }

  /// The rank with the most ghost entries, which is the one that runs alone.
  bool is_busiest() const {
    const double key = static_cast<double>(A_.ghost_block().nnz()) * comm_.size() + comm_.rank();
    return comm_.max(key) == key;
  }

  benchmark::UserCounters counters() const {
    return {{"rows", static_cast<double>(A_.global_rows())},
            {"nnz", static_cast<double>(A_.global_nnz())},
            {"local_rows", comm_.max(A_.local_rows())},
            {"ghosts", comm_.max(A_.ghost_block().cols())}};
  }

  DistributedRun product() const {
    const Kokkos::Timer timer;
    const auto plan = make_plan();
    const double seconds = timer.seconds();
    const auto apply = [plan, exec = exec_, x = x_, y = y_] { plan.apply(exec, x, y); };
    check_product(apply, y_, [&](auto add) {
      add(A_.local_block(), x_, [](int row) { return row; });
      const auto boundary = on_host(A_.boundary_rows());
      add(A_.ghost_block(), ghosts_, [&](int row) { return boundary(row); });
    });
    const auto& exchange = plan.exchange_report();
    const auto traffic = traffic_bytes(plan.report()) + static_cast<double>(A_.ghost_block().bytes());
    return {apply,
            {{"setup_us", 1e6 * comm_.max(seconds)},
             {"traffic_bytes", comm_.sum(traffic)},
             {"halo_bytes", comm_.max(static_cast<double>(exchange.received_bytes))},
             {"neighbors", comm_.max(exchange.neighbors)}},
            std::string(to_string(plan.report().format)) + ", " + std::string(to_string(exchange.transfer))};
  }

  DistributedRun block_product(bool ghost) const {
    const auto& block = ghost ? A_.ghost_block() : A_.local_block();
    const Vector<double, Space> x = ghost ? ghosts_ : x_;
    const Vector<double, Space> y = Kokkos::subview(y_, std::pair(0, block.rows()));
    const Kokkos::Timer timer;
    const auto plan = comm_.together([&] { return std::make_shared<SpmvPlan<double, Space>>(exec_, block); });
    const double seconds = timer.seconds();
    const auto apply = [plan, exec = exec_, x, y] { plan->apply(exec, x, y); };
    check_product(apply, y, [&](auto add) { add(block, x, [](int row) { return row; }); });
    return {apply,
            {{"setup_us", 1e6 * comm_.max(seconds)}, {"traffic_bytes", comm_.sum(traffic_bytes(plan->report()))}},
            std::string(to_string(plan->report().format))};
  }

  /// Without `coupled`, each rank solves with its local block, and nothing is exchanged or summed.
  DistributedRun cg(bool coupled) const {
    const Kokkos::Timer timer;
    std::optional<Jacobi<double, Space>> M;
    try {
      M = distributed::block_jacobi<Jacobi>(exec_, A_);
    } catch (const PivotError&) {
      throw Skipped("CG needs a full diagonal");
    } catch (const ShapeError&) {
      throw Skipped("CG needs a square matrix");
    }
    using Map = Operator<double, Space>;
    Map A = coupled ? Map(make_plan()) : Map(comm_.together([&] { return SpmvPlan(exec_, A_.local_block()); }));
    const auto reductions = std::make_shared<int>();
    if (const auto sum = A.dot_hook()) {
      A.set_dot_hook([=](const auto& exec, const auto& sums) {
        ++*reductions;
        sum(exec, sums);
      });
    }
    const SolverOptions options{.relative_tolerance = 0, .max_iterations = cg_iterations};
    const auto solver = std::make_shared<Cg<double, Space>>(exec_, A, std::move(*M), options);
    const double seconds = timer.seconds();

    const auto b = comm_.together([&] { return Vector<double, Space>("b", A_.local_rows()); });
    Kokkos::deep_copy(b, 1);
    const auto solve = [solver, exec = exec_, b, x = y_] {
      Kokkos::deep_copy(exec, x, 0);
      return solver->solve(exec, b, x);
    };
    check_solve(A, solve(), coupled);
    return {solve,
            {{"setup_us", 1e6 * comm_.max(seconds)},
             {"solver_iterations", cg_iterations},
             {"reductions_per_iteration", std::floor(*reductions / double{cg_iterations})}}};
  }

  DistributedRun reduction() const {
    const auto sum = distributed::make_operator(A_.row_partition(), Operator<double, Space>()).dot_hook();
    if (!sum) throw Skipped("one rank makes no reductions");
    const Vector<double, Space> sums("sums", 2);
    Kokkos::deep_copy(sums, 1);
    sum(exec_, sums);
    comm_.together([&] {
      if (on_host(sums)(1) != comm_.size()) throw std::runtime_error("wrong sum");
    });
    Kokkos::deep_copy(sums, 0);
    return {[sum, exec = exec_, sums] { sum(exec, sums); }, {{"setup_us", 0}}};
  }

 private:
  auto make_plan() const { return distributed::SpmvPlan(exec_, A_, {}, {.transfer = transfer_}); }

  template <class Data>
  auto on_host(const Data& data) const {
    return copy_to<Kokkos::HostSpace>(exec_, data);
  }

  /// Elements of a vector that any rank can compute from their global indices.
  template <class GlobalIndex>
  Vector<double, Space> sample(int count, const GlobalIndex& global_index) const {
    const Vector<double, Kokkos::HostSpace> values("x", count);
    for (int k = 0; k < count; ++k) values(k) = static_cast<double>(global_index(k) % 10007 * 7919 % 10007) / 5003 - 1;
    return copy_to<Space>(exec_, values);
  }

  /// `list_terms(add)` calls `add(block, x, row_of_y)` for each block of the product.
  template <class ListTerms>
  void check_product(const std::function<void()>& apply, const Vector<double, Space>& y,
                     const ListTerms& list_terms) const {
    Kokkos::deep_copy(y, std::numeric_limits<double>::quiet_NaN());
    apply();
    comm_.together([&] {
      const auto left = on_host(y);
      std::vector<double> magnitudes(y.size());
      list_terms([&](const auto& block, const auto& vector, const auto& row_of_y) {
        const auto A = on_host(block);
        const auto x = on_host(vector);
        for (int row = 0; row < A.rows(); ++row) {
          for (int k = A.offsets()(row); k < A.offsets()(row + 1); ++k) {
            left(row_of_y(row)) -= A.values()(k) * x(A.columns()(k));
            magnitudes[row_of_y(row)] += std::abs(A.values()(k) * x(A.columns()(k)));
          }
        }
      });
      for (std::size_t i = 0; i < y.size(); ++i) {
        if (!(std::abs(left(i)) <= 1e-12 * magnitudes[i])) {
          throw std::runtime_error("wrong result in element " + std::to_string(i));
        }
      }
    });
  }

  /// The residual must be the one claimed, and the energy x' A x / 2 - b' x, which CG lowers, below that of x = 0.
  void check_solve(const Operator<double, Space>& A, const SolveResult& result, bool coupled) const {
    if (comm_.sum(std::int64_t{result.iterations != cg_iterations}) > 0) throw Skipped("CG ends early on this matrix");
    const auto product = comm_.together([&] { return Vector<double, Space>("product", y_.size()); });
    A.apply(exec_, y_, product);
    const auto x = on_host(y_);
    const auto Ax = on_host(product);
    const auto block = on_host(A_.local_block());
    double squares = 0;
    double squared_terms = 0;
    double energy = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      double terms = 1;
      for (int k = block.offsets()(i); k < block.offsets()(i + 1); ++k)
        terms += std::abs(block.values()(k) * x(block.columns()(k)));
      squared_terms += terms * terms;
      squares += (1 - Ax(i)) * (1 - Ax(i));
      energy += x(i) * (Ax(i) / 2 - 1);
    }
    const double norm = std::sqrt(coupled ? comm_.sum(squares) : squares);
    // What is left once CG has converged is rounding, which differs from one evaluation to another.
    const double rounding = 1e-14 * std::sqrt(coupled ? comm_.sum(squared_terms) : squared_terms);
    if (comm_.sum(std::int64_t{!((coupled ? comm_.sum(energy) : energy) < 0)}) > 0) {
      throw Skipped("CG does not descend on this matrix, as it would on a symmetric positive definite one");
    }
    comm_.together([&] {
      if (!(std::abs(norm - result.residual_norm) <= 1e-6 * norm + rounding))
        throw std::runtime_error("wrong residual");
    });
  }

  ExecutionSpaceOf<Space> exec_;
  distributed::Communicator comm_;
  distributed::Transfer transfer_;
  distributed::Matrix<double, Space> A_;
  Vector<double, Space> x_;
  Vector<double, Space> ghosts_;
  Vector<double, Space> y_;
};

}  // namespace lacuna::perf
