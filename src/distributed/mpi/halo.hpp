// The buffers of an exchange, and their way to and from MPI.
#pragma once

#include "device/backend/side_copies.hpp"
#include "distributed/mpi/messages.hpp"
#include "distributed/neighbors.hpp"

#include <lacuna/detail/arguments.hpp>

namespace lacuna::detail {

/// The caller fills `outgoing` on an instance, calls `begin`, enqueues work that needs nothing of other ranks, and
/// calls `end`. Later work on that instance finds `incoming` filled.
template <class Scalar, class Space>
class Halo {
 public:
  using Exec = ExecutionSpaceOf<Space>;

  Halo(const Exec& exec, const distributed::Communicator& comm, const std::vector<Channel>& sends,
       const std::vector<Channel>& receives, distributed::Transfer transfer)
      : messages_(comm, sends, receives, scalar_datatype(sizeof(RealOf<Scalar>), is_complex<Scalar>), halo_tag),
        staged_(transfer == distributed::Transfer::staged),
        outgoing_(allocate<Scalar>(exec, "lacuna::halo::outgoing", length_of(sends))),
        incoming_(allocate<Scalar>(exec, "lacuna::halo::incoming", length_of(receives))),
        staged_out_(
            allocate_view<Vector<Scalar, Staging>>(exec, "lacuna::halo::staged_out", staged_ ? length_of(sends) : 0)),
        staged_in_(
            allocate_view<Vector<Scalar, Staging>>(exec, "lacuna::halo::staged_in", staged_ ? length_of(receives) : 0)),
        copies_(exec) {}

  /// Another for the same elements, each of which is `width` consecutive scalars.
  Halo widened(const Exec& exec, std::int64_t width) const {
    const auto scaled = [&](std::vector<Channel> channels) {
      for (Channel& channel : channels) {
        require_dimensions("distributed::SpmvPlan: a message with all vectors", channel.count * width, 0);
        channel = {channel.rank, channel.first * width, static_cast<int>(channel.count * width)};
      }
      return channels;
    };
    return {exec, messages_.communicator(), scaled(messages_.outgoing()), scaled(messages_.incoming()),
            staged_ ? distributed::Transfer::staged : distributed::Transfer::direct};
  }

  const Vector<Scalar, Space>& outgoing() const { return outgoing_; }
  const Vector<Scalar, Space>& incoming() const { return incoming_; }
  /// Without the staged copies, which for a GPU are not in its memory.
  std::int64_t bytes() const { return (outgoing_.size() + incoming_.size()) * sizeof(Scalar); }

  void begin(const Exec& exec) {
    copies_.to_host(exec, staged_out_.data(), outgoing_.data(), staged_out_.size() * sizeof(Scalar));
    if (!SideCopies<Exec>::asynchronous) start_messages();
  }

  void end(const Exec& exec) {
    // The host has waited with this until the device had other work.
    if (SideCopies<Exec>::asynchronous) start_messages();
    messages_.wait();
    copies_.to_device(exec, incoming_.data(), staged_in_.data(), staged_in_.size() * sizeof(Scalar));
  }

 private:
  using Staging = StagingSpace<Exec>;

  /// The wait also covers all that read the incoming buffers after the last exchange.
  void start_messages() {
    copies_.wait();
    messages_.start(staged_ ? staged_out_.data() : outgoing_.data(), staged_ ? staged_in_.data() : incoming_.data());
  }

  Messages messages_;
  bool staged_;
  Vector<Scalar, Space> outgoing_;
  Vector<Scalar, Space> incoming_;
  Vector<Scalar, Staging> staged_out_;
  Vector<Scalar, Staging> staged_in_;
  SideCopies<Exec> copies_;
};

}  // namespace lacuna::detail
