// A number that a kernel hands to the host. The host can read it while that kernel still runs, and enqueue the next one
// in time, which a fence and a copy would not allow.
#pragma once

#include "device/backend/polling.hpp"

#include <lacuna/detail/memory.hpp>

#include <limits>

namespace lacuna::detail {

template <class Exec>
class Mailbox {
 public:
  /// Empties the box. A kernel then posts any finite number with `store_fresh`.
  double* open() {
    store_fresh(word_.data(), nothing);
    return word_.data();
  }

  double wait(const Exec& exec) const {
    // Other backends need not let the host look at a word that a kernel may be writing.
    if (progress_of<Exec> != ForwardProgress::promised) exec.fence("lacuna::mailbox");
    // After this long a fence costs next to nothing, and it reports a kernel that has failed and will never post.
    constexpr double longest_poll_seconds = 0.01;
    const Kokkos::Timer timer;
    for (Patience patience; load_fresh(word_.data()) == nothing; patience.pause()) {
      if (timer.seconds() < longest_poll_seconds) continue;
      exec.fence("lacuna::mailbox");
      break;
    }
    return load_fresh(word_.data());
  }

 private:
  using Shared = std::conditional_t<is_gpu<Exec>, Kokkos::SharedHostPinnedSpace, Kokkos::HostSpace>;
  static constexpr double nothing = -std::numeric_limits<double>::infinity();

  Vector<double, Shared> word_ = allocate_view<Vector<double, Shared>>(Exec(), "lacuna::mailbox", 1);
};

}  // namespace lacuna::detail
