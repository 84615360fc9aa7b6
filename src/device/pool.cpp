#include "device/pool.hpp"

#include "base/message.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <list>
#include <mutex>

namespace lacuna {
namespace detail {
namespace {

/// This keeps the search short.
constexpr std::size_t most_idle_blocks = 1024;

struct Pools {
  std::mutex mutex;
  std::list<Pool> all;
  std::optional<std::int64_t> limit;
  bool closed = false;
};

/// It is never destroyed, since a static object of the application may finalise Kokkos later than that.
Pools& pools() {
  static auto* const only = new Pools;
  return *only;
}

}  // namespace

Pool& Pool::of(const Source& source, const std::function<std::int64_t()>& default_limit) {
  const std::lock_guard lock(pools().mutex);
  for (Pool& pool : pools().all) {
    if (pool.source_.device == source.device && std::string_view(pool.source_.space) == source.space) return pool;
  }
  return pools().all.emplace_back(Pool(source, default_limit()));
}

std::vector<Pool*> Pool::all() {
  const std::lock_guard lock(pools().mutex);
  std::vector<Pool*> listed;
  for (Pool& pool : pools().all) listed.push_back(&pool);
  return listed;
}

void Pool::close_all() {
  {
    const std::lock_guard lock(pools().mutex);
    pools().closed = true;
  }
  release_pool();
}

std::optional<Block> Pool::take(std::int64_t bytes, PoolOrder order) {
  std::unique_lock lock(pools().mutex);
  auto best = idle_.end();
  for (auto block = idle_.begin(); block != idle_.end(); ++block) {
    const bool fits = block->bytes >= bytes && block->bytes - bytes <= std::max<std::int64_t>(bytes / 8, 4096);
    const bool is_free = block->order == any_order || block->order == order;
    if (fits && is_free && (best == idle_.end() || block->bytes <= best->bytes)) best = block;
  }
  if (best != idle_.end()) {
    const Block taken = *best;
    idle_.erase(best);
    idle_bytes_ -= taken.bytes;
    used_bytes_ += taken.bytes;
    peak_bytes_ = std::max(peak_bytes_, used_bytes_);
    return taken;
  }
  const std::int64_t peak = std::max(peak_bytes_, used_bytes_ + bytes);
  const std::int64_t spare = peak - (used_bytes_ + bytes) + peak / 8;
  lock.unlock();
  if (source_.spares_peak) shrink_to(spare);
  return std::nullopt;
}

void Pool::adopt(const Block& block) {
  const std::lock_guard lock(pools().mutex);
  used_bytes_ += block.bytes;
  peak_bytes_ = std::max(peak_bytes_, used_bytes_);
}

void Pool::keep(const Block& block) {
  const std::int64_t most = limit();
  {
    const std::lock_guard lock(pools().mutex);
    // One that passes the limit by itself goes first, and so displaces no others.
    idle_.insert(block.bytes > most ? idle_.begin() : idle_.end(), block);
    used_bytes_ -= block.bytes;
    idle_bytes_ += block.bytes;
  }
  shrink_to(most);
}

void Pool::open_up(PoolOrder order) {
  const std::lock_guard lock(pools().mutex);
  for (Block& block : idle_) block.order = block.order == order ? any_order : block.order;
}

void Pool::shrink_to(std::int64_t bytes) {
  for (;;) {
    std::unique_lock lock(pools().mutex);
    if (idle_bytes_ <= bytes && idle_.size() <= most_idle_blocks) return;
    const Block oldest = idle_.front();
    idle_.erase(idle_.begin());
    idle_bytes_ -= oldest.bytes;
    lock.unlock();
    source_.deallocate(oldest);
  }
}

std::int64_t Pool::idle_bytes() const {
  const std::lock_guard lock(pools().mutex);
  return idle_bytes_;
}

std::int64_t Pool::limit() const {
  const std::lock_guard lock(pools().mutex);
  return pools().closed ? 0 : pools().limit.value_or(default_limit_);
}

}  // namespace detail

std::int64_t pool_bytes() {
  std::int64_t bytes = 0;
  for (const detail::Pool* const pool : detail::Pool::all()) bytes += pool->idle_bytes();
  return bytes;
}

void release_pool() {
  for (detail::Pool* const pool : detail::Pool::all()) pool->shrink_to(0);
}

void set_pool_limit(std::optional<std::int64_t> bytes) {
  if (bytes && *bytes < 0) {
    throw ArgumentError(detail::message("set_pool_limit: bytes is ", *bytes, " but must not be negative"));
  }
  {
    const std::lock_guard lock(detail::pools().mutex);
    detail::pools().limit = bytes;
  }
  for (detail::Pool* const pool : detail::Pool::all()) pool->shrink_to(pool->limit());
}

}  // namespace lacuna
