// The norms of residuals, in which each row counts by its own size.
#pragma once

#include "device/hash.hpp"
#include "solve/krylov/progress.hpp"
#include "solve/krylov/system.hpp"

#include <optional>

namespace lacuna::detail {

/// Those that the caller has given, if any. On a process without rows they are empty, but still given.
template <class Scalar, class Space>
using RowSizes = std::optional<Vector<const Scalar, Space>>;

/// What a solve learns of A and b before it iterates.
struct SystemSurvey {
  double rows = 0;  ///< Of all processes.
  bool badly_scaled = false;
  bool annihilates_constants = false;
  Norms b;
  Norms residual;
};

/// A few large rows with a large b, such as those of a penalty, pass any plain residual in the others. The scaled one
/// still sees most errors there, but not that of a stiff part which hangs on soft ones. So the plain test is made once
/// more without those rows.
template <class Scalar>
struct OrdinaryRows {
  const Scalar* b = nullptr;  ///< Null if no rows dominate it.
  RealOf<Scalar> largest_b = 0;
  RealOf<Scalar> inverse_norm = 0;  ///< Of a b that has `largest_b` in each row.
};

/// Each function waits for the execution space.
template <class Scalar, class Space>
struct Residuals {
  using Output = Vector<Scalar, Space>;
  using Real = RealOf<Scalar>;

  System<Scalar, Space>& system;
  OrdinaryRows<Scalar> ordinary = {};  ///< Set by `survey`.

  /// Fills the workspace's weights with the reciprocals of the sizes of the rows, and its second vector with the
  /// residual of x. A null b stands for zero.
  SystemSurvey survey(const RowSizes<Scalar, Space>& row_sizes, const Scalar* b, const Output& x);

  /// Leaves b - A * x in r.
  Norms measure(const Scalar* b, const Output& x, const Output& r) const;
  /// Leaves factor * b - A * x in r, and does not wait.
  void enqueue(const Scalar* b, const Output& x, const Output& r, Real factor) const;
  Norms norms(const Output& v) const;
  /// Leaves factor * u - v in v.
  Norms subtract_from(Real factor, const Scalar* u, const Output& v) const;

  /// The step from `from` towards x, as a share of the way, that lowers both norms of the residual the most. It is not
  /// positive if there is none. `before` are the norms at `from`.
  double best_step(const Scalar* b, const Output& from, const Output& x, const Norms& before) const;

  /// Kokkos allocates for its first reduction of this width, which should not be that of a solve.
  void warm_up() const;
};

/// Elements of either sign with magnitudes from a half to 1, so that few rows cancel them.
template <class Exec, class Scalar>
static void fill_probe(const Passes<Exec>& passes, std::uint64_t seed, Scalar* probe) {
  passes.update(
      "lacuna::krylov::probe", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i) {
          const double draw = uniform(i + (seed << 40U));
          probe[i] = static_cast<RealOf<Scalar>>(draw < 0.5 ? draw - 1 : draw);
        });
      });
}

}  // namespace lacuna::detail
