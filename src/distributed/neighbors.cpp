#include "distributed/neighbors.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace lacuna::detail {

void require_square(const char* call, const Partition& rows, const Partition& cols) {
  if (rows != cols)
    throw ShapeError(message(call, ": the matrix must be square, with its columns spread as its rows are"));
}

static std::vector<Channel> channels_of(std::span<const std::int64_t> counts) {
  std::vector<Channel> channels;
  std::int64_t first = 0;
  for (int rank = 0; rank < std::ssize(counts); first += counts[rank++]) {
    if (counts[rank] > max_dimension) {
      throw OverflowError(message("an exchange with rank ", rank, " would take ", counts[rank], " elements, but ",
                                  max_dimension, " is the most; use more ranks"));
    }
    if (counts[rank] > 0) channels.push_back({rank, first, static_cast<int>(counts[rank])});
  }
  return channels;
}

Channels open_channels(const Ranks& ranks, std::span<const std::int64_t> counts) {
  std::vector<std::int64_t> coming(counts.size());
  ranks.all_to_all(counts, coming);
  return {channels_of(counts), channels_of(coming)};
}

int Neighbors::count() const {
  std::set<int> ranks;
  for (const Channel& channel : owners) ranks.insert(channel.rank);
  for (const Channel& channel : users) ranks.insert(channel.rank);
  return static_cast<int>(ranks.size());
}

Neighbors find_neighbors(const Partition& elements, std::span<const std::int64_t> ghosts) {
  const Ranks& ranks = elements.ranks();
  return ranks.together([&] {
    std::vector<std::int64_t> counts(ranks.size());
    std::vector<int> wanted;
    wanted.reserve(ghosts.size());
    for (const std::int64_t ghost : ghosts) {
      const int owner = elements.owner(ghost);
      ++counts[owner];
      wanted.push_back(static_cast<int>(ghost - elements.first(owner)));
    }
    const Channels requests = open_channels(ranks, counts);
    Neighbors neighbors{requests.outgoing, requests.incoming, std::vector<int>(length_of(requests.incoming))};
    ranks.exchange(neighbors.owners, wanted.data(), neighbors.users, neighbors.used.data(), sizeof(int));
    return neighbors;
  });
}

void keep_distinct(std::vector<std::int64_t>& indices) {
  // Most indices recur soon, so a small table of those last seen spares the sort most of its work.
  std::vector<std::int64_t> recent(std::min<std::size_t>(indices.size(), 1 << 20), -1);
  std::erase_if(indices, [&](std::int64_t index) {
    return std::exchange(recent[static_cast<std::size_t>(index) % recent.size()], index) == index;
  });
  std::sort(indices.begin(), indices.end());
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  indices.shrink_to_fit();
}

}  // namespace lacuna::detail
