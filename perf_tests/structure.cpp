#include "structure.hpp"

#include "bench.hpp"
#include "peak_bytes.hpp"

#include <lacuna/lacuna.hpp>

#include <cmath>
#include <numeric>
#include <random>

namespace lacuna::perf {
namespace {

using Kokkos::HostSpace;

/// The inputs are such that every operation gives A again.
template <class Space>
struct StructureProblem {
  Csr<double, Space> A;
  Csr<double, Space> transposed;
  Csr<double, Space> permuted;
  Vector<int, Space> row_order;
  Vector<int, Space> column_order;
  Coo<double, Space> unsorted;
  Vector<double, Space> twos;
  Vector<double, Space> halves;
  std::int64_t longest_row = 0;

  const Csr<double, Space>& without_hubs() const {
    if (longest_row > 2000) throw Skipped("a factorisation with such long rows can take minutes");
    return A;
  }

  /// What an implementation leaves: the product with its result, or with the inverse of its preconditioner.
  struct Result {
    Operator<double, Space> map;
    bool inverts = false;
  };
  std::shared_ptr<Result> result = std::make_shared<Result>();
};

template <class Space>
class StructureCase {
 public:
  StructureProblem<Space> problem;

  StructureCase(const Workload& workload, const Options&) : generated_(generator_of(workload.source)) {
    const auto A = load<double, Space>(workload);
    problem.A = A;
    problem.longest_row = statistics(exec_, A).max_row_length;
    problem.transposed = transpose(exec_, A);
    const auto [rows, rows_back] = shuffled(A.rows());
    const auto [columns, columns_back] = shuffled(A.cols());
    problem.permuted = permute(exec_, A, rows, columns);
    problem.row_order = rows_back;
    problem.column_order = columns_back;
    const auto by_columns = to_coo(exec_, problem.transposed);
    problem.unsorted = {A.rows(), A.cols(), by_columns.columns(), by_columns.row_indices(), by_columns.values()};
    problem.twos = Vector<double, Space>("twos", A.rows());
    problem.halves = Vector<double, Space>("halves", A.cols());
    Kokkos::deep_copy(problem.twos, 2);
    Kokkos::deep_copy(problem.halves, 0.5);

    const auto host = copy_to<HostSpace>(exec_, A);
    x_ = Vector<double, HostSpace>("x", A.cols());
    std::mt19937_64 random(A.cols());
    for (int j = 0; j < A.cols(); ++j) x_(j) = std::uniform_real_distribution<double>(-1, 1)(random);
    y_ = Vector<double, HostSpace>("y", A.rows());
    magnitudes_.resize(A.rows());
    for (int i = 0; i < A.rows(); ++i) {
      for (int k = host.offsets()(i); k < host.offsets()(i + 1); ++k) {
        y_(i) += host.values()(k) * x_(host.columns()(k));
        magnitudes_[i] += std::abs(host.values()(k) * x_(host.columns()(k)));
      }
    }
  }

  void check(const std::string&, const Prepared& prepared) const {
    *problem.result = {};
    peak_ = peak_bytes(prepared.apply);
    const auto& [map, inverts] = *problem.result;
    const Vector<double, Space> out("out", map.rows());
    map.apply(exec_, copy_to<Space>(exec_, inverts ? y_ : x_), out);
    const auto found = copy_to<HostSpace>(exec_, out);
    if (inverts) return check_inverse(found);
    for (std::size_t i = 0; i < y_.size(); ++i) {
      if (!(std::abs(found(i) - y_(i)) <= 1e-12 * magnitudes_[i])) {
        throw std::runtime_error("wrong result in row " + std::to_string(i));
      }
    }
  }

  benchmark::UserCounters counters(const std::string&) const {
    return {{"nnz", problem.A.nnz()},
            {"matrix_bytes", static_cast<double>(problem.A.bytes())},
            {"extra_bytes", static_cast<double>(peak_)}};
  }

 private:
  /// A random order, and its inverse.
  std::pair<Vector<int, Space>, Vector<int, Space>> shuffled(int count) const {
    const Vector<int, HostSpace> order("order", count);
    const Vector<int, HostSpace> back("back", count);
    std::iota(order.data(), order.data() + count, 0);
    std::shuffle(order.data(), order.data() + count, std::mt19937_64(count));
    for (int i = 0; i < count; ++i) back(order(i)) = i;
    return {copy_to<Space>(exec_, order), copy_to<Space>(exec_, back)};
  }

