// Carrying elements of a device array to other ranks during a set-up or a refresh. They pass through host memory and
// nothing overlaps their way. Products use a Halo instead.
#pragma once

#include "device/buffer.hpp"
#include "distributed/neighbors.hpp"

namespace lacuna::detail {

/// All ranks make each call, which waits for `exec`. What arrives is stored in the order of the ranks, with room left
/// for `gap` elements of this rank's own between what comes from lower and from higher ranks.
template <class Space>
class Route {
 public:
  using Exec = ExecutionSpaceOf<Space>;

  /// It carries nothing, as in one process.
  Route() = default;
  /// `picked` has the place of each outgoing element. It does not communicate.
  Route(const Partition& ranks_of, Channels channels, const Vector<std::int64_t, Space>& picked);

  const Vector<std::int64_t, Space>& picked() const { return picked_; }
  const std::vector<Channel>& outgoing() const { return channels_.outgoing; }
  const std::vector<Channel>& incoming() const { return channels_.incoming; }
  std::int64_t received() const { return length_of(channels_.incoming); }
  std::int64_t received_from_below() const { return from_below_; }

  /// Sends `from[picked[k]]`. It allocates only for wider elements than it has carried before.
  template <class Value>
  void send(const Exec& exec, const Value* from, Value* to, std::int64_t gap) const {
    carry(exec, pack(exec, from, sizeof(Value)), to, gap, sizeof(Value));
  }
  /// Sends `from[k]`.
  template <class Value>
  void send_packed(const Exec& exec, const Value* from, Value* to, std::int64_t gap) const {
    carry(exec, from, to, gap, sizeof(Value));
  }
  /// The other way round. It returns an element for each picked one, which lasts until the next call.
  template <class Value>
  const Value* send_back(const Exec& exec, const Value* from, std::int64_t gap) const {
    return static_cast<const Value*>(carry_back(exec, from, gap, sizeof(Value)));
  }

 private:
  const void* pack(const Exec& exec, const void* from, std::int64_t bytes) const;
  void carry(const Exec& exec, const void* packed, void* to, std::int64_t gap, std::int64_t bytes) const;
  const void* carry_back(const Exec& exec, const void* from, std::int64_t gap, std::int64_t bytes) const;

  Partition ranks_of_{0};
  Channels channels_;
  std::int64_t from_below_ = 0;
  Vector<std::int64_t, Space> picked_;
  mutable Buffer<Space> packed_;
};

template <class Space, class Value>
Vector<Value, Space> list_on_device(const ExecutionSpaceOf<Space>& exec, const std::vector<Value>& list) {
  const auto copy = allocate<Value>(exec, "lacuna::distributed::list", std::ssize(list));
  copy_bytes<Space, Kokkos::HostSpace>(exec, copy.data(), list.data(), list.size() * sizeof(Value));
  return copy;
}

template <class Value, class Exec>
std::vector<Value> list_on_host(const Exec& exec, const Value* list, std::int64_t count) {
  std::vector<Value> copy(count);
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, copy.data(), list, count * sizeof(Value));
  return copy;
}

}  // namespace lacuna::detail
