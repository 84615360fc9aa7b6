// Kokkos Kernels' own kernels, on the same arrays.

#include "spmv.hpp"

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include <memory>

namespace lacuna::perf {

template <class Scalar, class Space>
std::vector<SpmvImplementation<Scalar, Space>> kokkos_kernels_spmv(bool several) {
  // Several vectors are timed against cuSPARSE alone.
  if (several) return {};
  using Exec = ExecutionSpaceOf<Space>;
  using Device = Kokkos::Device<Exec, Space>;
  using Matrix = KokkosSparse::CrsMatrix<Scalar, int, Device, void, int>;
  using Handle = KokkosSparse::SPMVHandle<Exec, Matrix, Vector<Scalar, Space>, Vector<Scalar, Space>>;

  const auto with = [](KokkosSparse::SPMVAlgorithm algorithm, bool partitioned) {
    return [=](const SpmvProblem<Scalar, Space>& problem) -> Prepared {
      const auto& A = problem.A;
      // Its matrix wants writable columns, but does not write to them.
      const typename Matrix::index_type columns(const_cast<int*>(A.columns().data()), A.nnz());
      Matrix matrix("A", A.rows(), A.cols(), A.nnz(), A.values(), A.offsets(), columns);
      if (partitioned) matrix.graph.create_block_partitioning(Exec().concurrency());
      const auto handle = std::make_shared<Handle>(algorithm);
      return {[=, exec = Exec()] {
        KokkosSparse::spmv(exec, handle.get(), "N", Scalar(1), matrix, problem.x, Scalar(0), problem.y);
      }};
    };
  };
  // Its merge path is for GPUs, and its row partition for OpenMP.
  if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) {
    return {{"kk-native", with(KokkosSparse::SPMV_NATIVE, false)},
            {"kk-partitioned", with(KokkosSparse::SPMV_NATIVE, true)}};
  } else {
    return {{"kk-native", with(KokkosSparse::SPMV_NATIVE, false)},
            {"kk-merge", with(KokkosSparse::SPMV_NATIVE_MERGE_PATH, false)}};
  }
}

#define INSTANTIATE(Scalar, Space) template std::vector<SpmvImplementation<Scalar, Space>> kokkos_kernels_spmv(bool);
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
