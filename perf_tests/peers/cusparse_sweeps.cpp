// cuSPARSE's SpSV on each triangle stored apart, and the symmetric sweep that needs the least beside two of them.
#include "peers/cusparse.hpp"
#include "sweeps.hpp"

namespace lacuna::perf {
namespace cusparse {

template <class Scalar>
Prepared solver(const Handle& handle, const Csr<Scalar>& triangle, cusparseFillMode_t fill, const Vector<Scalar>& b,
                const Vector<Scalar>& x) {
  const Matrix matrix = describe(triangle);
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

/// With A = L + D + U: (L + D) y = b - U x, and then (D + U) x' = b - L y, which is D y + U x.
template <class Scalar>
Prepared symmetric_sweep(const Handle& handle, const SweepProblem<Scalar, DefaultSpace>& problem) {
  const auto vector = [&] {
    return Vector<Scalar>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "cusparse vector"), problem.x.size());
  };
  const Vector<Scalar> product = vector();
  const Vector<Scalar> right_side = vector();
  const Prepared forward = solver(handle, problem.lower, CUSPARSE_FILL_MODE_LOWER, right_side, problem.x);
  const Prepared backward = solver(handle, problem.upper, CUSPARSE_FILL_MODE_UPPER, product, problem.x);

  const auto multiply = [handle, U = describe(problem.strictly_upper), x = describe(problem.x), y = describe(product)](
                            auto function, auto last) {
    const Scalar one = 1;
    const Scalar zero = 0;
    require(function(handle.get(), plain, &one, U.get(), x.get(), &zero, y.get(), type_of<Scalar>,
                     CUSPARSE_SPMV_CSR_ALG1, last));
  };
  std::size_t bytes = 0;
  multiply(cusparseSpMV_bufferSize, &bytes);
  const auto workspace = allocate_workspace(bytes);
  multiply(cusparseSpMV_preprocess, workspace.data());
  return {[=] {
            multiply(cusparseSpMV, workspace.data());
            subtract_from(problem.b, product, right_side);
            forward.apply();
            add_scaled(problem.diagonal, problem.x, product);
            backward.apply();
          },
          forward.extra_bytes + backward.extra_bytes + problem.lower.bytes() + problem.upper.bytes() +
              problem.strictly_upper.bytes()};
}

}  // namespace cusparse

template <class Scalar>
SweepImplementations<Scalar, DefaultSpace> cusparse_sweeps() {
  using Problem = SweepProblem<Scalar, DefaultSpace>;
  const auto handle = cusparse::make_handle();
  const auto solve = [=](const Problem& problem) {
    return cusparse::solver(handle, problem.lower, CUSPARSE_FILL_MODE_LOWER, problem.b, problem.x);
  };
  const auto sweep = [=](const Problem& problem) { return cusparse::symmetric_sweep(handle, problem); };
  return {{"cusparse-spsv", solve, "trsv"}, {"cusparse-spsv", sweep, "symgs"}};
}

#define INSTANTIATE(Scalar, Space) template SweepImplementations<Scalar, Space> cusparse_sweeps<Scalar>();
LACUNA_PERF_SCALARS(INSTANTIATE, DefaultSpace)

}  // namespace lacuna::perf
