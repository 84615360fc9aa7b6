#include "matrix/convert/outlines.hpp"

#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/assemble/sort_rows.hpp"
#include "matrix/row_summary.hpp"

#include <lacuna/error.hpp>

#include <algorithm>

namespace lacuna::detail {
namespace {

/// An odd multiple of 32. A GPU's loads are then aligned, and the slots of a row fall in different sets of a CPU's
/// cache.
std::int64_t pitch_for(std::int64_t rows) { return rows < 1024 ? rows : (divide_up(rows, 32) | 1) * 32; }

double product(std::int64_t count, std::size_t size) { return static_cast<double>(count) * static_cast<double>(size); }

}  // namespace

void check_options(const char* call, const ConversionOptions& options) {
  const auto refuse = [&](const auto&... parts) { throw ArgumentError(message(call, ": ", parts...)); };
  checked_group_size(call, "slice_height", options.slice_height);
  checked_group_size(call, "block_size", options.block_size.value_or(1));
  if (options.sort_window < 1) refuse("sort_window is ", options.sort_window, " but must be at least 1");
  if (const int width = options.ell_width.value_or(0); width < 0)
    refuse("ell_width is ", width, " but must not be negative");
  if (const double limit = options.padding_limit.value_or(1); !(limit > 0))
    refuse("padding_limit is ", limit, " but must be positive");
}

/// Within each window, the rows from the longest to the shortest, and in their own order where equal.
template <class Space, class Index, class Offset>
Vector<Index, Space> sort_windows(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                                  int window) {
  const std::int64_t windows = divide_up(pattern.rows, window);
  const auto starts = allocate<Offset>(exec, "lacuna::sell::windows", windows + 1);
  const auto order = allocate<Index>(exec, "lacuna::sell::row_order", pattern.rows);
  const auto rows = allocate<Offset>(exec, "lacuna::sell::rows", pattern.rows);
  for_each_index(
      "lacuna::sell::list_rows", exec, pattern.rows + 1, KOKKOS_LAMBDA(std::int64_t i) {
        if (i <= windows) starts(i) = static_cast<Offset>(Kokkos::min<std::int64_t>(i * window, pattern.rows));
        if (i == pattern.rows) return;
        order(i) = -static_cast<Index>(pattern.length(i));
        rows(i) = static_cast<Offset>(i);
      });
  sort_rows(exec, static_cast<Index>(windows), Offset{pattern.rows}, starts.data(), order.data(), rows.data());
  for_each_index(
      "lacuna::sell::order_rows", exec, pattern.rows,
      KOKKOS_LAMBDA(std::int64_t place) { order(place) = static_cast<Index>(rows(place)); });
  exec.fence("lacuna::sell");
  return order;
}

/// The greatest width that a third of the rows fill, at which ELL's padding costs what COO's slower sum does (Bell and
/// Garland, 2009).
template <class Exec, class Index, class Offset>
std::int64_t commonly_filled_width(const Exec& exec, const Pattern<Index, Offset>& pattern) {
  std::int64_t low = 0;
  std::int64_t high = 3 * std::int64_t{pattern.nnz} / std::max(pattern.rows, 1);
  while (low < high) {
    const std::int64_t width = high - (high - low) / 2;
    const auto filling = tally_indices<Count>(
        "lacuna::hyb::count_rows", exec, pattern.rows,
        KOKKOS_LAMBDA(std::int64_t row, Count & count) { count.value += pattern.length(row) >= width ? 1 : 0; });
    if (3 * filling.value >= pattern.rows) {
      low = width;
    } else {
      high = width - 1;
    }
  }
  return low;
}

template <class Space, class Index, class Offset>
auto Outlines<Space, Index, Offset>::ell_of_width(std::int64_t width) const -> Ell {
  const std::int64_t pitch = pitch_for(pattern.rows);
  return {product(width * pitch, scalar_bytes + sizeof(Index)), static_cast<Index>(width), pitch};
}

template <class Space, class Index, class Offset>
auto Outlines<Space, Index, Offset>::ell() const -> Ell {
  return ell_of_width(longest_row(exec, pattern));
}

template <class Space, class Index, class Offset>
auto Outlines<Space, Index, Offset>::dia() const -> Dia {
  const auto offsets = find_diagonals(exec, pattern, summarize_rows(exec, pattern));
  const std::int64_t pitch = pitch_for(pattern.rows);
  return {
      product(offsets.size(), pitch * scalar_bytes + sizeof(Index)) + entry_bits_bytes(product(offsets.size(), pitch)),
      offsets, pitch};
}

template <class Exec, class Index, class Offset>
void measure_slices(const Exec& exec, const Pattern<Index, Offset>& pattern, int height, const Index* order,
                    std::int64_t* widths) {
  for_each_index(
      "lacuna::sell::measure_slices", exec, divide_up(pattern.rows, height), KOKKOS_LAMBDA(std::int64_t slice) {
        const auto end = Kokkos::min<std::int64_t>((slice + 1) * height, pattern.rows);
        Offset width = 0;
        for (std::int64_t place = slice * height; place < end; ++place) {
          width = Kokkos::max(width, pattern.length(order == nullptr ? place : order[place]));
        }
        widths[slice] = width;
      });
}

template <class Space, class Index, class Offset>
auto Outlines<Space, Index, Offset>::sell() const -> Sell {
  const int height = options.slice_height;
  const auto order =
      options.sort_window > 1 ? sort_windows<Space>(exec, pattern, options.sort_window) : Vector<Index, Space>();
  const std::int64_t slices = divide_up(pattern.rows, height);
  const auto offsets = allocate<std::int64_t>(exec, "lacuna::sell::slice_offsets", slices + 1);
  measure_slices(exec, pattern, height, order.data(), offsets.data());
  const std::int64_t stored = counts_to_offsets(exec, offsets.data(), slices) * height;
  return {product(stored, scalar_bytes + sizeof(Index)) + bytes_of(offsets, order), offsets, order, stored};
}

template <class Exec, class Index, class Offset>
void count_beyond(const Exec& exec, const Pattern<Index, Offset>& pattern, Index width, Offset* counts) {
  for_each_index(
      "lacuna::hyb::count_remainder", exec, pattern.rows,
      KOKKOS_LAMBDA(std::int64_t row) { counts[row] = Kokkos::max<Offset>(pattern.length(row) - width, 0); });
}

template <class Space, class Index, class Offset>
auto Outlines<Space, Index, Offset>::hyb() const -> Hyb {
  const Ell part = ell_of_width(options.ell_width ? *options.ell_width : commonly_filled_width(exec, pattern));
  const auto offsets = allocate<Offset>(exec, "lacuna::hyb::remainder_offsets", pattern.rows + 1);
  count_beyond(exec, pattern, part.width, offsets.data());
  const std::int64_t remainder = counts_to_offsets(exec, offsets.data(), pattern.rows);
  return {part.bytes + product(remainder, scalar_bytes + 2 * sizeof(Index)), part, offsets, remainder};
}

template <class Space, class Index, class Offset>
auto Outlines<Space, Index, Offset>::bsr() const -> Grouped {
  const int size = options.block_size ? *options.block_size : estimate_blocks<Space>(exec, pattern, scalar_bytes).size;
  const Groups groups{exec, pattern, Grouping::blocks(size)};
  const auto counts = groups.count();
  return {product(counts.total, size * size * scalar_bytes + sizeof(Index)) +
              product(counts.offsets.size(), sizeof(Offset)) + entry_bits_bytes(product(counts.total, size * size)),
          groups, counts};
}

template <class Space, class Index, class Offset>
auto Outlines<Space, Index, Offset>::sliced_dia(int period) const -> Grouped {
  const Groups groups{exec, pattern, Grouping::diagonals(period)};
  const auto counts = groups.count();
  return {product(counts.total, dia_slice_height * scalar_bytes + sizeof(Index)) + bytes_of(counts.offsets), groups,
          counts};
}

template <class Space, class Index, class Offset>
double Outlines<Space, Index, Offset>::bytes(Format format) const {
  switch (format) {
    case Format::csr:
      return product(pattern.nnz, scalar_bytes + sizeof(Index)) + product(pattern.rows + 1, sizeof(Offset));
    case Format::coo: return product(pattern.nnz, scalar_bytes + 2 * sizeof(Index));
    case Format::ell: return ell().bytes;
    case Format::dia: return dia().bytes;
    case Format::sell: return sell().bytes;
    case Format::hyb: return hyb().bytes;
    case Format::bsr: return bsr().bytes;
    default: throw ArgumentError(message(call, ": ", to_string(format), " is not a format that a matrix converts to"));
  }
}

#define INSTANTIATE(Space, Index, Offset) template struct Outlines<Space, Index, Offset>;
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
