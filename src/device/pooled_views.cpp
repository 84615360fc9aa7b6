// Kokkos Views whose memory comes from the pool and goes back to it.
#include "device/backend/free_memory.hpp"
#include "device/backend/huge_pages.hpp"
#include "device/instantiate.hpp"
#include "device/pool.hpp"

#include <lacuna/detail/memory.hpp>

#include <atomic>
#include <thread>

namespace lacuna::detail {

template <class Exec>
WorkspaceScope<Exec>*& WorkspaceScope<Exec>::innermost() {
  thread_local WorkspaceScope* scope = nullptr;
  return scope;
}

static PoolOrder new_pool_order() {
  static std::atomic<PoolOrder> last = any_order;
  return ++last;
}

template <class Exec>
WorkspaceScope<Exec>::WorkspaceScope(const Exec& exec)
    : exec_(exec), outer_(innermost()), order_(order_of(exec) != any_order ? outer_->order_ : new_pool_order()) {
  innermost() = this;
}

template <class Exec>
WorkspaceScope<Exec>::~WorkspaceScope() {
  innermost() = outer_;
  if (is_open(order_)) return;
  exec_.fence("lacuna::workspace");
  for (Pool* const pool : Pool::all()) pool->open_up(order_);
}

template <class Exec>
PoolOrder WorkspaceScope<Exec>::order_of(const Exec& exec) {
  return innermost() != nullptr && innermost()->exec_ == exec ? innermost()->order_ : any_order;
}

template <class Exec>
bool WorkspaceScope<Exec>::is_open(PoolOrder order) {
  return innermost() != nullptr && innermost()->order_ == order;
}

template <class Space, class Exec>
static Pool& pool_for(const Exec& exec) {
  namespace tools = Kokkos::Tools::Experimental;
  constexpr bool on_host = Kokkos::SpaceAccessibility<Kokkos::HostSpace, Space>::accessible;
  const auto device = static_cast<int>(on_host ? 0 : tools::identifier_from_devid(tools::device_id(exec)).device_id);
  const auto deallocate = [](const Block& block) { Space().deallocate(pool_label, block.data, block.bytes); };
  return Pool::of({Space::name(), device, on_host, deallocate}, [&] {
    Kokkos::push_finalize_hook(Pool::close_all);
    // A backend that cannot tell its free memory is taken to have this much.
    const std::int64_t free = on_host ? free_host_bytes() : unused_bytes(exec);
    const std::int64_t share = (free == INT64_MAX ? std::int64_t{16} << 30 : free) / 16;
    const std::int64_t cores = std::max(1U, std::thread::hardware_concurrency());
    return on_host ? share / cores * std::min<std::int64_t>(cores, Kokkos::DefaultHostExecutionSpace().concurrency())
                   : share;
  });
}

/// What the Views of one array share. Kokkos has no public way to give a View a deleter.
template <class Space, class Exec>
class PooledArray final : public Kokkos::Impl::SharedAllocationRecord<void, void> {
  using Record = Kokkos::Impl::SharedAllocationRecord<void, void>;

 public:
  PooledArray(Pool& pool, const Block& block, const char* label, std::int64_t bytes)
      : Record(
#ifdef KOKKOS_ENABLE_DEBUG
            root(),
#endif
            static_cast<Kokkos::Impl::SharedAllocationHeader*>(block.data), bytes, &give_back, label),
        pool_(pool),
        block_(block) {
  }

  std::string get_label() const override { return m_label; }

  /// Tells Kokkos Tools that a block has passed from the pool to an array, or back.
  static void relabel(const void* data, const char* from, std::int64_t from_bytes, const char* to,
                      std::int64_t to_bytes) {
    if (!Kokkos::Tools::profileLibraryLoaded()) return;
    const Kokkos::Tools::SpaceHandle space = Kokkos::Tools::make_space_handle(Space::name());
    Kokkos::Tools::deallocateData(space, from, data, from_bytes);
    Kokkos::Tools::allocateData(space, to, data, to_bytes);
  }

 private:
  [[maybe_unused]] static Record* root() {
    static auto* const only = new Record;
    return only;
  }

  static void give_back(Record* record) {
    const std::unique_ptr<PooledArray> array(static_cast<PooledArray*>(record));
    Block block = array->block_;
    // Any instance may still be using an array that is not workspace. Kokkos waits in the same way when it frees one.
    if (!WorkspaceScope<Exec>::is_open(block.order)) {
      Kokkos::fence("lacuna::free");
      block.order = any_order;
    }
    relabel(block.data, array->m_label.c_str(), static_cast<std::int64_t>(array->m_alloc_size), pool_label,
            block.bytes);
    array->pool_.keep(block);
  }

  Pool& pool_;
  Block block_;
};

/// Throws what Kokkos throws, or std::bad_alloc.
template <class Space, class Exec>
static void* allocate_block(const Exec& exec, const char* label, std::int64_t bytes) {
  if constexpr (std::is_same_v<Space, Kokkos::HostSpace>) {
    // The system would promise more than is free, and later end the process for it.
    if (bytes > small_bytes && bytes > free_host_bytes()) throw std::bad_alloc();
    void* const data = Space().allocate(label, bytes);
    advise_huge_pages(data, bytes);
    return data;
  } else {
    return Space().allocate(exec, label, bytes);
  }
}

template <class Space, class Exec>
Allocation allocate_bytes(const Exec& exec, const char* label, std::int64_t wanted) {
  using Array = PooledArray<Space, Exec>;
  const std::int64_t bytes = std::max<std::int64_t>(wanted, 1);
  Pool& pool = pool_for<Space>(exec);
  // The host may write to memory of another kind, such as its own for a GPU's copies, out of the instance's order.
  const PoolOrder order =
      std::is_same_v<typename Exec::memory_space, Space> ? WorkspaceScope<Exec>::order_of(exec) : any_order;
  std::optional<Block> block = pool.take(bytes, order);
  try {
    if (block) Array::relabel(block->data, pool_label, block->bytes, label, bytes);
    while (!block) {
      try {
        block = Block{allocate_block<Space>(exec, label, bytes), bytes};
        pool.adopt(*block);
      } catch (const std::exception&) {
        if (pool_bytes() == 0) throw;
        release_pool();
      }
    }
    Allocation allocation{{}, block->data};
    allocation.tracker.assign_allocated_record_to_uninitialized(
        new Array(pool, {block->data, block->bytes, order}, label, bytes));
    return allocation;
  } catch (const std::exception&) {
    if (block) pool.keep(*block);
    throw_out_of_memory(label, Space::name(), static_cast<double>(wanted));
  }
}

template <class Exec>
std::int64_t idle_bytes(const Exec& exec) {
  return pool_for<typename Exec::memory_space>(exec).idle_bytes();
}

#define INSTANTIATE(Space)                                            \
  template class WorkspaceScope<ExecutionSpaceOf<Space>>;             \
  LACUNA_INSTANTIATE(allocate_bytes<Space, ExecutionSpaceOf<Space>>); \
  LACUNA_INSTANTIATE(idle_bytes<ExecutionSpaceOf<Space>>);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

#ifdef LACUNA_SEPARATE_DEVICE
LACUNA_INSTANTIATE(allocate_bytes<Kokkos::HostSpace, Kokkos::DefaultExecutionSpace>);
LACUNA_INSTANTIATE(allocate_bytes<Kokkos::SharedHostPinnedSpace, Kokkos::DefaultExecutionSpace>);
#endif

}  // namespace lacuna::detail
