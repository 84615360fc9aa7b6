// Gates in a team's scratch, at which some of its warps wait until others have finished a stage of work.
#pragma once

#include "device/backend/polling.hpp"
#include "device/backend/scratch_slot.hpp"
#include "device/warp_exchange.hpp"

#include <cstdint>

// From Hopper on, a barrier in scratch lets a warp sleep while it waits.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define LACUNA_SLEEPING_GATES
#endif

namespace lacuna::detail {

/// A stage's gate opens when the shares that have arrived add up to `Whole`, a power of two. What those warps wrote
/// to scratch can then be read. Stages are numbered modulo twice `gates`, and no warp may wait for one that lies
/// `gates` or more from the latest to be opened. All lanes of a warp make each arrival and each wait.
template <int Whole>
class StageGates {
  struct alignas(std::uint64_t) Gate {
    unsigned shares;
  };
  /// Each lane arrives for its own loads and stores. It costs nothing, and lets racecheck follow them.
  static constexpr int counts = Whole * Warp::lanes;

 public:
  static constexpr int gates = 64;

  /// Closes the gate of one of the first `gates` stages. The team must meet before it is used.
  KOKKOS_FORCEINLINE_FUNCTION void close(int stage) {
#ifdef LACUNA_SLEEPING_GATES
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" : : "r"(address(gates_[stage])), "n"(counts) : "memory");
#else
    gates_[stage].shares = 0;
#endif
  }

  /// Undoes `close`, once the team has met after its last use of the gates.
  KOKKOS_FORCEINLINE_FUNCTION void remove([[maybe_unused]] int stage) {
#ifdef LACUNA_SLEEPING_GATES
    asm volatile("mbarrier.inval.shared.b64 [%0];" : : "r"(address(gates_[stage])) : "memory");
#endif
  }

  /// A warp's share of a gate, which may be 0.
  class Arrival {
   public:
    KOKKOS_FORCEINLINE_FUNCTION Arrival(StageGates& all, int stage, int share)
        : gate_(share > 0, all.gates_ + (stage & (gates - 1))), share_(share) {}

    KOKKOS_FORCEINLINE_FUNCTION void operator()() const {
      sync_lanes();
      if (!gate_) return;
#ifdef LACUNA_SLEEPING_GATES
      asm volatile("mbarrier.arrive.shared.b64 _, [%0], %1;" : : "r"(address(*gate_)), "r"(share_) : "memory");
#else
      fence_team();
      KOKKOS_IF_ON_DEVICE((Kokkos::atomic_add(&(*gate_).shares, share_);))
#endif
    }

   private:
    ScratchSlot<Gate> gate_;
    unsigned share_;
  };

  /// On a CPU one thread does all the work of a team in order, and has nothing to wait for.
  KOKKOS_FORCEINLINE_FUNCTION void wait([[maybe_unused]] int stage) const {
    [[maybe_unused]] const unsigned round = (stage & gates) / gates;
#ifdef LACUNA_SLEEPING_GATES
    asm volatile(
        "{ .reg .pred open;\n"
        "again: mbarrier.try_wait.parity.shared.b64 open, [%0], %1, 10000;\n"
        "@!open bra again; }"
        :
        : "r"(address(gates_[stage & (gates - 1)])), "r"(round)
        : "memory");
#else
    KOKKOS_IF_ON_DEVICE((while (load_fresh(&gates_[stage & (gates - 1)].shares) / counts % 2 == round){}))
    fence_team();
#endif
  }

 private:
#ifdef LACUNA_SLEEPING_GATES
  __device__ __forceinline__ static unsigned address(const Gate& gate) {
    return static_cast<unsigned>(__cvta_generic_to_shared(&gate));
  }
#endif

  KOKKOS_FORCEINLINE_FUNCTION static void fence_team() {
#ifdef __CUDA_ARCH__
    __threadfence_block();
#else
    KOKKOS_IF_ON_DEVICE((Kokkos::memory_fence();))
#endif
  }

  Gate gates_[gates];
};

}  // namespace lacuna::detail
