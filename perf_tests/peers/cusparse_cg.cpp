// CG with Jacobi from cuBLAS and each of cuSPARSE's products. The scalars stay on the device, and the host reads the
// norm of the residual one iteration late, so the stream never runs empty.
#include "solves.hpp"
#include "spmv.hpp"

#include <lacuna/jacobi.hpp>

#include <cublas_v2.h>

#include <array>
#include <stdexcept>

namespace lacuna::perf {
namespace {

using Problem = SolveProblem<DefaultSpace>;

void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct Scalars {
  double rho, next_rho, curvature, square, alpha, minus_alpha, beta, one;
};

__global__ void find_alpha(Scalars* s) { s->minus_alpha = -(s->alpha = s->rho / s->curvature); }

__global__ void find_beta(Scalars* s, double* square_on_host) {
  s->beta = s->next_rho / s->rho;
  s->rho = s->next_rho;
  s->one = 1;
  *square_on_host = s->square;
}

class Loop {
 public:
  Loop(const Problem& problem, std::shared_ptr<cublasContext> blas,
       const SpmvImplementation<double, DefaultSpace>& spmv)
      : problem_(problem), blas_(std::move(blas)), product_(spmv.prepare({problem.A, p_, q_})) {
    for (auto& event : events_) {
      cudaEvent_t raw = nullptr;
      require(cudaEventCreateWithFlags(&raw, cudaEventDisableTiming));
      event.reset(raw, cudaEventDestroy);
    }
  }

  const Prepared& product() const { return product_; }

  void solve() const {
    cublasHandle_t blas = blas_.get();
    const cudaStream_t stream = exec_.cuda_stream();
    Scalars* const s = scalars_.data();
    const double* const weights = jacobi_.inverse_diagonal().data();
    double* const r = r_.data();
    double* const p = p_.data();
    double* const q = q_.data();
    Kokkos::deep_copy(exec_, problem_.x, 0);
    Kokkos::deep_copy(exec_, r_, problem_.b);
    require(cublasDdgmm(blas, CUBLAS_SIDE_LEFT, n_, 1, r, n_, weights, 1, p, n_));
    require(cublasDdot(blas, n_, r, 1, p, 1, &s->rho));
    int k = 0;
    for (; k < cg_iterations; ++k) {
      product_.apply();
      require(cublasDdot(blas, n_, p, 1, q, 1, &s->curvature));
      find_alpha<<<1, 1, 0, stream>>>(s);
      require(cublasDaxpy(blas, n_, &s->alpha, p, 1, problem_.x.data(), 1));
      require(cublasDaxpy(blas, n_, &s->minus_alpha, q, 1, r, 1));
      require(cublasDdot(blas, n_, r, 1, r, 1, &s->square));
      require(cublasDdgmm(blas, CUBLAS_SIDE_LEFT, n_, 1, r, n_, weights, 1, q, n_));
      require(cublasDdot(blas, n_, r, 1, q, 1, &s->next_rho));
      find_beta<<<1, 1, 0, stream>>>(s, &squares_(k % 2));
      require(cudaEventRecord(events_[k % 2].get(), stream));
      require(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, n_, 1, &s->beta, p, n_, &s->one, q, n_, p, n_));
      if (k == 0) continue;
      require(cudaEventSynchronize(events_[1 - k % 2].get()));
      if (!(squares_(1 - k % 2) > 0)) break;
    }
    exec_.fence();
    *problem_.iterations = k;
  }

 private:
  Kokkos::Cuda exec_;
  Problem problem_;
  int n_ = problem_.A.rows();
  Jacobi<double> jacobi_{exec_, problem_.A};
  Vector<double> r_{"r", n_};
  Vector<double> p_{"p", n_};
  Vector<double> q_{"q", n_};
  Kokkos::View<Scalars> scalars_{"scalars"};
  Kokkos::View<double[2], Kokkos::CudaHostPinnedSpace> squares_{"squares"};
  std::array<std::shared_ptr<CUevent_st>, 2> events_;
  std::shared_ptr<cublasContext> blas_;
  Prepared product_;
};

}  // namespace

std::vector<Implementation<Problem>> cusparse_cg() {
  cublasHandle_t raw = nullptr;
  require(cublasCreate(&raw));
  const std::shared_ptr<cublasContext> blas(raw, cublasDestroy);
  require(cublasSetStream(raw, Kokkos::Cuda().cuda_stream()));
  require(cublasSetPointerMode(raw, CUBLAS_POINTER_MODE_DEVICE));

  std::vector<Implementation<Problem>> all;
  for (const auto& spmv : cusparse_spmv<double>(false)) {
    const auto prepare = [blas, spmv](const Problem& problem) {
      const auto loop = std::make_shared<Loop>(problem, blas, spmv);
      return loop->product().apply ? Prepared{[loop] { loop->solve(); }, loop->product().extra_bytes} : Prepared{};
    };
    all.push_back({spmv.name, prepare, "cg"});
  }
  return all;
}

}  // namespace lacuna::perf
