// The operators and the workspace of a solve, and the sums by which its processes keep in step.
#pragma once

#include "device/backend/mailbox.hpp"
#include "device/passes.hpp"

#include <lacuna/operator.hpp>

#include <array>
#include <exception>
#include <vector>

namespace lacuna::detail {

/// The most sums that one pass takes.
inline constexpr int widest_pass = 8;

/// The vectors and the device scalars of a method.
struct WorkspaceSize {
  std::int64_t vectors;
  std::int64_t scalars;
};

template <class Scalar, class Space>
struct Workspace {
  /// Beside those of the method, for the weights of the rows and the best x.
  static constexpr int own_vectors = 2;
  static constexpr int most_sums = 64;

  std::int64_t length = 0;
  std::int64_t pitch = 0;
  Vector<Scalar, Space> vectors;  ///< Those of right-hand sides that are solved together are parts of one array.
  Vector<Scalar, Space> scalars;  ///< The method's.
  Vector<Scalar, Space> sums;     ///< For whatever the host asks between two iterations.
  Mailbox<ExecutionSpaceOf<Space>> mailbox;

  /// The method's, of which there are at least three. The first is its residual, and the second is free between two
  /// iterations.
  Vector<Scalar, Space> vector(std::int64_t k) const {
    return Kokkos::subview(vectors, std::pair((k + own_vectors) * pitch, (k + own_vectors) * pitch + length));
  }
  Vector<Scalar, Space> weights() const { return vector(-2); }
  Vector<Scalar, Space> best_x() const { return vector(-1); }
};

template <class Scalar, class Space>
struct System {
  using Exec = ExecutionSpaceOf<Space>;
  using Real = RealOf<Scalar>;
  using Output = Vector<Scalar, Space>;

  Passes<Exec> passes;
  const Operator<Scalar, Space>& A;
  const Operator<Scalar, Space>& M;
  Workspace<Scalar, Space>& workspace;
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

  void multiply(const Output& from, const Output& to) {
    keep_in_step([&] { OperatorAccess::model(A)->apply(passes.exec(), from, to); });
  }

  void copy(const Output& from, const Output& to) const {
    scale_vector<Exec, Scalar>(passes, 1, nullptr, from.data(), to.data());
  }

  /// The one place at which the shares of this process become totals.
  void combine(Scalar* shares, std::int64_t count) const {
    if (failure) {
      const std::vector<Scalar> spoiled(count, not_a_number<Scalar>());
      copy_bytes<Space, Kokkos::HostSpace>(passes.exec(), shares, spoiled.data(), count * sizeof(Scalar));
    }
    if (A.dot_hook()) A.dot_hook()(passes.exec(), Output(shares, count));
  }

  Scalar* sums() const { return workspace.sums.data(); }

  /// Combines the first of the `sums`, and waits for them.
  template <int Count>
  std::array<Scalar, Count> totals() const {
    std::array<Scalar, Count> found;
    combine(sums(), Count);
    copy_bytes<Kokkos::HostSpace, Space>(passes.exec(), found.data(), sums(), sizeof(found));
    return found;
  }
};

/// Leaves the sum of conj(u) .* (v - reference) at `total`. A null u stands for ones, and a null reference for zeros.
template <class Exec, class Scalar>
static void dot_product(const Passes<Exec>& passes, const Scalar* u, const Scalar* v, Scalar* total,
                        const Scalar* reference = nullptr) {
  passes.template sum<1>(
      "lacuna::krylov::dot", total, KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 1>& sums) {
        stripe.each(
            [&](std::int64_t, Scalar a, Scalar value, Scalar from) { sums[0] += conjugate(a) * (value - from); },
            OrOnes<Scalar>{u}, v, OrZeros<Scalar>{reference});
      });
}

}  // namespace lacuna::detail
