// The matrices and products of one process, and those of several, behind the same members.
#pragma once

#include "stencil.hpp"

#include <lacuna/spmv_plan.hpp>

#ifdef LACUNA_ENABLE_MPI
#include <lacuna/distributed/spmv_plan.hpp>
#endif

namespace lacuna::hpcg {

template <class SpaceType, class Offset>
struct OneProcess {
  using Space = SpaceType;
  using Block = Csr<double, Space, int, Offset>;
  using Matrix = Block;
  using Plan = SpmvPlan<double, Space, int, Offset>;

  ExecutionSpaceOf<Space> exec = {};

  Matrix matrix(const Sample& sample) const {
    const auto rows = stencil_rows<Space, int, Offset>(exec, sample);
    return {sample.count(), sample.box.grid.points(), rows.offsets, rows.columns, rows.values};
  }
  static const Block& block(const Matrix& A) { return A; }
  Plan plan(const Matrix& A) const { return {exec, A, {.fixed_values = true}}; }

  /// Returns `work()`, which does not communicate.
  template <class Work>
  auto together(const Work& work) const {
    return work();
  }
  double max(double value) const { return value; }
};

#ifdef LACUNA_ENABLE_MPI
template <class SpaceType, class Offset>
struct SeveralProcesses {
  using Space = SpaceType;
  using Block = Csr<double, Space, int, Offset>;
  using Matrix = distributed::Matrix<double, Space, int, Offset>;
  using Plan = distributed::SpmvPlan<double, Space, int, Offset>;

  distributed::Communicator comm;
  ExecutionSpaceOf<Space> exec = {};

  Matrix matrix(const Sample& sample) const {
    const auto rows = together([&] { return stencil_rows<Space, std::int64_t, Offset>(exec, sample); });
    const distributed::Partition sampled(comm, sample.count());
    return {exec, sampled, {comm, sample.box.grid.points()}, rows.offsets, rows.columns, rows.values};
  }
  static const Block& block(const Matrix& A) { return A.local_block(); }
  /// The benchmark's only reductions are those of CG.
  Plan plan(const Matrix& A) const { return {exec, A, {.fixed_values = true}, {.agree_on_arguments = false}}; }

  template <class Work>
  auto together(const Work& work) const {
    return comm.together(work);
  }
  double max(double value) const { return comm.max(value); }
};
#endif

}  // namespace lacuna::hpcg
