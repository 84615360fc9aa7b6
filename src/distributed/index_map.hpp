// The indices that a rank works with: its own, and some of other ranks, which are its ghosts. Their local numbers keep
// the global order, so a sorted row stays sorted and a local kernel visits it as one process would.
#pragma once

#include "device/hash.hpp"
#include "device/parallel.hpp"
#include "distributed/route.hpp"

#include <numeric>

namespace lacuna::detail {

/// An IndexMap as kernels see it. The ghosts of lower ranks come first, then the rank's own indices, then the rest.
struct Numbering {
  std::int64_t first = 0;  ///< The first global index that the rank owns.
  std::int32_t own = 0;
  std::int32_t below = 0;
  std::int32_t ghost_count = 0;
  const std::int64_t* ghosts = nullptr;
  /// A hash table of their places, in which -1 is free. It has 2^slot_bits slots, or none if there are no ghosts.
  const std::int32_t* slots = nullptr;
  int slot_bits = 0;

  /// With no ghosts.
  static Numbering of(const Partition& owners) {
    return {owners.first(), static_cast<std::int32_t>(owners.local_size())};
  }

  KOKKOS_FUNCTION bool owns(std::int64_t index) const { return index >= first && index < first + own; }
  KOKKOS_FUNCTION bool is_foreign(std::int64_t index) const { return index >= 0 && !owns(index); }

  KOKKOS_FUNCTION std::int64_t global(std::int64_t number) const {
    if (number < below) return ghosts[number];
    return number < below + own ? first + number - below : ghosts[number - own];
  }

  /// The slot that has a ghost, or would take it.
  KOKKOS_FUNCTION std::uint64_t slot_of(std::int64_t index) const {
    std::uint64_t slot = scramble(index) >> (64 - slot_bits);
    while (slots[slot] >= 0 && ghosts[slots[slot]] != index) slot = (slot + 1) & ((std::uint64_t{1} << slot_bits) - 1);
    return slot;
  }

  /// Both give -1 for an index that they do not know.
  KOKKOS_FUNCTION std::int32_t place_among_ghosts(std::int64_t index) const {
    return ghost_count == 0 ? -1 : slots[slot_of(index)];
  }
  KOKKOS_FUNCTION std::int32_t local(std::int64_t index) const {
    if (owns(index)) return static_cast<std::int32_t>(below + index - first);
    const std::int32_t place = place_among_ghosts(index);
    return place < below ? place : place + own;
  }
};

/// A Numbering with its arrays.
template <class Space>
class GhostList {
 public:
  explicit GhostList(const Partition& owners) : numbering_(Numbering::of(owners)) {}
  /// The ghosts may come in any order and repeat. It does not communicate.
  GhostList(const ExecutionSpaceOf<Space>& exec, const Partition& owners, std::vector<std::int64_t> ghosts);

  const std::vector<std::int64_t>& ghosts() const { return ghosts_; }
  const Numbering& numbering() const { return numbering_; }

 private:
  std::vector<std::int64_t> ghosts_;
  Vector<std::int64_t, Space> listed_;
  Vector<std::int32_t, Space> slots_;
  Numbering numbering_;
};

template <class Space>
class IndexMap : public GhostList<Space> {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using GhostList<Space>::numbering;

  /// With no ghosts on any rank. It does not communicate.
  explicit IndexMap(const Partition& owners = Partition(0)) : GhostList<Space>(owners), owners_(owners) {}
  /// The ghosts may come in any order and repeat. All ranks make this call, which waits for `exec`.
  IndexMap(const Exec& exec, const Partition& owners, std::vector<std::int64_t> ghosts);

  const Partition& owners() const { return owners_; }
  std::int32_t below() const { return numbering().below; }
  std::int32_t size() const { return numbering().own + numbering().ghost_count; }
  /// From the rank's own elements to where they are ghosts.
  const Route<Space>& route() const { return route_; }

  // All ranks make these calls, with a value for each local number.

  /// Gives each ghost the value that its owner has.
  template <class Value>
  void fill_ghosts(const Exec& exec, Value* values) const {
    route_.send(exec, values + below(), values, numbering().own);
  }

  /// Each owner calls `fold(own value, ghost value)` for the ghosts of its indices, in the order of the ranks.
  template <class Value, class Fold>
  void fold_ghosts(const Exec& exec, Value* values, const Fold& fold) const {
    const Value* const arrived = route_.send_back(exec, values, numbering().own);
    for (const Channel& channel : route_.outgoing()) {
      for_each_index("lacuna::distributed::fold", exec, channel.count,
                     Folding<Value, Fold>{fold, route_.picked().data() + channel.first, arrived + channel.first,
                                          values + below()});
    }
  }

  template <class Value, class Fold>
  struct Folding {
    Fold fold;
    const std::int64_t* places;
    const Value* arrived;
    Value* own;

    KOKKOS_FUNCTION void operator()(std::int64_t k) const { fold(own[places[k]], arrived[k]); }
  };

 private:
  Partition owners_;
  Route<Space> route_;
};

/// A map of every index on the ranks that want it, and of their own on the others. All ranks make this call.
template <class Space>
IndexMap<Space> map_whole(const ExecutionSpaceOf<Space>& exec, const Partition& owners, bool wanted) {
  std::vector<std::int64_t> others(wanted ? owners.global_size() : 0);
  std::iota(others.begin(), others.end(), 0);
  std::erase_if(others, [own = Numbering::of(owners)](std::int64_t index) { return own.owns(index); });
  return {exec, owners, std::move(others)};
}

/// The fold that sums.
struct AddGhost {
  template <class Value>
  KOKKOS_FUNCTION void operator()(Value& sum, const Value& share) const {
    sum += share;
  }
};

/// The places in a list of global indices that have one of another rank, in order. Negative indices are left out. Waits
/// for `exec`.
template <class Exec>
Vector<std::int64_t, typename Exec::memory_space> find_foreign(const Exec& exec, const Partition& owners,
                                                               const std::int64_t* indices, std::int64_t count);

/// The indices at some places of a list. Waits for `exec`.
template <class Exec>
std::vector<std::int64_t> indices_at(const Exec& exec, const std::int64_t* indices,
                                     const Vector<std::int64_t, typename Exec::memory_space>& places);

template <class Exec>
std::vector<std::int64_t> find_ghosts(const Exec& exec, const Partition& owners, const std::int64_t* indices,
                                      std::int64_t count) {
  return indices_at(exec, indices, find_foreign(exec, owners, indices, count));
}

/// The global indices of a list of local numbers. Enqueues on `exec`.
template <class Exec>
Vector<std::int64_t, typename Exec::memory_space> global_indices(const Exec& exec, const Numbering& numbering,
                                                                 const std::int32_t* numbers, std::int64_t count);

/// Enqueues the numbers that the indices have in another numbering, or -1.
template <class Exec>
void renumber(const Exec& exec, const Numbering& from, const std::int32_t* numbers, std::int64_t count,
              const Numbering& to, std::int32_t* renumbered);

}  // namespace lacuna::detail
