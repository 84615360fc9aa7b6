// Asks the operating system for large pages.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace lacuna::detail {

/// Large pages make the first touch of a big array, and scattered access to it, several times cheaper.
inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  if (bytes < 4 * page) return;
  const std::size_t skip = (page - reinterpret_cast<std::uintptr_t>(data) % page) % page;
  madvise(static_cast<char*>(data) + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace lacuna::detail
