// Measuring memory through Kokkos Tools.
#pragma once

#include <lacuna/pool.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>

namespace lacuna::perf {

/// The most bytes that Kokkos had allocated at once during `work`, beyond those that it held before. What
/// Lacuna's pool holds idle is left out.
template <class Work>
std::int64_t peak_bytes(const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::int64_t held = 0;
  static std::int64_t peak = 0;
  held = peak = 0;
  const tools::EventSet before = tools::get_callbacks();
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        if (std::string_view(label) != pool_label) held += static_cast<std::int64_t>(bytes);
        peak = std::max(peak, held);
      });
  tools::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        if (std::string_view(label) != pool_label) held -= static_cast<std::int64_t>(bytes);
      });
  const std::unique_ptr<const tools::EventSet, void (*)(const tools::EventSet*)> restore(
      &before, [](const tools::EventSet* callbacks) { tools::set_callbacks(*callbacks); });
  work();
  return peak;
}

}  // namespace lacuna::perf
