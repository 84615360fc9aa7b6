// The matrices and products of one process, and those of several, behind the same members.
#pragma once

#include "stencil.hpp"

#include <lacuna/partition.hpp>
#include <lacuna/spmv_plan.hpp>

#ifdef LACUNA_ENABLE_MPI
#include <lacuna/distributed/spmv_plan.hpp>
#endif

namespace lacuna::hpcg {

/// The benchmark's rules allow no format that saves columns or values because the matrix is regular or symmetric.
inline const SpmvOptions general_storage{.format = Format::sell, .conversion = {.sort_window = 1}};

template <class SpaceType, class Offset>
struct OneProcess {
  using Space = SpaceType;
  using Matrix = Csr<double, Space, int, Offset>;
  using Plan = SpmvPlan<double, Space, int, Offset>;

  Ranks ranks = {};
  ExecutionSpaceOf<Space> exec = {};

  Matrix matrix(const Sample& sample) const {
    const auto rows = stencil_rows<Space, int, Offset>(exec, sample);
    return {sample.count(), sample.box.grid.points(), rows.offsets, rows.columns, rows.values};
  }
  static const auto& block(const Matrix& A) { return A; }
  Plan plan(const Matrix& A) const { return {exec, A, general_storage}; }
};

#ifdef LACUNA_ENABLE_MPI
template <class SpaceType, class Offset>
struct SeveralProcesses {
  using Space = SpaceType;
  using Matrix = distributed::Matrix<double, Space, int, Offset>;
  using Plan = distributed::SpmvPlan<double, Space, int, Offset>;

  distributed::Communicator ranks;
  ExecutionSpaceOf<Space> exec = {};

  Matrix matrix(const Sample& sample) const {
    const auto rows = ranks.together([&] { return stencil_rows<Space, std::int64_t, Offset>(exec, sample); });
    const distributed::Partition sampled(ranks, sample.count());
    return {exec, sampled, {ranks, sample.box.grid.points()}, rows.offsets, rows.columns, rows.values};
  }
  static const auto& block(const Matrix& A) { return A.local_block(); }
  /// The benchmark's only reductions are those of CG.
  Plan plan(const Matrix& A) const { return {exec, A, general_storage, {.agree_on_arguments = false}}; }
};
#endif

}  // namespace lacuna::hpcg
