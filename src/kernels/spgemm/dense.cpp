// A thread to a row, with a window of columns that it addresses directly and that stays in its cache. A row that is
// wider than the window is taken in sections.
#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "device/teams.hpp"
#include "kernels/spgemm/kernels.hpp"
#include "kernels/spgemm/workers.hpp"

#include <cstring>

namespace lacuna::detail {

/// A stamp for each column tells whether the row has met it. The new ones are put in order through a bit for each
/// column, a list of the words in use, and a bit for each word.
template <class Index, class Offset>
struct BitWindow {
  Factors<Index, Offset> factors;
  GrowingPattern<Index, Offset> C;
  std::int64_t width = 0;
  std::uint64_t* words = nullptr;
  std::uint64_t* summary = nullptr;
  std::uint32_t* used = nullptr;
  std::uint16_t* stamps = nullptr;
  std::uint16_t stamp = 0;

  KOKKOS_FUNCTION void open(char* memory, std::int64_t columns) {
    width = columns;
    words = reinterpret_cast<std::uint64_t*>(memory);
    summary = words + width / 64;
    std::uint64_t* const end = summary + divide_up(width / 64, 64);
    for (std::uint64_t* word = words; word != end; ++word) *word = 0;
    used = reinterpret_cast<std::uint32_t*>(end);
    stamps = reinterpret_cast<std::uint16_t*>(used + width / 64 + 1);
    stamp = UINT16_MAX;
  }

  KOKKOS_FORCEINLINE_FUNCTION void next_stamp() {
    if (++stamp != 0) return;
    for (std::int64_t i = 0; i < width; ++i) stamps[i] = 0;
    stamp = 1;
  }

  /// Hands over the columns of a row's products in batches. They are copied in runs of a fixed length, since a loop
  /// over each short row of B would end in a mispredicted branch. That halves the counting pass of A * P on poisson27.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_batch(std::int64_t row, const ColumnRange<Index>& section, bool whole,
                                                  const Visit& visit) const {
    constexpr int run = 8;
    constexpr int capacity = 256;
    Index batch[capacity + run];
    const Index* const columns = factors.B.columns;
    const std::int64_t last_run = std::int64_t{factors.B.nnz} - run;
    int held = 0;
    for (Offset k = factors.A.offsets[row], end = factors.A.offsets[row + 1]; k < end; ++k) {
      const Stretch<Offset> stretch = whole ? factors.row_for(k) : factors.clip(factors.row_for(k), section);
      for (std::int64_t entry = stretch.begin; entry < stretch.end; entry += run) {
        const auto taken = static_cast<int>(Kokkos::min<std::int64_t>(run, stretch.end - entry));
        if (entry <= last_run) {
          std::memcpy(batch + held, columns + entry, run * sizeof(Index));
        } else {
          for (int i = 0; i < taken; ++i) batch[held + i] = columns[entry + i];
        }
        held += taken;
        if (held < capacity) continue;
        visit(batch, held);
        held = 0;
      }
    }
    visit(batch, held);
  }

  /// Moves the places of the columns that the row has not met before to the front, and returns their number.
  KOKKOS_FORCEINLINE_FUNCTION int keep_new(Index* batch, int count, Index first) const {
    std::uint16_t* const seen = stamps;
    const std::uint16_t now = stamp;
    int kept = 0;
    for (int i = 0; i < count; ++i) {
      const Index place = batch[i] - first;
      batch[kept] = place;
      kept += seen[place] != now ? 1 : 0;
      seen[place] = now;
    }
    return kept;
  }

  /// Adds to the `listed` words in use, and returns their number.
  KOKKOS_FORCEINLINE_FUNCTION int mark(const Index* places, int count, int listed) const {
    std::uint64_t* const bits = words;
    std::uint32_t* next = used + listed;
    for (int i = 0; i < count; ++i) {
      const auto place = static_cast<std::uint32_t>(places[i]);
      const std::uint64_t word = bits[place / 64];
      bits[place / 64] = word | std::uint64_t{1} << place % 64;
      *next = place / 64;
      next += word == 0 ? 1 : 0;
    }
    return static_cast<int>(next - used);
  }

