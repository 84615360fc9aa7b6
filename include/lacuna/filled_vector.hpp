// A vector to start from.
#pragma once

#include <lacuna/types.hpp>

#include <cstdint>

namespace lacuna {
namespace detail {

#define LACUNA_DETAIL_MATCHES(S, Space) std::is_same_v<Scalar, S> ||

/// Those of the compiled matrices, and their double-precision counterparts.
template <class Scalar>
inline constexpr bool is_vector_scalar = LACUNA_DETAIL_VECTOR_TYPES(LACUNA_DETAIL_MATCHES, void) false;

#undef LACUNA_DETAIL_MATCHES

template <class Scalar, class Space>
Vector<Scalar, Space> fill_new(const ExecutionSpaceOf<Space>& exec, std::int64_t size, Scalar value);

}  // namespace detail

/// `size` copies of `value`, in the memory space of `exec`. Unlike a View's constructor and `Kokkos::deep_copy`, it
/// compiles no kernel in the caller's file. Runs on `exec` and waits for it. Throws ArgumentError for a negative size,
/// and MemoryError.
template <class Scalar, class Exec>
[[nodiscard]] Vector<Scalar, MemorySpaceOf<Exec>> filled_vector(const Exec& exec, std::int64_t size, Scalar value) {
  static_assert(!std::is_integral_v<Scalar>, "the value gives the vector its type, so write 0.0 or 0.0F for 0");
  static_assert(std::is_integral_v<Scalar> || detail::is_vector_scalar<Scalar>,
                "Lacuna was built without this scalar type. The CMake variable LACUNA_TYPES lists them, and "
                "is " LACUNA_TYPES_STRING);
  return detail::fill_new<Scalar, MemorySpaceOf<Exec>>(exec, size, value);
}

}  // namespace lacuna
