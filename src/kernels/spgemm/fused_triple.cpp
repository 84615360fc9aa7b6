#include "kernels/spgemm/fused_triple.hpp"

#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "device/scan.hpp"
#include "kernels/spgemm/rows.hpp"
#include "kernels/spgemm/workers.hpp"

#include <lacuna/detail/arguments.hpp>

#include <cstring>

namespace lacuna::detail {

/// The sums of one sparse row, and a list of their columns in the order in which they were met. Columns that differ by
/// a multiple of the width share a place.
template <class Scalar, class Index>
struct RowSums {
  Scalar* sums = nullptr;
  Index* listed = nullptr;
  std::uint16_t* met = nullptr;
  Index mask = 0;
  Index count = 0;

  /// The width is a power of two. Returns the end of what it uses of the memory.
  KOKKOS_FUNCTION char* open(char* memory, std::int64_t width) {
    sums = reinterpret_cast<Scalar*>(memory);
    listed = reinterpret_cast<Index*>(sums + width);
    met = reinterpret_cast<std::uint16_t*>(listed + width + 1);
    mask = static_cast<Index>(width - 1);
    for (std::int64_t place = 0; place < width; ++place) {
      sums[place] = Scalar(0);
      met[place] = 0;
    }
    return memory + width * (sizeof(Scalar) + row_sums_extra_bytes) + 64;
  }

  /// It has no branch, since whether a column is new cannot be predicted.
  KOKKOS_FORCEINLINE_FUNCTION void add(Scalar weight, const Index* columns, const Scalar* values, std::int64_t length) {
    const RowSums held = *this;
    Index* next = listed + count;
    for (std::int64_t k = 0; k < length; ++k) {
      const Index column = columns[k];
      const Index place = column & held.mask;
      held.sums[place] = multiply_add(weight, values[k], held.sums[place]);
      *next = column;
      next += 1 - held.met[place];
      held.met[place] = 1;
    }
    count = static_cast<Index>(next - listed);
  }

  /// It leaves the column's place clear.
  KOKKOS_FORCEINLINE_FUNCTION Scalar remove(Index column) const {
    const Scalar sum = sums[column & mask];
    sums[column & mask] = Scalar(0);
    met[column & mask] = 0;
    return sum;
  }

  /// Shell's sort, with Knuth's gaps.
  KOKKOS_FUNCTION void sort() const {
    std::int64_t gap = 1;
    while (gap < count / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
      for (std::int64_t next = gap; next < count; ++next) {
        const Index column = listed[next];
        std::int64_t k = next;
        for (; k >= gap && listed[k - gap] > column; k -= gap) listed[k] = listed[k - gap];
        listed[k] = column;
      }
    }
  }
};

template <class Scalar, class Index, class Offset>
struct TripleWindows {
  Pattern<Index, Offset> R;
  Pattern<Index, Offset> A;
  Pattern<Index, Offset> P;
  const Scalar* r;
  const Scalar* a;
  const Scalar* p;
  std::int64_t coarse_width;
  RowSums<Scalar, Index> fine = {};
  RowSums<Scalar, Index> coarse = {};

  template <class Matrix>
  static TripleWindows of(const Matrix& left, const Matrix& middle, const Matrix& right) {
    return {pattern_of(left),       pattern_of(middle),    pattern_of(right),           left.values().data(),
            middle.values().data(), right.values().data(), row_sums_width(right.cols())};
  }

  KOKKOS_FUNCTION void open(char* memory, std::int64_t width) { coarse.open(fine.open(memory, width), coarse_width); }

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch_row(const Pattern<Index, Offset>& B, const Scalar* values,
                                                       Index row) {
    prefetch(B.columns + B.offsets[row]);
    prefetch(values + B.offsets[row]);
    prefetch(values + B.offsets[row + 1]);
  }

  /// Leaves a row of the product in `coarse`. The short rows of P are copied in runs of a fixed length and summed in
  /// batches, since a loop over each would end in a mispredicted branch.
  KOKKOS_FORCEINLINE_FUNCTION void sum_row(std::int64_t row) {
    constexpr std::int64_t ahead = 6;
    fine.count = coarse.count = 0;
    for (Offset k = R.offsets[row], end = R.offsets[row + 1]; k < end; ++k) {
      if (k + ahead < end) prefetch_row(A, a, R.columns[k + ahead]);
      const Offset first = A.offsets[R.columns[k]];
      fine.add(r[k], A.columns + first, a + first, A.length(R.columns[k]));
    }
    constexpr int run = 8;
    constexpr int capacity = 128;
    Index columns[capacity + run];
    Scalar terms[capacity + run];
    int held = 0;
    for (Index k = 0; k < fine.count; ++k) {
      if (k + ahead < fine.count) prefetch_row(P, p, fine.listed[k + ahead]);
      const Index middle = fine.listed[k];
      const Scalar weight = fine.remove(middle);
      for (std::int64_t entry = P.offsets[middle], end = P.offsets[middle + 1]; entry < end; entry += run) {
        const auto copy = [&](int length) {
          std::memcpy(columns + held, P.columns + entry, length * sizeof(Index));
          for (int i = 0; i < length; ++i) terms[held + i] = weight * p[entry + i];
        };
        const auto taken = static_cast<int>(Kokkos::min<std::int64_t>(run, end - entry));
        entry + run <= P.nnz ? copy(run) : copy(taken);
        held += taken;
        if (held < capacity) continue;
        coarse.add(Scalar(1), columns, terms, held);
        held = 0;
      }
    }
    coarse.add(Scalar(1), columns, terms, held);
  }
};

/// The lengths of the rows are not known beforehand, so each claims a stretch of a list when it is complete. One that
/// finds no room is only counted.
template <class Scalar, class Index, class Offset>
struct ListTripleRows : TripleWindows<Scalar, Index, Offset> {
  Offset* lengths;
  std::int64_t* starts;  ///< For each row, and then the end of what has been claimed.
  std::int64_t room;
  Index* columns;
  Scalar* values;

