#include "distributed/mpi/messages.hpp"

#include "base/enumerations.hpp"
#include "base/message.hpp"
#include "device/backend/gpu_aware_mpi.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <array>
#include <vector>

std::string_view lacuna::distributed::to_string(Transfer transfer) {
  switch (transfer) {
    case Transfer::automatic: return "automatic";
    case Transfer::direct: return "direct";
    case Transfer::staged: return "staged";
  }
  return "unknown";
}

namespace lacuna::detail {

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw CommunicationError(one_line(message(call, " failed: ", text.data())));
}

std::string mpi_library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> text{};
  int length = 0;
  check_mpi(MPI_Get_library_version(text.data(), &length), "MPI_Get_library_version");
  return text.data();
}

MPI_Datatype scalar_datatype(std::size_t real_bytes, bool complex) {
  if (real_bytes == sizeof(float)) return complex ? MPI_C_FLOAT_COMPLEX : MPI_FLOAT;
  return complex ? MPI_C_DOUBLE_COMPLEX : MPI_DOUBLE;
}

std::string broadcast_text(MPI_Comm comm, int root, std::string text) {
  auto length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, comm), "MPI_Bcast");
  text.resize(length);
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm), "MPI_Bcast");
  return text;
}

void collect_bytes(const distributed::Communicator& comm, std::string_view bytes,
                   const std::function<void(std::string_view)>& take) {
  constexpr int piece = 1 << 22;
  std::vector<char> buffer;
  comm.together([&] { buffer.resize(comm.rank() == 0 && comm.size() > 1 ? piece : 0); });
  std::exception_ptr failure;
  const auto offer = [&](std::string_view arrived) {
    try {
      if (!failure && !arrived.empty()) take(arrived);
    } catch (...) {
      failure = std::current_exception();
    }
  };
  // A piece that is not full ends a rank's turn. A rank sends only when asked, so that nothing piles up on rank 0.
  if (comm.rank() == 0) {
    offer(bytes);
    for (int rank = 1; rank < comm.size(); ++rank) {
      check_mpi(MPI_Send(nullptr, 0, MPI_BYTE, rank, collect_tag, comm.get()), "MPI_Send");
      for (int length = piece; length == piece;) {
        MPI_Status status;
        check_mpi(MPI_Recv(buffer.data(), piece, MPI_BYTE, rank, collect_tag, comm.get(), &status), "MPI_Recv");
        MPI_Get_count(&status, MPI_BYTE, &length);
        offer({buffer.data(), static_cast<std::size_t>(length)});
      }
    }
  } else {
    check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, 0, collect_tag, comm.get(), MPI_STATUS_IGNORE), "MPI_Recv");
    for (int length = piece; length == piece; bytes.remove_prefix(length)) {
      length = static_cast<int>(std::min<std::size_t>(bytes.size(), piece));
      check_mpi(MPI_Ssend(bytes.data(), length, MPI_BYTE, 0, collect_tag, comm.get()), "MPI_Ssend");
    }
  }
  comm.agree(failure);
}

void require_same_ranks(const char* call, const distributed::Communicator& first,
                        const distributed::Communicator& second) {
  int relation = MPI_UNEQUAL;
  check_mpi(MPI_Comm_compare(first.get(), second.get(), &relation), "MPI_Comm_compare");
  if (relation != MPI_IDENT && relation != MPI_CONGRUENT) {
    throw ArgumentError(message(call, ": its arguments belong to communicators with different ranks"));
  }
}

Messages::Messages(distributed::Communicator comm, std::vector<Channel> outgoing, std::vector<Channel> incoming,
                   MPI_Datatype type, Tag tag)
    : comm_(std::move(comm)),
      outgoing_(std::move(outgoing)),
      incoming_(std::move(incoming)),
      type_(type),
      tag_(tag),
      requests_(outgoing_.size() + incoming_.size(), MPI_REQUEST_NULL) {
  MPI_Type_size(type, &element_bytes_);
}

void Messages::start(const void* from, void* to) {
  MPI_Request* request = requests_.data();
  for (const auto [rank, first, count] : incoming_) {
    char* const place = static_cast<char*>(to) + first * element_bytes_;
    check_mpi(MPI_Irecv(place, count, type_, rank, tag_, comm_.get(), request++), "MPI_Irecv");
  }
  for (const auto [rank, first, count] : outgoing_) {
    const char* const place = static_cast<const char*>(from) + first * element_bytes_;
    check_mpi(MPI_Isend(place, count, type_, rank, tag_, comm_.get(), request++), "MPI_Isend");
  }
}

void Messages::wait() {
  check_mpi(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
}

distributed::Transfer choose_transfer(distributed::Transfer asked, bool on_gpu) {
  using distributed::Transfer;
  require_known("distributed::SpmvPlan", "transfer", asked, Transfer::staged);
  const std::optional<bool> readable = on_gpu ? mpi_reads_gpu_memory(mpi_library_version()) : true;
  if (asked == Transfer::direct && !readable.value_or(true)) {
    throw ArgumentError("distributed::SpmvPlan: the transfer is direct, but MPI says that it cannot read GPU memory");
  }
  if (asked != Transfer::automatic) return asked;
  return readable.value_or(false) ? Transfer::direct : Transfer::staged;
}

}  // namespace lacuna::detail
