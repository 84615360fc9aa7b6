// cuSPARSE's SpSV on each triangle stored apart, in CSR or sliced ELL, and the symmetric sweep that needs the least
// beside two of them. In colour order it works on a permuted matrix and permuted vectors, as NVIDIA's HPCG does.
#include "peers/cusparse.hpp"
#include "sweeps.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/gauss_seidel.hpp>
#include <lacuna/permute.hpp>

namespace lacuna::perf {
namespace cusparse {

template <class Scalar>
Prepared solver(const Handle& handle, const Stored& triangle, cusparseFillMode_t fill, const Vector<Scalar>& b,
                const Vector<Scalar>& x) {
  const Matrix matrix = triangle.matrix;
  require(cusparseSpMatSetAttribute(matrix.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
  cusparseSpSVDescr_t raw = nullptr;
  require(cusparseSpSV_createDescr(&raw));
  const std::shared_ptr<cusparseSpSVDescr> analysis(raw, cusparseSpSV_destroyDescr);
  const auto call = [=, input = describe(b), output = describe(x)](auto function, auto... last) {
    const Scalar one = 1;
    require(function(handle.get(), plain, &one, matrix.get(), input.get(), output.get(), type_of<Scalar>,
                     CUSPARSE_SPSV_ALG_DEFAULT, analysis.get(), last...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSV_bufferSize, &bytes);
  const auto workspace = allocate_workspace(bytes);
  call(cusparseSpSV_analysis, workspace.data());
  return {[call, workspace] { call(cusparseSpSV_solve); }, static_cast<std::int64_t>(bytes)};
}

template <class Scalar>
void subtract_from(const Vector<Scalar>& b, const Vector<Scalar>& product, const Vector<Scalar>& difference) {
  Kokkos::parallel_for(
      "subtract", b.size(), KOKKOS_LAMBDA(int i) { difference(i) = b(i) - product(i); });
}

template <class Scalar>
void add_scaled(const Vector<Scalar>& diagonal, const Vector<Scalar>& y, const Vector<Scalar>& sum) {
  Kokkos::parallel_for(
      "add scaled", y.size(), KOKKOS_LAMBDA(int i) { sum(i) += diagonal(i) * y(i); });
}

/// From the natural order to another, or back.
template <class Scalar>
void reorder(const Vector<int>& order, const Vector<Scalar>& natural, const Vector<Scalar>& ordered, bool back) {
  Kokkos::parallel_for(
      "reorder", order.size(), KOKKOS_LAMBDA(int i) {
        if (back) natural(order(i)) = ordered(i);
        if (!back) ordered(i) = natural(order(i));
      });
}

template <class Scalar>
Vector<Scalar> vector_like(const Vector<Scalar>& other) {
  return Vector<Scalar>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "cusparse vector"), other.size());
}

/// With A = L + D + U: (L + D) y = b - U x, and then (D + U) x' = b - L y, which is D y + U x.
template <class Scalar>
Prepared symmetric_sweep(const Handle& handle, const SweepProblem<Scalar, DefaultSpace>& problem, bool sliced) {
  const Stored lower = store(problem.lower, sliced);
  const Stored upper = store(problem.upper, sliced);
  const Stored U = store(problem.strictly_upper, sliced);
  if (!lower.matrix || !upper.matrix || !U.matrix) return {};
  const Vector<Scalar> product = vector_like(problem.x);
  const Vector<Scalar> right_side = vector_like(problem.x);
  const Prepared forward = solver(handle, lower, CUSPARSE_FILL_MODE_LOWER, right_side, problem.x);
  const Prepared backward = solver(handle, upper, CUSPARSE_FILL_MODE_UPPER, product, problem.x);

  const auto multiply = [handle, U, sliced, x = describe(problem.x), y = describe(product)](auto function, auto last) {
    const Scalar one = 1;
    const Scalar zero = 0;
    require(function(handle.get(), plain, &one, U.matrix.get(), x.get(), &zero, y.get(), type_of<Scalar>,
                     sliced ? CUSPARSE_SPMV_SELL_ALG1 : CUSPARSE_SPMV_CSR_ALG1, last));
  };
  std::size_t bytes = 0;
  multiply(cusparseSpMV_bufferSize, &bytes);
  const auto workspace = allocate_workspace(bytes);
  if (!sliced) multiply(cusparseSpMV_preprocess, workspace.data());
  return {[=] {
            multiply(cusparseSpMV, workspace.data());
            subtract_from(problem.b, product, right_side);
            forward.apply();
            add_scaled(problem.diagonal, problem.x, product);
            backward.apply();
          },
          forward.extra_bytes + backward.extra_bytes + lower.bytes + upper.bytes + U.bytes};
}

/// cuSPARSE's own colouring is deprecated, so it is given Lacuna's. The vectors change order only for the check.
template <class Scalar>
Prepared multicolor_sweep(const Handle& handle, const SweepProblem<Scalar, DefaultSpace>& problem, bool sliced) {
  const Kokkos::Cuda exec;
  const std::vector<int> rows = rows_by_color(GaussSeidel(exec, problem.A, {.order = Order::multicolor}));
  const Vector<int> order = copy_to<DefaultSpace>(exec, Vector<const int, Kokkos::HostSpace>(rows.data(), rows.size()));
  auto permuted =
      split_at_diagonal<DefaultSpace>(copy_to<Kokkos::HostSpace>(exec, permute(exec, problem.A, order, order)));
  permuted.b = vector_like(problem.b);
  permuted.x = vector_like(problem.x);
  reorder(order, problem.b, permuted.b, false);

  Prepared prepared = symmetric_sweep(handle, permuted, sliced);
  prepared.row_order = [=] { return rows; };
  prepared.apply_for_check = [=, sweep = prepared.apply] {
    reorder(order, problem.x, permuted.x, false);
    sweep();
    reorder(order, problem.x, permuted.x, true);
  };
  return prepared;
}

}  // namespace cusparse

template <class Scalar>
SweepImplementations<Scalar, DefaultSpace> cusparse_sweeps() {
  using Problem = SweepProblem<Scalar, DefaultSpace>;
  const auto handle = cusparse::make_handle();
  SweepImplementations<Scalar, DefaultSpace> all;
  for (const bool sliced : {false, true}) {
    const auto solve = [=](const Problem& problem) {
      const cusparse::Stored lower = cusparse::store(problem.lower, sliced);
      if (!lower.matrix) return Prepared{};
      return cusparse::solver(handle, lower, CUSPARSE_FILL_MODE_LOWER, problem.b, problem.x);
    };
    const auto sweep = [=](const Problem& problem) { return cusparse::symmetric_sweep(handle, problem, sliced); };
    const auto colored = [=](const Problem& problem) { return cusparse::multicolor_sweep(handle, problem, sliced); };
    const std::string name = sliced ? "cusparse-spsv-sell" : "cusparse-spsv";
    all.insert(all.end(), {{name, solve, "trsv"}, {name, sweep, "symgs"}, {name + "-multicolor", colored, "symgs"}});
  }
  return all;
}

#define INSTANTIATE(Scalar, Space) template SweepImplementations<Scalar, Space> cusparse_sweeps<Scalar>();
LACUNA_PERF_SCALARS(INSTANTIATE, DefaultSpace)

}  // namespace lacuna::perf
