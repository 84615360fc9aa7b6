// The pool that keeps the memory of Lacuna's freed arrays for its next ones. Any thread may make these calls.
#pragma once

#include <cstdint>
#include <optional>

namespace lacuna {

/// The label under which Kokkos Tools see idle memory.
inline constexpr const char* pool_label = "lacuna-pool";

/// The bytes that the pool holds idle, in all memory spaces together.
[[nodiscard]] std::int64_t pool_bytes();

/// Gives them back to the system.
void release_pool();

/// Caps the idle bytes of each memory space, and gives back those beyond the cap. 0 turns the pool off, and
/// `std::nullopt` restores the default: a sixteenth of the memory that was free at the first allocation, or on the
/// host of this process's share of it by cores. Throws ArgumentError if it is negative.
void set_pool_limit(std::optional<std::int64_t> bytes);

}  // namespace lacuna
