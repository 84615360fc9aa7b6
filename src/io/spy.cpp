#include "device/instantiate.hpp"
#include "io/text/spy_image.hpp"
#include "matrix/formats/check_pattern.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/spy.hpp>

#include <algorithm>

namespace lacuna {
namespace detail {

template <class Exec, class Index, class Offset>
void draw_pattern(const Exec& exec, const Pattern<Index, Offset>& pattern, const std::string& path) {
  constexpr std::int64_t most_cells = 400;
  // A row or a column would be too thin to see at the other's scale if they differ a lot, so each has its own.
  const std::int64_t cell_rows = std::max<std::int64_t>(1, divide_up(pattern.rows, most_cells));
  const std::int64_t cell_cols = std::max<std::int64_t>(1, divide_up(pattern.cols, most_cells));
  const std::int64_t height = divide_up(pattern.rows, cell_rows);
  const std::int64_t width = divide_up(pattern.cols, cell_cols);
  const auto counts =
      allocate_zeros<std::int64_t, typename Exec::memory_space>(exec, "lacuna::spy::counts", height * width);
  for_each_entry(
      "lacuna::spy::count", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        Kokkos::atomic_inc(&counts(row / cell_rows * width + pattern.columns[k] / cell_cols));
      });
  const auto host = copy_to<Kokkos::HostSpace>(exec, counts);
  write_spy_image({pattern.rows, pattern.cols, pattern.nnz, height, width, {host.data(), host.size()}}, path);
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
void write_spy(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
               const std::string& path) {
  detail::check_pattern("write_spy", exec, A);
  detail::draw_pattern(exec, detail::pattern_of(A), path);
}

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  template void write_spy(const ExecutionSpaceOf<Space>&, const Csr<Scalar, Space, Index, Offset>&, const std::string&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