  KOKKOS_FORCEINLINE_FUNCTION void take(std::int64_t row) {
    this->sum_row(row);
    const RowSums<Scalar, Index>& found = this->coarse;
    const std::int64_t start = Kokkos::atomic_fetch_add(starts + this->R.rows, std::int64_t{found.count});
    starts[row] = start;
    lengths[row] = found.count;
    const bool fits = start + found.count <= room;
    if (fits) found.sort();
    for (Index k = 0; k < found.count; ++k) {
      const Scalar sum = found.remove(found.listed[k]);
      if (!fits) continue;
      columns[start + k] = found.listed[k];
      values[start + k] = sum;
    }
  }
};

template <class Scalar, class Index, class Offset>
struct RefillTripleRows : TripleWindows<Scalar, Index, Offset> {
  Pattern<Index, Offset> C;
  Scalar* c;

  KOKKOS_FORCEINLINE_FUNCTION void take(std::int64_t row) {
    this->sum_row(row);
    for (Offset k = C.offsets[row]; k < C.offsets[row + 1]; ++k) c[k] = this->coarse.remove(C.columns[k]);
  }
};

struct AllRows {
  std::int64_t items;

  KOKKOS_FUNCTION static bool holds(std::int64_t) { return true; }
};

struct LeftProduct {
  Count products;
  Greatest widest_row;

  KOKKOS_FUNCTION void merge(const LeftProduct& other) {
    products.merge(other.products);
    widest_row.merge(other.widest_row);
  }
};

template <class Scalar, class Space, class Index, class Offset>
TripleSize FusedTriple<Scalar, Space, Index, Offset>::measure(const Exec& exec, const Matrix& R, const Matrix& A,
                                                              const Matrix& P) {
  const Factors<Index, Offset> factors{pattern_of(R), pattern_of(A)};
  const auto left = tally_indices<LeftProduct>(
      "lacuna::spgemm::measure_triple", exec, R.rows(), KOKKOS_LAMBDA(std::int64_t row, LeftProduct & tally) {
        ColumnRange<Index> range;
        for (Offset k = factors.A.offsets[row]; k < factors.A.offsets[row + 1]; ++k) {
          const Stretch<Offset> stretch = factors.row_for(k);
          tally.products.value += stretch.end - stretch.begin;
          range.merge(factors.range_of(stretch));
        }
        tally.widest_row.merge(Greatest{range.width()});
      });
  return {R.rows(),      P.cols(), A.rows(), A.cols(), A.nnz(), P.nnz(), left.products.value, left.widest_row.value,
          sizeof(Scalar)};
}

template <class Exec, class Scalar, class Index, class Offset>
void put_rows_in_order(const Exec& exec, const ListTripleRows<Scalar, Index, Offset>& list, const Offset* offsets,
                       Index* columns, Scalar* values) {
  for_each_index(
      "lacuna::spgemm::order_triple", exec, list.R.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t shift = list.starts[row] - offsets[row];
        for (Offset k = offsets[row]; k < offsets[row + 1]; ++k) {
          columns[k] = list.columns[k + shift];
          values[k] = list.values[k + shift];
        }
      });
  exec.fence("lacuna::spgemm::triple");
}

template <class Scalar, class Space, class Index, class Offset>
FusedTriple<Scalar, Space, Index, Offset>::FusedTriple(const Exec& exec, const Matrix& R, const Matrix& A,
                                                       const Matrix& P, const TripleSize& size)
    : windows_(triple_windows(size, exec.concurrency())),
      memory_(allocate<char>(exec, "lacuna::spgemm::windows", windows_.bytes())) {
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", size.rows + 1);
  std::int64_t room = expected_triple_entries(size);
  while (true) {
    const auto starts = allocate_zeros<std::int64_t, Space>(exec, "lacuna::spgemm::starts", size.rows + 1);
    const auto listed_columns = allocate<Index>(exec, "lacuna::spgemm::listed_columns", room);
    const auto listed_values = allocate<Scalar>(exec, "lacuna::spgemm::listed_values", room);
    const ListTripleRows<Scalar, Index, Offset> list{TripleWindows<Scalar, Index, Offset>::of(R, A, P),
                                                     offsets.data(),
                                                     starts.data(),
                                                     room,
                                                     listed_columns.data(),
                                                     listed_values.data()};
    run_workers("lacuna::spgemm::triple", exec, list, AllRows{size.rows}, windows_, memory_.data());
    const std::int64_t entries = counts_to_offsets(exec, offsets.data(), size.rows);
    require_offsets_hold("galerkin", entries, sizeof(Offset));
    if (entries > std::exchange(room, entries)) continue;
    const auto columns = allocate<Index>(exec, "lacuna::csr::columns", entries);
    const auto values = allocate<Scalar>(exec, "lacuna::csr::values", entries);
    put_rows_in_order(exec, list, offsets.data(), columns.data(), values.data());
    C_ = {R.rows(), P.cols(), offsets, columns, values};
    return;
  }
}

template <class Scalar, class Space, class Index, class Offset>
void FusedTriple<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Matrix& R, const Matrix& A,
                                                              const Matrix& P) {
  const RefillTripleRows<Scalar, Index, Offset> refill{TripleWindows<Scalar, Index, Offset>::of(R, A, P),
                                                       pattern_of(C_), C_.values().data()};
  run_workers("lacuna::spgemm::triple_values", exec, refill, AllRows{R.rows()}, windows_, memory_.data());
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class FusedTriple<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
