// Times CG with hypre's BoomerAMG on the problem of the benchmark amg/poisson7, and prints JSON that report.py reads
// beside that of lacuna_perf_tests. It is a program of its own because hypre takes one MPI process for each core.
//
//   mpirun -n CORES lacuna_perf_hypre N > hypre.json
#include <HYPRE_parcsr_ls.h>
#include <_hypre_parcsr_mv.h>
#include <mpi.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr double tolerance = 1e-8;

/// The numbers are hypre's own codes.
struct Settings {
  const char* name;
  int coarsening;
  int aggressive_levels;
  int smoother;  ///< 0 leaves the default, which is l1 Gauss-Seidel, forward and then backward.
  int interpolation_entries;
};

constexpr std::array all_settings = {Settings{"default", 10, 0, 0, 4},
                                     Settings{"aggressive", 10, 1, 0, 4},
                                     Settings{"aggressive-2", 10, 2, 0, 4},
                                     Settings{"aggressive-truncated", 10, 1, 0, 2},
                                     Settings{"aggressive-pmis", 8, 1, 0, 4},
                                     Settings{"aggressive-jacobi", 10, 1, 18, 4},
                                     Settings{"aggressive-symmetric", 10, 1, 8, 4}};

template <class Work>
double microseconds(const Work& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  MPI_Barrier(MPI_COMM_WORLD);
  return 1e6 * (MPI_Wtime() - start);
}

/// poisson7, cut into boxes that are as near to cubes as the number of processes allows.
class System {
 public:
  System(int n, int rank, int processes) {
    std::array<int, 3> parts{};
    MPI_Dims_create(processes, 3, parts.data());
    const auto [along_z, along_y, along_x] = parts;
    std::array<double, 4> stencil = {6, -1, -1, -1};
    A_ = GenerateLaplacian(MPI_COMM_WORLD, n, n, n, along_x, along_y, along_z, rank % along_x, rank / along_x % along_y,
                           rank / (along_x * along_y), stencil.data());
    for (HYPRE_ParVector* const vector : {&b_, &x_, &r_}) {
      HYPRE_ParVectorCreate(MPI_COMM_WORLD, rows(), hypre_ParCSRMatrixRowStarts(A_), vector);
      HYPRE_ParVectorInitialize(*vector);
    }
    HYPRE_ParVectorSetConstantValues(b_, 1);
  }
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System() {
    for (HYPRE_ParVector vector : {b_, x_, r_}) HYPRE_ParVectorDestroy(vector);
    HYPRE_ParCSRMatrixDestroy(A_);
  }

  nlohmann::json run(const Settings& settings) const {
    HYPRE_Solver amg = nullptr;
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetTol(amg, 0);
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetCoarsenType(amg, settings.coarsening);
    HYPRE_BoomerAMGSetAggNumLevels(amg, settings.aggressive_levels);
    HYPRE_BoomerAMGSetPMaxElmts(amg, settings.interpolation_entries);
    if (settings.smoother != 0) HYPRE_BoomerAMGSetRelaxType(amg, settings.smoother);
    HYPRE_Solver cg = nullptr;
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_ParCSRPCGSetTol(cg, tolerance);
    HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
    HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);

    HYPRE_ParVectorSetConstantValues(x_, 0);
    const double setup = microseconds([&] { HYPRE_ParCSRPCGSetup(cg, A_, b_, x_); });
    const double solve = microseconds([&] { HYPRE_ParCSRPCGSolve(cg, A_, b_, x_); });
    HYPRE_Int iterations = 0;
    HYPRE_ParCSRPCGGetNumIterations(cg, &iterations);
    HYPRE_ParCSRPCGDestroy(cg);
    HYPRE_BoomerAMGDestroy(amg);

    const double residual = relative_residual();
    return {{"run_name", std::string("amg/poisson7/hypre-") + settings.name},
            {"rows", rows()},
            {"time_unit", "us"},
            {"real_time", solve},
            {"setup_us", setup},
            {"solver_iterations", iterations},
            {"error_occurred", !(residual <= 1.01 * tolerance)},
            {"error_message", "the relative residual is " + nlohmann::json(residual).dump()}};
  }

 private:
  HYPRE_BigInt rows() const { return hypre_ParCSRMatrixGlobalNumRows(A_); }

  double relative_residual() const {
    HYPRE_ParVectorCopy(b_, r_);
    HYPRE_ParCSRMatrixMatvec(-1, A_, x_, 1, r_);
    double square = 0;
    HYPRE_ParVectorInnerProd(r_, r_, &square);
    return std::sqrt(square / rows());
  }

  HYPRE_ParCSRMatrix A_ = nullptr;
  HYPRE_ParVector b_ = nullptr;
  HYPRE_ParVector x_ = nullptr;
  HYPRE_ParVector r_ = nullptr;
};

int run(int n) {
  int rank = 0;
  int processes = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &processes);
  if (n < 2 || n > 600) {
    if (rank == 0) std::cerr << "usage: mpirun -n CORES lacuna_perf_hypre N, for an N^3 grid with N from 2 to 600\n";
    return 2;
  }
  const System system(n, rank, processes);
  auto runs = nlohmann::json::array();
  for (const Settings& settings : all_settings) {
    for (int repetition = 0; repetition < 5; ++repetition) runs.push_back(system.run(settings));
  }
  if (rank == 0) std::cout << nlohmann::json{{"benchmarks", runs}}.dump(1) << '\n';
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  const int status = run(argc == 2 ? std::atoi(argv[1]) : 0);
  HYPRE_Finalize();
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::cerr << "lacuna_perf_hypre: " << error.what() << '\n';
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
