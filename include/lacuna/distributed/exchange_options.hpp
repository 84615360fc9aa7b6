// What a caller can ask of the exchange in a distributed product, and what the plan says of it.
#pragma once

#include <cstdint>
#include <string_view>

namespace lacuna::distributed {

/// How the elements that other ranks need reach MPI.
enum class Transfer {
  automatic,  ///< `direct` for host memory, and for a GPU's if MPI says that it can read that. Otherwise `staged`.
  direct,     ///< MPI is given buffers in the matrix's memory space.
  staged,     ///< They pass through host memory, which for a GPU is pinned.
};

struct ExchangeOptions {
  Transfer transfer = Transfer::automatic;
  /// Whether `apply` starts with a reduction, by which a bad argument on one rank is an error on all. Without it, that
  /// rank throws alone and its neighbours wait for it. A solver's products never make this reduction.
  bool agree_on_arguments = true;
};

/// Of this rank, for one product.
struct ExchangeReport {
  Transfer transfer = Transfer::direct;
  int neighbors = 0;  ///< The ranks that it sends to or receives from.
  std::int64_t sent_bytes = 0;
  std::int64_t received_bytes = 0;
  /// The buffers and the ghost block's plan. They come out of `max_extra_bytes` first, but the buffers are always
  /// allowed.
  std::int64_t extra_bytes = 0;
};

std::string_view to_string(Transfer transfer);

}  // namespace lacuna::distributed
