#include "distributed/messages.hpp"

#include "base/message.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace lacuna::detail {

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

}  // namespace lacuna::detail
