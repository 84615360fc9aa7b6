// Watches Kokkos through its Tools interface, and holds the contract that every warm `apply` must keep.
#pragma once

#include <lacuna/pool.hpp>

#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace lacuna::test {

#ifdef __SANITIZE_ADDRESS__
/// Reuse would hide reads of freed arrays.
inline constexpr std::optional<std::int64_t> usual_pool_limit = 0;
#else
inline constexpr std::optional<std::int64_t> usual_pool_limit;
#endif

/// The memory that the pool holds idle is left out.
struct Events {
  std::vector<std::string> kernels;
  std::vector<std::uint32_t> kernel_instances;
  std::vector<std::string> allocations;
  std::vector<std::string> fences;
  std::vector<std::string> copies;
  std::int64_t largest_allocation = 0;
  std::int64_t held_bytes = 0;  ///< Allocated and not yet freed.
  std::int64_t peak_bytes = 0;
};

/// Under SYCL, Kokkos passes a kernel's Views through a ring of buffers, which it allocates and waits for by itself.
inline bool stages_a_kernel(std::string_view label) { return label.find("::USMObject") != std::string_view::npos; }

template <class Call>
Events record(const Call& call) {
  namespace tools = Kokkos::Tools::Experimental;
  using Kokkos::Tools::SpaceHandle;
  static Events events;
  events = {};
  const auto on_kernel = [](const char* label, std::uint32_t instance, std::uint64_t*) {
    events.kernels.emplace_back(label);
    events.kernel_instances.push_back(instance);
  };
  tools::set_begin_parallel_for_callback(on_kernel);
  tools::set_begin_parallel_reduce_callback(on_kernel);
  tools::set_begin_parallel_scan_callback(on_kernel);
  tools::set_begin_fence_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    // Kokkos fences around each kernel for the sake of any tool, and only while there is one.
    if (!std::string_view(label).starts_with("Kokkos::Tools::") && !stages_a_kernel(label))
      events.fences.emplace_back(label);
  });
  tools::set_allocate_data_callback([](SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
    if (std::string_view(label) == pool_label || stages_a_kernel(label)) return;
    // On CUDA, Kokkos reports a request for no bytes of team scratch at every team launch.
    if (bytes > 0) events.allocations.emplace_back(label);
    events.held_bytes += static_cast<std::int64_t>(bytes);
    events.peak_bytes = std::max(events.peak_bytes, events.held_bytes);
    events.largest_allocation = std::max(events.largest_allocation, static_cast<std::int64_t>(bytes));
  });
  tools::set_deallocate_data_callback([](SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
    // Kokkos frees the buffers of that ring without their label.
    if (std::string_view(label) != pool_label && std::string_view(label) != "[unlabeled]")
      events.held_bytes -= static_cast<std::int64_t>(bytes);
  });
  tools::set_begin_deep_copy_callback([](SpaceHandle, const char* label, const void*, SpaceHandle, const char*,
                                         const void*, std::uint64_t) { events.copies.emplace_back(label); });
  call();
  tools::set_callbacks({});
  return events;
}

/// An instance other than the default one.
template <class Exec>
Exec own_instance() {
#ifdef KOKKOS_ENABLE_OPENMP
  // Without nested parallelism, partitioning OpenMP gives the default instance back.
  if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) return Exec(Exec().concurrency());
#endif
  return Kokkos::Experimental::partition_space(Exec(), std::vector<int>{1})[0];
}

/// OpenMP instances all report the same identifier to tools. They run one kernel at a time each, though, so a call that
/// finishes while the default instance is held inside a kernel has not used that instance.
template <class Exec, class Call>
bool finishes_while_default_instance_is_busy(const Call& call, std::chrono::milliseconds patience) {
  std::promise<void> entered;
  std::promise<void> finished;
  bool in_time = false;
  auto occupier = std::async(std::launch::async, [&] {
    Kokkos::parallel_for("occupy", Kokkos::RangePolicy<Exec>(0, 1), [&](int) {
      entered.set_value();
      in_time = finished.get_future().wait_for(patience) == std::future_status::ready;
    });
  });
  entered.get_future().wait();
  call();
  finished.set_value();
  occupier.get();
  return in_time;
}

/// What breaks the contract in a call of `apply(exec)`, after one call to warm it: it must launch labelled kernels on
/// `exec` alone, and neither allocate, copy nor fence.
template <class Exec, class Apply>
std::vector<std::string> contract_breaches(const Exec& exec, const Apply& apply,
                                           std::chrono::milliseconds patience = std::chrono::seconds(30)) {
  apply(exec);
  exec.fence();
  const Events events = record([&] { apply(exec); });
  std::vector<std::string> breaches;
  if (events.kernels.empty()) breaches.emplace_back("no kernel");
  if (!events.allocations.empty()) breaches.emplace_back("allocates");
  if (!events.fences.empty()) breaches.emplace_back("fences");
  if (!events.copies.empty()) breaches.emplace_back("copies");

  bool on_instance = true;
  for (std::size_t i = 0; i < events.kernels.size(); ++i) {
    if (!events.kernels[i].starts_with("lacuna::")) breaches.push_back("unlabelled " + events.kernels[i]);
    on_instance = on_instance && events.kernel_instances[i] == Kokkos::Tools::Experimental::device_id(exec);
  }
  if constexpr (std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>) {
    on_instance = on_instance && finishes_while_default_instance_is_busy<Exec>([&] { apply(exec); }, patience);
  }
  if (!on_instance) breaches.emplace_back("another instance");
  exec.fence();
  return breaches;
}

}  // namespace lacuna::test