  /// It leaves the bits clear.
  KOKKOS_FORCEINLINE_FUNCTION int write(int listed, const ColumnRange<Index> section, Index* columns) const {
    using Kokkos::Experimental::countr_zero_builtin;
    ColumnRange<Index> tops;
    for (int i = 0; i < listed; ++i) {
      const auto top = static_cast<Index>(used[i] / 64);
      summary[top] |= std::uint64_t{1} << used[i] % 64;
      tops.merge({top, top});
    }
    Index* next = columns;
    for (int top = tops.first; top <= tops.last; ++top) {
      for (std::uint64_t marks = summary[top]; marks != 0; marks &= marks - 1) {
        const int word = 64 * top + countr_zero_builtin(marks);
        for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
          *next++ = section.first + 64 * word + countr_zero_builtin(bits);
        }
        words[word] = 0;
      }
      summary[top] = 0;
    }
    return static_cast<int>(next - columns);
  }

  KOKKOS_FORCEINLINE_FUNCTION void take(std::int64_t row) {
    Offset length = 0;
    for (Index done = -1;;) {
      ColumnRange<Index> left;
      if (factors.B.cols <= width) {
        left = {0, factors.B.cols - 1};
      } else {
        for (Offset k = factors.A.offsets[row]; k < factors.A.offsets[row + 1]; ++k) {
          left.merge(factors.range_after(k, done));
        }
      }
      if (left.width() == 0) break;
      const ColumnRange<Index> section = left.head(width);
      next_stamp();
      int listed = 0;
      for_each_batch(row, section, done < 0 && section.last == left.last, [&](Index* batch, int count) {
        const int kept = keep_new(batch, count, section.first);
        if (C.columns == nullptr) {
          length += kept;
        } else {
          listed = mark(batch, kept, listed);
        }
      });
      if (C.columns != nullptr) length += write(listed, section, C.columns + C.offsets[row] + length);
      if (section.last == left.last) break;
      done = section.last;
    }
    if (C.columns == nullptr) C.offsets[row] = length;
  }
};

/// A sum for each column. Those of C's columns are cleared before use; under a mask, the others gather what is not
/// kept.
template <class Scalar, class Index, class Offset>
struct SumWindow {
  ProductValues<Scalar, Index, Offset> product;
  bool masked;
  std::int64_t width = 0;
  Scalar* sums = nullptr;

  KOKKOS_FUNCTION void open(char* memory, std::int64_t columns) {
    width = columns;
    sums = reinterpret_cast<Scalar*>(memory);
    for (std::int64_t i = 0; masked && i < width; ++i) sums[i] = Scalar(0);
  }

  /// The entries of a row of C that need a window. Each window reads all of A's row, so where a mask is wider than one,
  /// the entries that no product can reach are left out, and set to zero.
  KOKKOS_FORCEINLINE_FUNCTION Stretch<Offset> within_reach(std::int64_t row) const {
    const Pattern<Index, Offset>& C = product.C;
    const Stretch<Offset> all = {C.offsets[row], C.offsets[row + 1]};
    if (!masked || all.begin == all.end || C.columns[all.end - 1] - C.columns[all.begin] < width) return all;
    ColumnRange<Index> reach;
    for (Offset k = product.factors.A.offsets[row]; k < product.factors.A.offsets[row + 1]; ++k) {
      reach.merge(product.factors.range_after(k, -1));
    }
    for (Offset entry = all.begin; entry < all.end; ++entry) product.c[entry] = Scalar(0);
    return {C.first_from(static_cast<Index>(row), reach.first), C.first_from(static_cast<Index>(row), reach.last + 1)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void take(std::int64_t row) const {
    const auto& [factors, C, a, b, c] = product;
    const Index* const b_columns = factors.B.columns;
    const Index* const c_columns = C.columns;
    Scalar* const window = sums;
    const Stretch<Offset> entries = within_reach(row);
    const Offset row_end = entries.end;
    for (Offset begin = entries.begin, end = 0; begin < row_end; begin = end) {
      const std::int64_t first = c_columns[begin];
      const auto inside = [=, limit = first + width](Offset entry) { return c_columns[entry] < limit; };
      end = inside(row_end - 1) ? row_end : partition_point(begin, row_end, inside);
      const ColumnRange<Index> section = {c_columns[begin], c_columns[end - 1]};
      const bool whole = !masked && end - begin == C.length(row);
      for (Offset entry = begin; entry < end; ++entry) window[c_columns[entry] - first] = Scalar(0);
      for (Offset k = factors.A.offsets[row], k_end = factors.A.offsets[row + 1]; k < k_end; ++k) {
        const Stretch<Offset> stretch = whole ? factors.row_for(k) : factors.clip(factors.row_for(k), section);
        const Scalar weight = a[k];
        for (Offset entry = stretch.begin; entry < stretch.end; ++entry) {
          Scalar& sum = window[b_columns[entry] - first];
          sum = multiply_add(weight, b[entry], sum);
        }
      }
      for (Offset entry = begin; entry < end; ++entry) c[entry] = window[c_columns[entry] - first];
    }
  }
};

template <class Exec, class Index, class Offset>
void dense_pattern(const Exec& exec, const Factors<Index, Offset>& factors, const BinRows<Index>& rows,
                   const GrowingPattern<Index, Offset>& C, const DenseWindows& windows, char* memory) {
  run_workers("lacuna::spgemm::dense_pattern", exec, BitWindow<Index, Offset>{factors, C}, rows, windows, memory);
}

template <class Exec, class Scalar, class Index, class Offset>
void dense_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                  const DenseWindows& windows, char* memory, bool masked) {
  run_workers("lacuna::spgemm::dense_values", exec, SumWindow<Scalar, Index, Offset>{product, masked}, rows, windows,
              memory);
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  LACUNA_INSTANTIATE(dense_pattern<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(dense_values<ExecutionSpaceOf<Space>, Scalar, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
