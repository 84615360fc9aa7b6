// BoomerAMG on the GPU, under hypre's CG or GMRES, at settings that its manual lists for one.
#include "whole_solves.hpp"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <_hypre_utilities.h>
#include <cuda_runtime.h>

#include <lacuna/solver_options.hpp>

#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace lacuna::perf {
namespace {

using System = LinearSystem<DefaultSpace>;

/// hypre works on one stream, so a block can be handed out again at once, as Umpire's pools do.
class HyprePool {
 public:
  static void allocate(void** data, std::size_t bytes) {
    const auto found = idle_.lower_bound(bytes);
    if (found != idle_.end() && found->first <= 2 * bytes + 4096) {
      *data = found->second;
      idle_.erase(found);
    } else if (cudaMalloc(data, bytes) == cudaSuccess) {
      sizes_[*data] = bytes;
    } else {
      *data = nullptr;
    }
  }

  static void keep(void* data) { idle_.emplace(sizes_.at(data), data); }

  static void release() {
    for (const auto& [bytes, data] : idle_) cudaFree(data);
    idle_.clear();
  }

 private:
  static inline std::multimap<std::size_t, void*> idle_;
  static inline std::unordered_map<void*, std::size_t> sizes_;
};

MPI_Comm start_hypre() {
  if (HYPRE_Initialized() == 0) {
#ifndef HYPRE_SEQUENTIAL
    MPI_Init(nullptr, nullptr);
    Kokkos::push_finalize_hook([] { MPI_Finalize(); });
#endif
    HYPRE_Initialize();
    hypre_SetUserDeviceMalloc(HyprePool::allocate);
    hypre_SetUserDeviceMfree(HyprePool::keep);
    HYPRE_DeviceInitialize();
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
    HYPRE_SetSpGemmUseVendor(0);
    HYPRE_SetUseGpuRand(1);
  }
  return hypre_MPI_COMM_WORLD;
}

/// The system in hypre's own storage.
struct Converted {
  std::shared_ptr<std::int64_t> origin;
  std::string user;  ///< The latest benchmark.
  MPI_Comm comm = start_hypre();
  Vector<HYPRE_BigInt> numbers;
  HYPRE_IJMatrix entries = nullptr;
  HYPRE_IJVector vectors[2] = {};
  HYPRE_ParCSRMatrix A = nullptr;
  HYPRE_ParVector b = nullptr;
  HYPRE_ParVector x = nullptr;

