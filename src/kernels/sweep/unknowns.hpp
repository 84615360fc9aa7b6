// Unknowns that announce themselves. Until one is computed it holds a reserved NaN, so a row waits by polling the very
// values that it needs, and no flag or fence stands between two rows. Each half of a complex number is polled apart.
#pragma once

#include "device/backend/polling.hpp"
#include "device/teams.hpp"

#include <lacuna/detail/arguments.hpp>

namespace lacuna::detail {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == sizeof(std::uint32_t), std::uint32_t, std::uint64_t>;

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar pending() {
  using Real = RealOf<Scalar>;
  const auto reserved = Kokkos::Experimental::bit_cast_builtin<Real>(~BitsOf<Real>{0});
  if constexpr (is_complex<Scalar>) {
    return {reserved, reserved};
  } else {
    return reserved;
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_pending(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return is_pending(value.real()) || is_pending(value.imag());
  } else {
    return Kokkos::Experimental::bit_cast_builtin<BitsOf<Scalar>>(value) == ~BitsOf<Scalar>{0};
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar peek(const Scalar* unknown) {
  if constexpr (is_complex<Scalar>) {
    const auto* const halves = reinterpret_cast<const RealOf<Scalar>*>(unknown);
    return {load_fresh(halves), load_fresh(halves + 1)};
  } else {
    return load_fresh(unknown);
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void wait_for(const Scalar* unknown) {
  for (Patience patience; is_pending(peek(unknown));) patience.pause();
}

/// For a value that is known not to be a NaN.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void poke(Scalar* unknown, const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    auto* const halves = reinterpret_cast<RealOf<Scalar>*>(unknown);
    store_fresh(halves, value.real());
    store_fresh(halves + 1, value.imag());
  } else {
    store_fresh(unknown, value);
  }
}

/// Arithmetic hands on the bits of a NaN, so a result may be the reserved one. It is stored as another NaN.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void publish(Scalar* unknown, const Scalar& value) {
  const auto settled = [](RealOf<Scalar> part) {
    constexpr auto other = Kokkos::Experimental::quiet_NaN_v<RealOf<Scalar>>;
    return is_pending(part) ? other : part;
  };
  if constexpr (is_complex<Scalar>) {
    poke(unknown, Scalar(settled(value.real()), settled(value.imag())));
  } else {
    poke(unknown, settled(value));
  }
}

/// The next number from a counter, for the whole team. Work that is drawn in order from it can wait for earlier work,
/// since that belongs to a team that has started; `league_rank` promises no such thing.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t draw_ticket(const Team& team, std::int32_t* counter) {
  std::int32_t ticket = 0;
  Kokkos::single(
      Kokkos::PerTeam(team), [&](std::int32_t& drawn) { drawn = Kokkos::atomic_fetch_add(counter, 1); }, ticket);
  return ticket;
}

/// Both enqueue. The first also zeroes the counter of tickets. There must be at least one element.
template <class Scalar, class Space>
void mark_pending(const ExecutionSpaceOf<Space>& exec, const AnyVectors<Scalar, Space>& unknowns,
                  std::int32_t* counter);
/// Element i is taken from `sources[i]`, or from i if that is null. It is 0 if `from` has no data.
template <class Scalar, class Space>
void copy_unknowns(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& from,
                   const AnyVectors<Scalar, Space>& to, const std::int32_t* sources = nullptr);

}  // namespace lacuna::detail
