// Kokkos Kernels' exact symmetric sweep, which stands on its triangular solves, and its multicolour ones.
#include "sweeps.hpp"

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_gauss_seidel.hpp>

#include <memory>

namespace lacuna::perf {
namespace {

enum class Method { exact, multicolor, multicolor_permuted, multicolor_long_rows };

template <class Scalar, class Space>
Prepared prepare(const SweepProblem<Scalar, Space>& problem, Method method) {
  using Exec = ExecutionSpaceOf<Space>;
  using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<int, int, Scalar, Exec, Space, Space>;
  const auto& A = problem.A;
  const auto handle = std::make_shared<Handle>();
  const auto colored = method == Method::multicolor_permuted ? KokkosSparse::GS_PERMUTED : KokkosSparse::GS_DEFAULT;
  handle->create_gs_handle(method == Method::exact ? KokkosSparse::GS_TWOSTAGE : colored);
  if (method == Method::exact) handle->set_gs_twostage(false, A.rows());
  if (method == Method::multicolor_long_rows) handle->get_point_gs_handle()->set_long_row_threshold(1024);
  KokkosSparse::gauss_seidel_symbolic(handle.get(), A.rows(), A.cols(), A.offsets(), A.columns(),
                                      problem.pattern_symmetric);
  KokkosSparse::gauss_seidel_numeric(handle.get(), A.rows(), A.cols(), A.offsets(), A.columns(), A.values(),
                                     problem.pattern_symmetric);
  Prepared prepared{[=] {
    KokkosSparse::symmetric_gauss_seidel_apply(handle.get(), A.rows(), A.cols(), A.offsets(), A.columns(), A.values(),
                                               problem.x, problem.b, false, true, Scalar(1), 1);
  }};
  if (method == Method::exact) return prepared;

  prepared.label = std::to_string(handle->get_point_gs_handle()->get_num_colors()) + " colours";
  prepared.row_order = [handle] {
    const auto order =
        Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), handle->get_point_gs_handle()->get_color_adj());
    return std::vector<int>(order.data(), order.data() + order.size());
  };
  return prepared;
}

}  // namespace

template <class Scalar, class Space>
SweepImplementations<Scalar, Space> kokkos_kernels_sweeps() {
  const auto with = [](Method method) {
    return [method](const SweepProblem<Scalar, Space>& problem) { return prepare(problem, method); };
  };
  return {{"kk-exact", with(Method::exact), "symgs"},
          {"kk-multicolor", with(Method::multicolor), "symgs"},
          {"kk-multicolor-permuted", with(Method::multicolor_permuted), "symgs"},
          {"kk-multicolor-long-rows", with(Method::multicolor_long_rows), "symgs"}};
}

// Each instantiation takes minutes to compile, so there is none for float.
#define INSTANTIATE(Space) template SweepImplementations<double, Space> kokkos_kernels_sweeps();
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
