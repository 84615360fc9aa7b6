// What a kernel may assume of other work in its own launch while it waits for that.
#pragma once

namespace lacuna::detail {

/// Only `promised` lets Lacuna wait of its own accord. The others say which schedules a caller may ask for.
enum class ForwardProgress {
  in_order,      ///< Teams that have started are seen to go on, but a team's warps may run one after another.
  side_by_side,  ///< So are all the warps of a team.
  promised,      ///< The backend guarantees that.
};

}  // namespace lacuna::detail
