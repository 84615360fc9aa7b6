// Threads that each own a window, which is an array that a column addresses directly, and take rows in blocks.
#pragma once

#include "device/parallel.hpp"
#include "kernels/spgemm/rules.hpp"

namespace lacuna::detail {

/// The start of the windows' memory holds the number of the next block of rows.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t* next_block(char* memory) { return reinterpret_cast<std::int64_t*>(memory); }

template <class Window, class Rows>
struct DenseWorkers {
  Window prototype;
  Rows rows;
  DenseWindows windows;
  char* memory;

  KOKKOS_FUNCTION void operator()(std::int64_t worker) const {
    Window window = prototype;
    window.open(memory + DenseWindows::header_bytes + worker * windows.bytes_each, windows.columns);
    while (true) {
      const std::int64_t first = Kokkos::atomic_fetch_inc(next_block(memory)) * windows.block_rows;
      if (first >= rows.items) return;
      for (std::int64_t row = first; row < Kokkos::min(first + windows.block_rows, rows.items); ++row) {
        if (rows.holds(row)) window.take(row);
      }
    }
  }
};

/// Enqueues on `exec`.
template <class Exec, class Window, class Rows>
static void run_workers(const char* label, const Exec& exec, const Window& window, const Rows& rows,
                        const DenseWindows& windows, char* memory) {
  for_each_index(
      "lacuna::spgemm::dense_start", exec, 1, KOKKOS_LAMBDA(std::int64_t) { *next_block(memory) = 0; });
  for_each_index(label, exec, windows.workers, DenseWorkers<Window, Rows>{window, rows, windows, memory});
}

}  // namespace lacuna::detail
