// Measuring memory through Kokkos Tools.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>

namespace lacuna::perf {

/// The most bytes that Kokkos had allocated at once during `work`, beyond those that it held before.
template <class Work>
std::int64_t peak_bytes(const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::int64_t held = 0;
  static std::int64_t peak = 0;
  held = peak = 0;
  const tools::EventSet before = tools::get_callbacks();
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
    held += static_cast<std::int64_t>(bytes);
    peak = std::max(peak, held);
  });
  tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
    held -= static_cast<std::int64_t>(bytes);
  });
  const std::unique_ptr<const tools::EventSet, void (*)(const tools::EventSet*)> restore(
      &before, [](const tools::EventSet* callbacks) { tools::set_callbacks(*callbacks); });
  work();
  return peak;
}

}  // namespace lacuna::perf