  /// On a generated matrix, any preconditioner comes nearer to x than zero is.
  void check_inverse(const Vector<double, HostSpace>& found) const {
    double excess = 0;
    for (std::size_t j = 0; j < x_.size(); ++j) excess += found(j) * (found(j) - 2 * x_(j));
    if (excess < 0) return;
    if (generated_) throw std::runtime_error("the preconditioner does not approach the solution");
    throw Skipped("the preconditioner does not suit this matrix");
  }

  ExecutionSpaceOf<Space> exec_;
  bool generated_;
  Vector<double, HostSpace> x_;
  Vector<double, HostSpace> y_;
  std::vector<double> magnitudes_;
  mutable std::int64_t peak_ = 0;
};

/// `make(problem)` gives a matrix or a preconditioner.
template <class Space, class Make>
Implementation<StructureProblem<Space>> making(const std::string& name, const Make& make) {
  const auto run = [make](const StructureProblem<Space>& problem) {
    *problem.result = {};
    auto made = make(problem);
    if constexpr (SparseMatrix<decltype(made)>) {
      const auto product = [made](const auto& exec, const auto& x, const auto& y) { spmv(exec, made, x, y); };
      *problem.result = {{made.rows(), made.cols(), product}};
    } else {
      *problem.result = {std::move(made), true};
    }
  };
  const auto prepare = [run](const StructureProblem<Space>& problem) -> Prepared {
    return {[=] {
      try {
        run(problem);
      } catch (const PaddingError&) {
        throw Skipped("this format would pad the matrix too much");
      } catch (const PivotError&) {
        throw Skipped("the matrix has a bad pivot");
      } catch (const ShapeError&) {
        if (problem.A.rows() == problem.A.cols()) throw;
        throw Skipped("the matrix is not square");
      }
    }};
  };
  return {"lacuna-" + name, prepare, "structure"};
}

}  // namespace

template <class Space>
void register_structure(const std::vector<Workload>& workloads, const Options& options, int& failures) {
  using Problem = StructureProblem<Space>;
  static constexpr ConversionOptions lean = {.padding_limit = 3};
  const std::vector<Implementation<Problem>> all = {
      making<Space>("to_coo", [](const Problem& p) { return to_coo({}, p.A); }),
      making<Space>("to_ell", [](const Problem& p) { return to_ell({}, p.A, lean); }),
      making<Space>("to_dia", [](const Problem& p) { return to_dia({}, p.A, lean); }),
      making<Space>("to_sell", [](const Problem& p) { return to_sell({}, p.A, lean); }),
      making<Space>("to_hyb", [](const Problem& p) { return to_hyb({}, p.A, lean); }),
      making<Space>("to_bsr", [](const Problem& p) { return to_bsr({}, p.A, lean); }),
      making<Space>("to_hyb_and_back", [](const Problem& p) { return to_csr({}, to_hyb({}, p.A, lean)); }),
      making<Space>("assemble", [](const Problem& p) { return to_csr({}, p.unsorted); }),
      making<Space>("transpose", [](const Problem& p) { return transpose({}, p.transposed); }),
      making<Space>("permute", [](const Problem& p) { return permute({}, p.permuted, p.row_order, p.column_order); }),
      making<Space>("add", [](const Problem& p) { return add({}, 0.5, p.A, 0.5, p.A); }),
      making<Space>("scale", [](const Problem& p) { return scale({}, p.A, p.twos, p.halves); }),
      making<Space>("drop_small", [](const Problem& p) { return drop_small({}, p.A); }),
      making<Space>("chebyshev", [](const Problem& p) { return Chebyshev<double, Space>({}, p.A); }),
      making<Space>("ilu0", [](const Problem& p) { return Ilu0<double, Space>({}, p.without_hubs()); }),
      making<Space>("ic0", [](const Problem& p) { return Ic0<double, Space>({}, p.without_hubs()); })};
  register_benchmarks<StructureCase<Space>>(workloads, all, options, failures);
}

#define INSTANTIATE(Space) template void register_structure<Space>(const std::vector<Workload>&, const Options&, int&);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
