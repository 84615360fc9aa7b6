// A vector to start from.
#pragma once

#include <lacuna/types.hpp>

#include <cstdint>

namespace lacuna {

/// `size` copies of `value`, in the memory space of `exec`. Unlike a View's constructor and `Kokkos::deep_copy`, it
/// compiles no kernel in the caller's file. Runs on `exec` and waits for it. Throws ArgumentError for a negative size,
/// and MemoryError.
template <class Scalar, class Exec>
[[nodiscard]] Vector<Scalar, MemorySpaceOf<Exec>> filled_vector(const Exec& exec, std::int64_t size, Scalar value);

}  // namespace lacuna
