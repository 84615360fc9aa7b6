// Times CG with hypre's BoomerAMG, and prints JSON that report.py reads beside that of lacuna_perf_tests. It is a
// program of its own because hypre takes one MPI process for each core.
//
//   mpirun -n CORES lacuna_perf_hypre N > hypre.json           beside amg/poisson7 of one process, with an N^3 grid
//   mpirun -n CORES lacuna_perf_hypre MATRIX... > hypre.json   beside mpi_amg, with the same rows on each rank
#include "apps/common/session.hpp"
#include "solves.hpp"
#include "spread_workload.hpp"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <_hypre_parcsr_mv.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cmath>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace lacuna::perf {
namespace {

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

using Matrix = std::shared_ptr<hypre_ParCSRMatrix>;

/// poisson7, cut into boxes that are as near to cubes as the number of processes allows.
Matrix laplacian(int n, int rank, int processes) {
  std::array<int, 3> parts{};
  MPI_Dims_create(processes, 3, parts.data());
  const auto [along_z, along_y, along_x] = parts;
  std::array<double, 4> stencil = {6, -1, -1, -1};
  return {GenerateLaplacian(MPI_COMM_WORLD, n, n, n, along_x, along_y, along_z, rank % along_x,
                            rank / along_x % along_y, rank / (along_x * along_y), stencil.data()),
          HYPRE_ParCSRMatrixDestroy};
}

Matrix copy_of(const distributed::Matrix<double, Kokkos::HostSpace>& A) {
  if (A.global_rows() != A.global_cols() || !std::in_range<HYPRE_BigInt>(A.global_rows()))
    throw ShapeError("the matrix is not square, or has too many rows for this hypre");
  const auto first = static_cast<HYPRE_BigInt>(A.row_partition().first());
  const HYPRE_BigInt last = first + A.local_rows() - 1;
  HYPRE_IJMatrix entries = nullptr;
  HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &entries);
  HYPRE_IJMatrixSetObjectType(entries, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(entries);
  const auto add = [&](const auto& block, const auto& local_row, const auto& global_column) {
    for (int k = 0; k < block.rows(); ++k) {
      const HYPRE_BigInt row = first + local_row(k);
      std::vector<HYPRE_BigInt> columns;
      for (int entry = block.offsets()(k); entry < block.offsets()(k + 1); ++entry)
        columns.push_back(static_cast<HYPRE_BigInt>(global_column(block.columns()(entry))));
      auto count = static_cast<HYPRE_Int>(columns.size());
      HYPRE_IJMatrixAddToValues(entries, 1, &count, &row, columns.data(), block.values().data() + block.offsets()(k));
    }
  };
  add(A.local_block(), std::identity(), [&](int column) { return first + column; });
  add(A.ghost_block(), A.boundary_rows(), [&](int ghost) { return A.ghost_columns()[ghost]; });
  HYPRE_IJMatrixAssemble(entries);
  void* assembled = nullptr;
  HYPRE_IJMatrixGetObject(entries, &assembled);
  return {static_cast<HYPRE_ParCSRMatrix>(assembled), [=](HYPRE_ParCSRMatrix) { HYPRE_IJMatrixDestroy(entries); }};
}

/// With b = 1.
class System {
 public:
  explicit System(Matrix A) : owner_(std::move(A)), A_(owner_.get()) {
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
  }

  nlohmann::json run(const std::string& benchmark, const Settings& settings, double threshold) const {
    HYPRE_Solver amg = nullptr;
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetTol(amg, 0);
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetStrongThreshold(amg, threshold);
    HYPRE_BoomerAMGSetCoarsenType(amg, settings.coarsening);
    HYPRE_BoomerAMGSetAggNumLevels(amg, settings.aggressive_levels);
    HYPRE_BoomerAMGSetPMaxElmts(amg, settings.interpolation_entries);
    if (settings.smoother != 0) HYPRE_BoomerAMGSetRelaxType(amg, settings.smoother);
    HYPRE_Solver cg = nullptr;
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_ParCSRPCGSetTol(cg, amg_tolerance);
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
    return {{"run_name", benchmark + "/hypre-" + settings.name + '-' + nlohmann::json(threshold).dump()},
            {"rows", rows()},
            {"time_unit", "us"},
            {"real_time", solve},
            {"setup_us", setup},
            {"solver_iterations", iterations},
            {"error_occurred", !(residual <= 1.01 * amg_tolerance)},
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

  Matrix owner_;
  HYPRE_ParCSRMatrix A_;
  HYPRE_ParVector b_ = nullptr;
  HYPRE_ParVector x_ = nullptr;
  HYPRE_ParVector r_ = nullptr;
};

/// Each setting runs once, and those that are then within 1.5 times of the best run twice more.
void time_settings(const distributed::Communicator& comm, const System& system, const std::string& benchmark,
                   nlohmann::json& runs) {
  std::multimap<double, std::pair<Settings, double>> by_time;
  for (const Settings& settings : all_settings) {
    for (const double threshold : {0.25, 0.5}) {
      const nlohmann::json& first = runs.emplace_back(system.run(benchmark, settings, threshold));
      const double time = comm.max(first["setup_us"].get<double>() + first["real_time"].get<double>());
      if (!first["error_occurred"].get<bool>()) by_time.emplace(time, std::pair(settings, threshold));
    }
  }
  for (int repetition = 0; repetition < 2; ++repetition) {
    for (const auto& [time, choice] : by_time) {
      if (time <= 1.5 * by_time.begin()->first) runs.push_back(system.run(benchmark, choice.first, choice.second));
    }
  }
}

int run(const apps::Session& session, const std::vector<std::string>& sources) {
  const bool is_grid = sources.size() == 1 && sources[0].find_first_not_of("0123456789") == std::string::npos;
  const int n = is_grid && sources[0].size() <= 3 ? std::atoi(sources[0].c_str()) : 0;
  if (!session.world || sources.empty() || (is_grid && (n < 2 || n > 600)))
    throw std::runtime_error("usage: mpirun -n CORES lacuna_perf_hypre N|MATRIX..., with N from 2 to 600");
  session.start_kokkos();
  HYPRE_Init();
  auto runs = nlohmann::json::array();
  int status = 0;
  for (const Workload& workload : name_workloads(sources, 0)) {
    try {
      const System system(is_grid ? laplacian(n, session.rank, session.ranks)
                                  : copy_of(load_spread<Kokkos::HostSpace>(*session.world, workload.source)));
      time_settings(*session.world, system, is_grid ? "amg/poisson7" : "mpi_amg/" + workload.name, runs);
    } catch (const Error& error) {
      if (session.rank == 0) std::cerr << "lacuna_perf_hypre: " << error.what() << '\n';
      status = 1;
    }
  }
  HYPRE_Finalize();
  std::cout << nlohmann::json{{"benchmarks", runs}}.dump(1, ' ', false, nlohmann::json::error_handler_t::replace)
            << '\n';
  return status;
}

}  // namespace
}  // namespace lacuna::perf

int main(int argc, char** argv) {
  return lacuna::apps::run_program("lacuna_perf_hypre", [&](const lacuna::apps::Session& session) {
    return lacuna::perf::run(session, {argv + 1, argv + argc});
  });
}
