// cusparseSpMVOp, which the build takes only if the toolkit has it with these arguments.
#define CUSPARSE_ENABLE_EXPERIMENTAL_API

#include "peers/cusparse.hpp"
#include "spmv.hpp"

namespace lacuna::perf {

template <class Scalar>
std::vector<SpmvImplementation<Scalar, DefaultSpace>> cusparse_spmv_op() {
  using namespace cusparse;
  const auto with = [handle = make_handle()](cusparseSpMVOpAlg_t algorithm) {
    return [=](const SpmvProblem<Scalar, DefaultSpace>& problem) -> Prepared {
      const Matrix A = describe(problem.A);
      const auto x = describe(problem.x);
      const auto y = describe(problem.y);
      std::size_t bytes = 0;
      require(cusparseSpMVOp_bufferSize(handle.get(), plain, A.get(), x.get(), y.get(), y.get(), type_of<Scalar>,
                                        algorithm, &bytes));
      const auto workspace = allocate_workspace(bytes);
      cusparseSpMVOpDescr_t analysis = nullptr;
      require(cusparseSpMVOp_createDescr(handle.get(), &analysis, plain, A.get(), x.get(), y.get(), y.get(),
                                         type_of<Scalar>, algorithm, workspace.data()));
      // Each deleter keeps alive what its object needs.
      const std::shared_ptr<cusparseSpMVOpDescr> owned(
          analysis, [A, workspace](cusparseSpMVOpDescr_t done) { cusparseSpMVOp_destroyDescr(done); });
      cusparseSpMVOpPlan_t raw = nullptr;
      require(cusparseSpMVOp_createPlan(handle.get(), analysis, &raw, nullptr, 0));
      const std::shared_ptr<cusparseSpMVOpPlan> plan(
          raw, [owned](cusparseSpMVOpPlan_t done) { cusparseSpMVOp_destroyPlan(done); });
      return {[=] {
                const Scalar one = 1;
                const Scalar zero = 0;
                require(cusparseSpMVOp(handle.get(), plan.get(), &one, &zero, x.get(), y.get(), y.get()));
              },
              static_cast<std::int64_t>(bytes)};
    };
  };
  return {{"cusparse-op-alg1", with(CUSPARSE_SPMVOP_ALG1)}, {"cusparse-op-alg2", with(CUSPARSE_SPMVOP_ALG2)}};
}

#define INSTANTIATE(Scalar, Space) template std::vector<SpmvImplementation<Scalar, Space>> cusparse_spmv_op<Scalar>();
LACUNA_PERF_SCALARS(INSTANTIATE, DefaultSpace)

}  // namespace lacuna::perf
