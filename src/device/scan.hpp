// Prefix sums.
#pragma once

#include <lacuna/types.hpp>

#include <cstdint>

namespace lacuna::detail {

/// Turns `count` counts into `count + 1` offsets in place, and waits for `exec`. The array's last element is ignored on
/// entry. Returns the total, which is exact even if it does not fit `Integer`.
template <class Exec, class Integer>
std::int64_t counts_to_offsets(const Exec& exec, Integer* counts, std::int64_t count);

}  // namespace lacuna::detail
