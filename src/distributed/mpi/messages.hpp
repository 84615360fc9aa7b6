// The calls of MPI that the rest of this folder shares. Each throws CommunicationError if MPI fails.
#pragma once

#include <lacuna/distributed/communicator.hpp>
#include <lacuna/distributed/exchange_options.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace lacuna::detail {

enum Tag { set_up_tag = 1, halo_tag, collect_tag };

bool mpi_is_running();
void check_mpi(int status, const char* call);

/// A real or complex scalar with parts of this size.
MPI_Datatype scalar_datatype(std::size_t real_bytes, bool complex);

/// Each rank ends with the `operation` of all ranks' values, element by element.
template <class Value>
void reduce_in_place(MPI_Comm comm, std::span<Value> values, MPI_Op operation) {
  MPI_Datatype type = std::is_same_v<Value, std::int64_t> ? MPI_INT64_T : scalar_datatype(sizeof(Value), false);
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, operation, comm),
            "MPI_Allreduce");
}

template <class Value>
Value reduced(MPI_Comm comm, Value value, MPI_Op operation) {
  reduce_in_place(comm, std::span<Value>(&value, 1), operation);
  return value;
}

std::string mpi_library_version();

std::string broadcast_text(MPI_Comm comm, int root, std::string text);

/// Calls `take` on rank 0 with the bytes of all ranks, in their order and in pieces of a few megabytes. What it throws
/// is thrown on all.
void collect_bytes(const distributed::Communicator& comm, std::string_view bytes,
                   const std::function<void(std::string_view)>& take);

template <class Value>
std::string_view as_bytes(const Value* data, std::size_t count) {
  return {reinterpret_cast<const char*>(data), count * sizeof(Value)};
}

/// Throws an ArgumentError that starts with `call` unless the two have the same ranks in the same order.
void require_same_ranks(const char* call, const distributed::Communicator& first,
                        const distributed::Communicator& second);

/// One message on each channel.
class Messages {
 public:
  Messages(distributed::Communicator comm, std::vector<Channel> outgoing, std::vector<Channel> incoming,
           MPI_Datatype type, Tag tag);

  const distributed::Communicator& communicator() const { return comm_; }
  const std::vector<Channel>& outgoing() const { return outgoing_; }
  const std::vector<Channel>& incoming() const { return incoming_; }

  void start(const void* from, void* to);
  void wait();

 private:
  distributed::Communicator comm_;
  std::vector<Channel> outgoing_;
  std::vector<Channel> incoming_;
  MPI_Datatype type_;
  Tag tag_;
  int element_bytes_ = 0;
  std::vector<MPI_Request> requests_;
};

/// `direct` or `staged`. Throws ArgumentError if what was asked cannot work.
distributed::Transfer choose_transfer(distributed::Transfer asked, bool on_gpu);

}  // namespace lacuna::detail
