// Which blocks of memory are kept for reuse, and who may take them.
#pragma once

#include <lacuna/pool.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace lacuna::detail {

/// Work on an instance may still be using a block of that instance's `order`, so only later work there may take it.
using PoolOrder = std::uint64_t;
inline constexpr PoolOrder any_order = 0;

struct Block {
  void* data;
  std::int64_t bytes;
  PoolOrder order = any_order;
};

/// The idle blocks of one memory space of one device. Its calls may come from any thread.
class Pool {
 public:
  struct Source {
    const char* space;
    int device;
    /// Host memory is cheap to get again, and a job is ended for its peak. So there the pool raises that by little.
    bool spares_peak;
    /// Waits until no kernel uses the block.
    void (*deallocate)(const Block&);
  };

  /// The limit is asked for only the first time.
  static Pool& of(const Source& source, const std::function<std::int64_t()>& default_limit);
  static std::vector<Pool*> all();
  /// For the end of Kokkos. Hooks of the application may free arrays later still, and those are not kept.
  static void close_all();

  /// The smallest block that is large enough and wastes little. If there is none, it makes way for a new one, which
  /// the caller must allocate and `adopt`.
  std::optional<Block> take(std::int64_t bytes, PoolOrder order);
  void adopt(const Block& block);
  void keep(const Block& block);
  /// For when the work of that order is done.
  void open_up(PoolOrder order);
  /// Frees the blocks that have been idle longest.
  void shrink_to(std::int64_t bytes);

  std::int64_t idle_bytes() const;
  std::int64_t limit() const;
  const Source& source() const { return source_; }

 private:
  Pool(const Source& source, std::int64_t default_limit) : source_(source), default_limit_(default_limit) {}

  Source source_;
  std::int64_t default_limit_;
  std::vector<Block> idle_;  ///< The oldest first.
  std::int64_t idle_bytes_ = 0;
  std::int64_t used_bytes_ = 0;
  std::int64_t peak_bytes_ = 0;  ///< Of those in use.
};

/// While it lives, the arrays that this thread both allocates on `exec` and frees are workspace, which no other
/// instance has seen. Freeing those does not wait, and later work on `exec` reuses them. Its end waits for `exec`.
template <class Exec>
class WorkspaceScope {
 public:
  explicit WorkspaceScope(const Exec& exec);
  WorkspaceScope(const WorkspaceScope&) = delete;
  WorkspaceScope& operator=(const WorkspaceScope&) = delete;
  ~WorkspaceScope();

  /// That of this thread's scope, if there is one and it is on this instance.
  static PoolOrder order_of(const Exec& exec);
  static bool is_open(PoolOrder order);

 private:
  static WorkspaceScope*& innermost();

  Exec exec_;
  WorkspaceScope* outer_;
  PoolOrder order_;
};

/// In the pool of the memory of `exec`.
template <class Exec>
std::int64_t idle_bytes(const Exec& exec);

}  // namespace lacuna::detail
