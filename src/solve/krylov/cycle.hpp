// A solve is a series of cycles. Each starts from the true residual, and iterates for as long as the solve lets it.
// The coefficients of a method never leave the device: each pass derives them from the sums of those before it, and
// once an iteration one thread posts the method's estimate of the residual to the host.
#pragma once

#include "solve/krylov/system.hpp"

#include <span>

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
  virtual void end_cycle() = 0;

  Scalar* x;
  std::int64_t iterations = 0;
  std::int64_t earlier_iterations = 0;  ///< Those before this cycle.
  int restart = 0;
  /// A power of two that brings the residual's norm near 1, so that no b takes the dot products out of range.
  Real scale = 1;
  Real first_norm = 0;  ///< Of the first vector.
  /// Whether the rows differ so much in size that the plain residual would show the large ones alone.
  bool badly_scaled = false;
  /// Whether the method then works on the weighted rows. CG and MINRES cannot, since those are not symmetric.
  bool equilibrates = false;
  bool flexible = false;  ///< Whether M may be applied roughly.

  Scalar* scalars() const { return this->workspace.scalars.data(); }

  Output vector(std::int64_t k) const { return this->workspace.vector(k); }
};

/// The cycles of the right-hand sides that make their iterations together, so that A and M are read once for all. A
/// method names vectors and scalars by their places in the workspace, which are the same for each.
template <class Scalar, class Space>
class Lockstep {
 public:
  using Column = Cycle<Scalar, Space>;

  /// The workspaces of `all` are equally far apart, and those that do not take part hold nothing but their weights and
  /// best x.
  Lockstep(std::span<Column* const> all, std::vector<Column*> taking_part)
      : all_(all), going_(std::move(taking_part)) {}

  /// Those whose cycle has not ended.
  auto begin() const { return going_.begin(); }
  auto end() const { return going_.end(); }
  /// For what all have in common.
  const Column& any() const { return *going_.front(); }

  /// Returns the place of M * from, which is `to` unless there is no M. It may overwrite `spare`.
  int precondition(int from, int to, int spare);
  /// to = A * from, in the method's units.
  void product(int from, int to);
  /// The same, with the total of conj(u) .* to in the scalar `dots`. It overwrites the one after that.
  void product_and_dot(int from, int to, int u, int dots);
  /// Turns each column's shares of some scalars into totals.
  void combine(std::int64_t first, std::int64_t count) const {
    for (const Column* const column : going_) column->combine(column->scalars() + first, count);
  }

  /// Asks each column, and returns whether any goes on. For one that does not, it calls `finish(column)` and then
  /// ends its cycle, before a later product overwrites its vectors.
  template <class Finish>
  bool goes_on(const Finish& finish) {
    std::erase_if(going_, [&](Column* column) {
      if (column->goes_on()) return false;
      finish(*column);
      column->end_cycle();
      return true;
    });
    return !going_.empty();
  }
  bool goes_on() {
    return goes_on([](Column&) {});
  }

 private:
  void apply(const Operator<Scalar, Space>& map, int from, int to, bool roughly);

  std::span<Column* const> all_;
  std::vector<Column*> going_;
};

/// Posts a norm, given its square.
template <class Real>
KOKKOS_FUNCTION void post_norm(double* mailbox, Real square) {
  const double norm = Kokkos::sqrt(static_cast<double>(Kokkos::max(square, Real(0))));
  store_fresh(mailbox, Kokkos::isfinite(square) ? norm : posted_not_finite);
}

inline WorkspaceSize cg_workspace() { return {3, 8}; }
template <class Scalar, class Space>
void run_cg(Lockstep<Scalar, Space>& columns);
/// How far (r, A p) is from (A r, p), for the first and the third vector, relative to the size of both, between two
/// iterations. Unlike a test of the matrix, it passes rows that CG never meets, such as those of a boundary on which
/// the residual is zero.
template <class Scalar, class Space>
double cg_asymmetry(Cycle<Scalar, Space>& cycle);

/// The same iterates but for rounding, with one reduction each.
inline WorkspaceSize merged_cg_workspace() { return {6, 10}; }
template <class Scalar, class Space>
void run_merged_cg(Lockstep<Scalar, Space>& columns);

inline WorkspaceSize bicgstab_workspace(bool preconditioned) { return {preconditioned ? 7 : 5, 9}; }
template <class Scalar, class Space>
void run_bicgstab(Lockstep<Scalar, Space>& columns);

inline WorkspaceSize minres_workspace() { return {8, 20}; }
template <class Scalar, class Space>
void run_minres(Lockstep<Scalar, Space>& columns);

WorkspaceSize gmres_workspace(bool preconditioned, int restart);
template <class Scalar, class Space>
void run_gmres(Lockstep<Scalar, Space>& columns);

}  // namespace lacuna::detail
