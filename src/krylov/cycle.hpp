// A solve is a series of cycles. Each starts from the true residual, and iterates until its own estimate of the
// residual is small enough, or it cannot go on. The coefficients of a method never leave the device: each pass derives
// them from the sums of those before it, and once an iteration one thread posts the estimate to the host.
#pragma once

#include "core/passes.hpp"
#include "platform/mailbox.hpp"

#include <lacuna/operator.hpp>
#include <lacuna/solver_options.hpp>

#include <exception>
#include <limits>
#include <vector>

namespace lacuna::detail {

/// What an iteration posts in place of a norm if it could not be done. It has then left x alone.
inline constexpr double posted_breakdown = -1;
inline constexpr double posted_not_finite = -2;

/// How a cycle ends. After `finished` the true residual decides whether another follows.
enum class CycleEnd { finished, breakdown, not_finite };

/// The vectors and the device scalars of a method. The first vector is the residual.
struct WorkspaceSize {
  std::int64_t vectors;
  std::int64_t scalars;
};

template <class Scalar, class Space>
struct Workspace {
  std::int64_t length = 0;
  std::int64_t pitch = 0;
  Vector<Scalar, Space> vectors;
  Vector<Scalar, Space> scalars;
  Mailbox<ExecutionSpaceOf<Space>> mailbox;

  Vector<Scalar, Space> vector(std::int64_t k) const {
    return Kokkos::subview(vectors, std::pair(k * pitch, k * pitch + length));
  }
};

template <class Scalar, class Space>
struct Cycle {
  using Exec = ExecutionSpaceOf<Space>;
  using Real = RealOf<Scalar>;
  using Output = Vector<Scalar, Space>;

  Passes<Exec> passes;
  const Operator<Scalar, Space>& A;
  const Operator<Scalar, Space>& M;
  const SolverOptions& options;
  Workspace<Scalar, Space>& workspace;
  Scalar* x;
  double b_norm = 0;
  std::int64_t iterations = 0;

  /// A method works on the residual times this power of two, which brings its norm near 1. So neither a tiny nor a
  /// huge b takes the dot products out of range.
  Real scale = 1;
  Real first_norm = 0;  ///< Both scaled.
  double goal = 0;
  CycleEnd end = CycleEnd::finished;
  /// What a caller's function has thrown on this one of several processes. It keeps in step with the others until its
  /// next sums, which it spoils, so that all of them stop there.
  std::exception_ptr failure = {};

  template <class Call>
  void keep_in_step(const Call& call) {
    try {
      call();
    } catch (...) {
      if (!A.agreement_hook()) throw;
      if (!failure) failure = std::current_exception();
    }
  }

  Scalar* scalars() const { return workspace.scalars.data(); }
  void multiply(const Output& from, const Output& to) {
    keep_in_step([&] { OperatorAccess::model(A)->apply(passes.exec(), from, to); });
  }

  /// Returns M * from, which is in `to` unless there is no M.
  const Output& precondition(const Output& from, const Output& to) {
    if (M) keep_in_step([&] { OperatorAccess::model(M)->apply(passes.exec(), from, to); });
    return M ? to : from;
  }

  /// to = A * from, with the total of conj(u) .* to in `dots[0]`. It overwrites `dots[1]`.
  void multiply_and_dot(const Output& from, const Output& to, const Output& u, Scalar* dots);

  /// The one place at which the shares of this process become totals.
  void combine(Scalar* sums, std::int64_t count) const {
    if (failure) {
      const std::vector<Scalar> spoiled(count, Scalar(std::numeric_limits<Real>::quiet_NaN()));
      copy_bytes<Space, Kokkos::HostSpace>(passes.exec(), sums, spoiled.data(), count * sizeof(Scalar));
    }
    if (A.dot_hook()) A.dot_hook()(passes.exec(), Output(sums, count));
  }

  void tell_monitor(double norm) {
    if (options.monitor && !failure) {
      keep_in_step([&] { options.monitor({iterations, norm, norm == 0 ? 0 : norm / b_norm}); });
    }
  }

  /// Waits for what the iteration posts, counts it if it was done, and returns whether another should follow.
  bool goes_on();
};

/// Posts a norm, given its square.
template <class Real>
KOKKOS_FUNCTION void post_norm(double* mailbox, Real square) {
  const double norm = Kokkos::sqrt(static_cast<double>(Kokkos::max(square, Real(0))));
  store_fresh(mailbox, Kokkos::isfinite(square) ? norm : posted_not_finite);
}

inline WorkspaceSize cg_workspace() { return {3, 8}; }
template <class Scalar, class Space>
void run_cg(Cycle<Scalar, Space>& cycle);

inline WorkspaceSize bicgstab_workspace(bool preconditioned) { return {preconditioned ? 7 : 5, 9}; }
template <class Scalar, class Space>
void run_bicgstab(Cycle<Scalar, Space>& cycle);

WorkspaceSize gmres_workspace(bool preconditioned, int restart);
template <class Scalar, class Space>
void run_gmres(Cycle<Scalar, Space>& cycle);

/// A solve has stagnated once this many cycles in a row have not lowered the true residual.
inline constexpr int most_idle_cycles = 10;

/// The most sums that one pass takes.
inline constexpr int widest_pass = 8;

}  // namespace lacuna::detail
