#include "matrix/value_watch.hpp"

#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "device/passes.hpp"

namespace lacuna::detail {

/// One of the two halves of an array, which a thread reads side by side to have more loads in flight.
template <class Real>
struct Half {
  const Real* data;
  std::int64_t size;

  KOKKOS_FORCEINLINE_FUNCTION Real operator[](std::int64_t i) const { return i < size ? data[i] : Real(0); }
};

/// A sum that is linear in the bits would miss an even number of changes of sign.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash_pair(std::uint64_t place, Real first, Real second) {
  using Kokkos::Experimental::bit_cast_builtin;
  const std::uint64_t salt = place * 0xd1342543de82ef95U;
  if constexpr (sizeof(Real) == sizeof(std::uint64_t)) {
    return scramble(scramble(salt + bit_cast_builtin<std::uint64_t>(first)) + bit_cast_builtin<std::uint64_t>(second));
  } else {
    return scramble(salt + (std::uint64_t{bit_cast_builtin<std::uint32_t>(first)} << 32U) +
                    bit_cast_builtin<std::uint32_t>(second));
  }
}

template <class Exec, class Real>
void hash_reals(const Exec& exec, const Real* reals, std::int64_t count, std::uint64_t* hash) {
  // The second half starts on a cache line.
  const std::int64_t half = std::min(count, divide_up(count, 64) * 32);
  const Half<Real> second{reals + half, count - half};
  Passes(exec, half)
      .template sum<1>(
          "lacuna::watch_values", hash, KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<std::uint64_t, 1>& sum) {
            stripe.each([&](std::int64_t i, Real a, Real b) { sum[0] += hash_pair(i, a, b); }, reals, second);
          });
}

template <class Scalar, class Space>
ValueWatch<Scalar, Space>::ValueWatch(const Exec& exec, const Vector<Scalar, Space>& values)
    : hashes_(allocate<std::uint64_t>(exec, "lacuna::watch_values", 2)) {
  read(exec, values);
}

template <class Scalar, class Space>
Change ValueWatch<Scalar, Space>::look(const Exec& exec, const Vector<Scalar, Space>& values) {
  const auto count = static_cast<std::int64_t>(values.size()) * (is_complex<Scalar> ? 2 : 1);
  hash_reals(exec, reinterpret_cast<const RealOf<Scalar>*>(values.data()), count, hashes_.data() + (1 - latest_));
  latest_ = 1 - latest_;
  return {hashes_.data()};
}

template <class Scalar, class Space>
std::uint64_t ValueWatch<Scalar, Space>::read(const Exec& exec, const Vector<Scalar, Space>& values) {
  look(exec, values);
  return fetch(exec, hashes_.data() + latest_);
}

#define INSTANTIATE(Scalar, Space) template class ValueWatch<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
