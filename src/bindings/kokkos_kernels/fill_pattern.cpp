#include "bindings/kokkos_kernels/fill_pattern.hpp"

#include "base/message.hpp"
#include "device/backend/free_memory.hpp"

#include <lacuna/detail/memory.hpp>
#include <lacuna/error.hpp>

#include <KokkosSparse_spiluk_symbolic_impl.hpp>

#include <string_view>

namespace lacuna::detail {
namespace {

using Kokkos::HostSpace;
using SpilukHandle = KokkosSparse::Experimental::SPILUKHandle<std::size_t, std::int32_t, double,
                                                              Kokkos::DefaultHostExecutionSpace, HostSpace, HostSpace>;

// The symbolic phase ends by filling a table for the numeric one, with an integer for every row times every row of the
// widest level: gigabytes for a million rows. Only the function behind `spiluk_symbolic` takes a handle that declines.
struct PatternOnlyHandle : SpilukHandle {
  using SpilukHandle::SpilukHandle;

  void alloc_iw(std::size_t /*rows*/, std::size_t /*cols*/) {}
};

HostPattern pattern_with_room(std::int64_t rows, std::int64_t entries) {
  return {allocate_on_host<std::size_t>("lacuna::iluk::offsets", rows + 1),
          allocate_on_host<std::int32_t>("lacuna::iluk::columns", entries)};
}

}  // namespace

FactorPatterns fill_pattern(const HostPattern& A, int fill_level) {
  const auto rows = static_cast<std::int64_t>(A.offsets.size()) - 1;
  const std::int64_t triangle = rows * (rows + 1) / 2;
  // It has no way to count the entries beforehand, and throws when it runs out of room.
  for (auto wanted = (static_cast<std::int64_t>(A.columns.size()) + rows) *
                     std::min(fill_level + std::int64_t{1}, std::int64_t{3});
       ; wanted *= 2) {
    const std::int64_t room = std::min(wanted, triangle);
    // Both factors, and a level for each entry of the upper one.
    const double bytes = 3.0 * sizeof(std::int32_t) * static_cast<double>(room);
    if (bytes > static_cast<double>(free_bytes(Kokkos::DefaultHostExecutionSpace(), bytes)))
      throw_out_of_memory("lacuna::iluk::columns", HostSpace::name(), bytes);
    FactorPatterns factors{pattern_with_room(rows, room), pattern_with_room(rows, room)};
    try {
      PatternOnlyHandle handle(KokkosSparse::Experimental::SPILUKAlgorithm::SEQLVLSCHD_TP1, rows, room, room);
      handle.reset_handle(rows, room, room);
      KokkosSparse::Impl::Experimental::iluk_symbolic(handle, fill_level, A.offsets, A.columns, factors.lower.offsets,
                                                      factors.lower.columns, factors.upper.offsets,
                                                      factors.upper.columns);
      return factors;
    } catch (const std::exception& error) {
      const bool lacks_room = std::string_view(error.what()).find("extent must be larger") != std::string_view::npos;
      if (!lacks_room || room == triangle) throw MemoryError(message("Iluk: Kokkos Kernels: ", one_line(error.what())));
    }
  }
}

}  // namespace lacuna::detail
