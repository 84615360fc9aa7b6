#include "distributed/route.hpp"

#include "device/instantiate.hpp"
#include "device/parallel.hpp"

#include <cstring>

namespace lacuna::detail {

/// Every element is a whole number of words, so one kernel serves all types.
template <class Exec>
void pack_words(const Exec& exec, std::int64_t count, const std::int64_t* picked, std::int64_t bytes, const char* from,
                char* to) {
  constexpr int word = sizeof(std::uint32_t);
  for_each_index(
      "lacuna::distributed::pack", exec, count, KOKKOS_LAMBDA(std::int64_t k) {
        for (int at = 0; at < bytes; at += word) memcpy(to + k * bytes + at, from + picked[k] * bytes + at, word);
      });
}

template <class Space>
Route<Space>::Route(const Partition& ranks_of, Channels channels, const Vector<std::int64_t, Space>& picked)
    : ranks_of_(ranks_of), channels_(std::move(channels)), picked_(picked) {
  for (const Channel& channel : channels_.incoming) {
    if (channel.rank < ranks_of.ranks().rank()) from_below_ += channel.count;
  }
}

template <class Space>
const void* Route<Space>::pack(const Exec& exec, const void* from, std::int64_t bytes) const {
  const auto count = static_cast<std::int64_t>(picked_.size());
  char* const to = packed_.template hold<char>(exec, "lacuna::distributed::packed", count * bytes);
  if (count > 0) pack_words(exec, count, picked_.data(), bytes, static_cast<const char*>(from), to);
  return to;
}

template <class Space>
void Route<Space>::carry(const Exec& exec, const void* packed, void* to, std::int64_t gap, std::int64_t bytes) const {
  const auto leaving = list_on_host(exec, static_cast<const char*>(packed), length_of(outgoing()) * bytes);
  std::vector<char> arrived(received() * bytes);
  ranks_of_.ranks().exchange(outgoing(), leaving.data(), channels_.incoming, arrived.data(), bytes);
  if (arrived.empty()) return;
  const std::int64_t lower = from_below_ * bytes;
  copy_bytes<Space, Kokkos::HostSpace>(exec, to, arrived.data(), lower);
  copy_bytes<Space, Kokkos::HostSpace>(exec, static_cast<char*>(to) + lower + gap * bytes, arrived.data() + lower,
                                       arrived.size() - lower);
}

template <class Space>
const void* Route<Space>::carry_back(const Exec& exec, const void* from, std::int64_t gap, std::int64_t bytes) const {
  std::vector<char> leaving(received() * bytes);
  std::vector<char> arrived(length_of(outgoing()) * bytes);
  const std::int64_t lower = from_below_ * bytes;
  copy_bytes<Kokkos::HostSpace, Space>(exec, leaving.data(), from, lower);
  copy_bytes<Kokkos::HostSpace, Space>(exec, leaving.data() + lower,
                                       static_cast<const char*>(from) + lower + gap * bytes, leaving.size() - lower);
  ranks_of_.ranks().exchange(channels_.incoming, leaving.data(), outgoing(), arrived.data(), bytes);
  char* const to = packed_.template hold<char>(exec, "lacuna::distributed::packed", std::ssize(arrived));
  copy_bytes<Space, Kokkos::HostSpace>(exec, to, arrived.data(), arrived.size());
  return to;
}

#define INSTANTIATE(Space) template class Route<Space>;
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::detail