  explicit Converted(const System& system) : origin(system.iterations), numbers("rows", system.A.rows()) {
    const int rows = system.A.rows();
    const auto lengths = list_rows(system.A, numbers);
    HYPRE_IJMatrixCreate(comm, 0, rows - 1, 0, rows - 1, &entries);
    HYPRE_IJMatrixSetObjectType(entries, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(entries);
    HYPRE_IJMatrixSetValues(entries, rows, lengths.data(), numbers.data(), system.A.columns().data(),
                            system.A.values().data());
    HYPRE_IJMatrixAssemble(entries);
    HYPRE_IJMatrixGetObject(entries, reinterpret_cast<void**>(&A));
    for (HYPRE_IJVector& vector : vectors) {
      HYPRE_IJVectorCreate(comm, 0, rows - 1, &vector);
      HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
      HYPRE_IJVectorInitialize(vector);
      HYPRE_IJVectorSetValues(vector, rows, numbers.data(), system.b.data());
      HYPRE_IJVectorAssemble(vector);
    }
    HYPRE_IJVectorGetObject(vectors[0], reinterpret_cast<void**>(&b));
    HYPRE_IJVectorGetObject(vectors[1], reinterpret_cast<void**>(&x));
    cudaDeviceSynchronize();
  }
  Converted(const Converted&) = delete;
  Converted& operator=(const Converted&) = delete;
  ~Converted() {
    for (HYPRE_IJVector vector : vectors) HYPRE_IJVectorDestroy(vector);
    HYPRE_IJMatrixDestroy(entries);
  }

  static Vector<HYPRE_Int> list_rows(const Csr<double>& matrix, const Vector<HYPRE_BigInt>& rows) {
    const Vector<HYPRE_Int> lengths("lengths", matrix.rows());
    Kokkos::parallel_for(
        "list_rows", matrix.rows(), KOKKOS_LAMBDA(int row) {
          rows(row) = row;
          lengths(row) = matrix.offsets()(row + 1) - matrix.offsets()(row);
        });
    Kokkos::fence();
    return lengths;
  }
};

/// The numbers are hypre's own codes.
struct DeviceSettings {
  int smoother;
  double weight;
  double threshold;
  int aggressive_levels;
};

Prepared prepare_boomeramg(const System& system, const std::shared_ptr<Converted>& on, const DeviceSettings& settings) {
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetCoarsenType(amg, 8);
  HYPRE_BoomerAMGSetInterpType(amg, 6);
  HYPRE_BoomerAMGSetPMaxElmts(amg, 4);
  HYPRE_BoomerAMGSetAggNumLevels(amg, settings.aggressive_levels);
  HYPRE_BoomerAMGSetAggInterpType(amg, 7);
  HYPRE_BoomerAMGSetAggPMaxElmts(amg, 4);
  HYPRE_BoomerAMGSetAggP12MaxElmts(amg, 4);
  HYPRE_BoomerAMGSetStrongThreshold(amg, settings.threshold);
  HYPRE_BoomerAMGSetRelaxType(amg, settings.smoother);
  HYPRE_BoomerAMGSetRelaxWt(amg, settings.weight);
  HYPRE_BoomerAMGSetRelaxOrder(amg, 0);
  HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
  if (system.rigid_motions.extent(1) == 6) HYPRE_BoomerAMGSetNumFunctions(amg, 3);

  constexpr int most_iterations = 600;
  const bool cg = system.is_symmetric;
  HYPRE_Solver krylov = nullptr;
  (cg ? HYPRE_ParCSRPCGCreate : HYPRE_ParCSRGMRESCreate)(on->comm, &krylov);
  const auto destroy = [=, keeps_matrix = on](HYPRE_Solver made) {
    (cg ? HYPRE_ParCSRPCGDestroy : HYPRE_ParCSRGMRESDestroy)(made);
    HYPRE_BoomerAMGDestroy(amg);
  };
  const std::shared_ptr<std::remove_pointer_t<HYPRE_Solver>> solver(krylov, destroy);
  cg ? HYPRE_ParCSRPCGSetTwoNorm(krylov, 1) : HYPRE_ParCSRGMRESSetKDim(krylov, SolverOptions().restart);
  (cg ? HYPRE_ParCSRPCGSetTol : HYPRE_ParCSRGMRESSetTol)(krylov, system.tolerance);
  (cg ? HYPRE_ParCSRPCGSetMaxIter : HYPRE_ParCSRGMRESSetMaxIter)(krylov, most_iterations);
  (cg ? HYPRE_ParCSRPCGSetPrecond : HYPRE_ParCSRGMRESSetPrecond)(krylov, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup,
                                                                 amg);
  (cg ? HYPRE_ParCSRPCGSetup : HYPRE_ParCSRGMRESSetup)(krylov, on->A, on->b, on->x);
  cudaDeviceSynchronize();

  const auto solve = [=] {
    HYPRE_ParVectorSetConstantValues(on->x, 0);
    (cg ? HYPRE_ParCSRPCGSolve : HYPRE_ParCSRGMRESSolve)(solver.get(), on->A, on->b, on->x);
    HYPRE_Int iterations = 0;
    (cg ? HYPRE_ParCSRPCGGetNumIterations : HYPRE_ParCSRGMRESGetNumIterations)(solver.get(), &iterations);
    *system.iterations = iterations;
    HYPRE_ClearAllErrors();
    cudaDeviceSynchronize();
  };
  const auto solve_and_copy = [=] {
    solve();
    HYPRE_IJVectorGetValues(on->vectors[1], system.A.rows(), on->numbers.data(), system.x.data());
    cudaDeviceSynchronize();
    HYPRE_Int converged = 0;
    (cg ? HYPRE_PCGGetConverged : HYPRE_GMRESGetConverged)(solver.get(), &converged);
    if (converged == 0) throw Skipped("this setting does not converge");
  };
  return {.apply = solve, .label = "hypre " HYPRE_RELEASE_VERSION, .apply_for_check = solve_and_copy};
}

}  // namespace

std::vector<Implementation<System>> hypre_solves() {
  // The first set-up of a benchmark, which is not timed, converts the system and fills the pool afresh.
  const auto converted = std::make_shared<std::shared_ptr<Converted>>();
  const auto convert = [=](const System& system, const std::string& name) {
    if (!*converted || (*converted)->origin != system.iterations) {
      converted->reset();
      *converted = std::make_shared<Converted>(system);
    }
    if (std::exchange((*converted)->user, name) != name) HyprePool::release();
    return *converted;
  };
  std::vector<Implementation<System>> all;
  for (const auto& [name, smoother, weight] : {std::tuple("l1", 18, 1.0),
                                               {"l1x1.5", 18, 1.5},
                                               {"jacobi0.8", 7, 0.8},
                                               {"jacobi0.6", 7, 0.6},
                                               {"chebyshev", 16, 1.0}}) {
    for (const auto& [share, threshold] : {std::pair("0.25", 0.25), {"0.5", 0.5}}) {
      for (const int aggressive_levels : {0, 1}) {
        const DeviceSettings settings{smoother, weight, threshold, aggressive_levels};
        const std::string label =
            std::string("hypre-") + name + '-' + share + (aggressive_levels > 0 ? "-aggressive" : "");
        const auto prepare = [=](const System& system) {
          return prepare_boomeramg(system, convert(system, label), settings);
        };
        all.push_back({label, prepare, "system"});
      }
    }
  }
  return all;
}

}  // namespace lacuna::perf
