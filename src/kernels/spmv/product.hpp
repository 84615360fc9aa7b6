// One product as kernels see it. A matrix of `Value` multiplies vectors of `Scalar`, which may be wider.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "device/buffer.hpp"
#include "device/scalar.hpp"
#include "device/teams.hpp"
#include "matrix/formats/pattern.hpp"

#include <lacuna/spmv_options.hpp>

#include <utility>

namespace lacuna::detail {

/// A share of the two sums of a fusion.
template <class Scalar>
struct Dots {
  Scalar with_u = Scalar(0);
  Scalar with_self = Scalar(0);
};

/// Takes the finished sum of a row; kernels call it exactly once a row. Whether there is a fusion is the same for all
/// lanes, so asking costs almost nothing, and one compiled kernel serves plain products and every solver.
template <class Scalar>
struct Finish {
  Scalar alpha;
  Scalar beta;
  Scalar* y;

  // As in SpmvFusion; null where a vector is left out.
  bool fused = false;
  Scalar gamma = Scalar(0);
  Scalar delta = Scalar(0);
  const Scalar* b = nullptr;
  const Scalar* weights = nullptr;
  const Scalar* z = nullptr;
  const Scalar* u = nullptr;
  Dots<Scalar>* dot_slots = nullptr;  ///< One for each unit of work, so that the order of the sums is fixed.

  KOKKOS_FORCEINLINE_FUNCTION void without_fusion(std::int64_t row, const Scalar& sum) const {
    const Scalar result = alpha * sum;
    y[row] = beta == Scalar(0) ? result : result + beta * y[row];
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, const Scalar& sum, Dots<Scalar>& dots) const {
    if (!fused) return without_fusion(row, sum);
    Scalar result = alpha * sum;
    if (b != nullptr) result += gamma * b[row];
    if (weights != nullptr) result *= weights[row];
    if (beta != Scalar(0)) result += beta * y[row];
    if (z != nullptr) result += delta * z[row];
    if (u != nullptr) dots.with_u += conjugate(u[row]) * result;
    dots.with_self += Kokkos::real(conjugate(result) * result);
    y[row] = result;
  }

  /// The same for consecutive rows, which share the tests.
  template <int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, Scalar (&sums)[Rows], Dots<Scalar>& dots) const {
    const auto each = [&](const auto& step) {
      LACUNA_UNROLL
      for (int i = 0; i < Rows; ++i) step(sums[i], row + i);
    };
    each([&](Scalar& result, std::int64_t) { result = alpha * result; });
    if (b != nullptr) each([&](Scalar& result, std::int64_t i) { result += gamma * b[i]; });
    if (weights != nullptr) each([&](Scalar& result, std::int64_t i) { result *= weights[i]; });
    if (beta != Scalar(0)) each([&](Scalar& result, std::int64_t i) { result += beta * y[i]; });
    if (z != nullptr) each([&](Scalar& result, std::int64_t i) { result += delta * z[i]; });
    if (u != nullptr) each([&](Scalar& result, std::int64_t i) { dots.with_u += conjugate(u[i]) * result; });
    if (dot_slots != nullptr)
      each([&](Scalar& result, std::int64_t) { dots.with_self += Kokkos::real(conjugate(result) * result); });
    each([&](Scalar& result, std::int64_t i) { y[i] = result; });
  }

  /// Starts to fetch what a fusion will read for a row, so that a GPU's team does not end on a wait for memory.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row(std::int64_t row) const {
    if (b != nullptr) prefetch_on_device(b + row);
    if (weights != nullptr) prefetch_on_device(weights + row);
    if (beta != Scalar(0)) prefetch_on_device(y + row);
    if (z != nullptr) prefetch_on_device(z + row);
    if (u != nullptr) prefetch_on_device(u + row);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t slot, const Dots<Scalar>& dots) const {
    if (dot_slots != nullptr) dot_slots[slot] = dots;
  }

  /// Every lane of the team calls this, with the sums of the rows that it has finished.
  template <int Lanes, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Team& team, std::int64_t slot, const Dots<Scalar>& dots) const {
    if (dot_slots == nullptr) return;
    const Scalar with_u = sum_over_lanes<Lanes>(team, dots.with_u);
    const Scalar with_self = sum_over_lanes<Lanes>(team, dots.with_self);
    Kokkos::single(Kokkos::PerTeam(team), [&] { dot_slots[slot] = {with_u, with_self}; });
  }

  /// The same where only the first `vectors` of a team have finished rows. Each has a slot, so none waits for another.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void store_by_vector(const Team& team, std::int64_t tile, int vectors,
                                                   const Dots<Scalar>& dots) const {
    if (dot_slots == nullptr || team.team_rank() >= vectors) return;
    const Dots<Scalar> total{sum_over_warp(team, dots.with_u), sum_over_warp(team, dots.with_self)};
    const std::int64_t slot = tile * vectors + team.team_rank();
    Kokkos::single(Kokkos::PerThread(team), [&] { dot_slots[slot] = total; });
  }
};

/// What the kernels on CSR are given.
template <class ValueType, class ScalarType, class IndexType, class OffsetType>
struct CsrOperands {
  using Value = ValueType;
  using Scalar = ScalarType;
  using Index = IndexType;
  using Offset = OffsetType;

  Pattern<Index, Offset> pattern;
  const Value* values;
  const Scalar* x;
  Finish<Scalar> finish;
};

/// Enqueues the sum of the slots into the two elements of `dots`.
template <class Exec, class Scalar>
void sum_dots(const Exec& exec, const Dots<Scalar>* slots, std::int64_t count, Scalar* dots);

/// The order in which a GPU's teams take their shares, which changes no result. A plan turns round after each product,
/// since the cache still holds the end of the matrix at which that one stopped.
struct TileOrder {
  bool descends = false;

  /// Returns the order for this product. A CPU's threads keep their shares, and so their own caches.
  TileOrder turn(bool gpu) { return {std::exchange(descends, gpu && !descends)}; }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int place_of(const Team& team) const {
    return descends ? team.league_size() - 1 - team.league_rank() : team.league_rank();
  }
};

template <class Scalar, class Space>
struct Product {
  const Scalar* x;
  Finish<Scalar> finish;
  SpmvVariant variant = SpmvVariant::automatic;
  Scalar* dots = nullptr;
  Buffer<Space>* dot_buffer = nullptr;
  TileOrder order = {};

  /// Calls `launch(finish)`, whose kernels must store each of the dot slots.
  template <class Launch>
  void run(const ExecutionSpaceOf<Space>& exec, std::int64_t slots, const Launch& launch) const {
    if (dots == nullptr) return launch(finish);
    Finish<Scalar> with_slots = finish;
    with_slots.dot_slots = dot_buffer->template hold<Dots<Scalar>>(exec, "lacuna::spmv::dot_slots", slots);
    launch(with_slots);
    sum_dots(exec, with_slots.dot_slots, slots, dots);
  }
};

}  // namespace lacuna::detail
