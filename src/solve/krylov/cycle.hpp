// A solve is a series of cycles. Each starts from the true residual, and iterates for as long as the solve lets it.
// The coefficients of a method never leave the device: each pass derives them from the sums of those before it, and
// once an iteration one thread posts the method's estimate of the residual to the host.
#pragma once

#include "solve/krylov/system.hpp"

namespace lacuna::detail {

/// What an iteration posts in place of a norm if it could not be done. It has then left x alone.
inline constexpr double posted_breakdown = -1;
inline constexpr double posted_not_finite = -2;

/// What a method sees of a solve. When it starts, the first vector holds the residual times `scale`.
template <class Scalar, class Space>
class Cycle : public System<Scalar, Space> {
 public:
  using Real = RealOf<Scalar>;
  using Output = Vector<Scalar, Space>;

  Cycle(const System<Scalar, Space>& system, Scalar* unknowns) : System<Scalar, Space>(system), x(unknowns) {}
  virtual ~Cycle() = default;

  /// Waits for what the iteration posts, counts it if it was done, and returns whether another should follow.
  virtual bool goes_on() = 0;

  Scalar* x;
  std::int64_t iterations = 0;
  int restart = 0;
  /// A power of two that brings the residual's norm near 1, so that no b takes the dot products out of range.
  Real scale = 1;
  Real first_norm = 0;  ///< Of the first vector.
  /// Whether the rows differ so much in size that the plain residual would show the large ones alone.
  bool badly_scaled = false;
  /// Whether the method then works on the weighted rows. CG cannot, and need not: its steps minimise the error.
  bool equilibrates = false;

  Scalar* scalars() const { return this->workspace.scalars.data(); }

  /// Returns M * from, which is in `to` unless there is no M. It may overwrite `spare`.
  const Output& precondition(const Output& from, const Output& to, const Output& spare);
  /// to = A * from, in the method's units.
  void product(const Output& from, const Output& to);
  /// The same, with the total of conj(u) .* to in `dots[0]`. It overwrites `dots[1]`.
  void product_and_dot(const Output& from, const Output& to, const Output& u, Scalar* dots);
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
/// How far (r, A p) is from (A r, p), relative to the size of both, between two iterations. Unlike a test of the
/// matrix, it passes rows that CG never meets, such as those of a boundary on which the residual is zero.
template <class Scalar, class Space>
double cg_asymmetry(Cycle<Scalar, Space>& cycle);

/// The same iterates but for rounding, with one reduction each.
inline WorkspaceSize merged_cg_workspace() { return {6, 10}; }
template <class Scalar, class Space>
void run_merged_cg(Cycle<Scalar, Space>& cycle);

inline WorkspaceSize bicgstab_workspace(bool preconditioned) { return {preconditioned ? 7 : 5, 9}; }
template <class Scalar, class Space>
void run_bicgstab(Cycle<Scalar, Space>& cycle);

WorkspaceSize gmres_workspace(bool preconditioned, int restart);
template <class Scalar, class Space>
void run_gmres(Cycle<Scalar, Space>& cycle);

}  // namespace lacuna::detail
