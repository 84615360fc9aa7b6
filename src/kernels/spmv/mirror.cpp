#include "kernels/spmv/mirror.hpp"

#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "kernels/spmv/rules.hpp"
#include "matrix/formats/slots.hpp"

namespace lacuna::detail {

/// A tally of the kinds of symmetry that some pair of elements rules out.
struct Mismatches {
  int symmetric = 0;
  int hermitian = 0;

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void compare(const Value& lower, const Value& upper) {
    symmetric |= lower != upper ? 1 : 0;
    hermitian |= lower != conjugate(upper) ? 1 : 0;
  }
  KOKKOS_FUNCTION void merge(const Mismatches& other) {
    symmetric |= other.symmetric;
    hermitian |= other.hermitian;
  }
  Mirror left() const {
    return symmetric == 0 ? Mirror::symmetric : (hermitian == 0 ? Mirror::hermitian : Mirror::none);
  }
};

/// The items are runs of `run` rows that start `spacing` apart.
template <class Value, class Index>
struct CompareDiagonals {
  static constexpr int batch = 4;

  DiaSlots<Index> slots;
  const Value* values;
  int run;
  std::int64_t spacing;

  KOKKOS_FUNCTION void operator()(std::int64_t item, Mismatches& found) const {
    const Index last = slots.diagonals - 1;
    const std::int64_t begin = item * spacing;
    const auto end = Kokkos::min<std::int64_t>(begin + run, slots.rows);
    for (Index first = 0; 2 * first <= last; first += batch) {
      for (std::int64_t row = begin; row < end; ++row) {
        Value lower[batch];
        Value upper[batch];
        LACUNA_UNROLL
        for (int step = 0; step < batch; ++step) {
          const Index slot = Kokkos::min(first + step, last / 2);
          const Index offset = slots.offsets[slot];
          const bool paired = offset == -slots.offsets[last - slot];
          if (!paired) found = {1, 1};
          const bool exists = paired && offset < 0 && row + offset >= 0;
          lower[step] = load_once_if(exists, values, slot * slots.places + row);
          upper[step] = load_once_if(exists, values, (last - slot) * slots.places + row + offset);
        }
        LACUNA_UNROLL
        for (int step = 0; step < batch; ++step) found.compare(lower[step], upper[step]);
      }
    }
  }
};

template <class Value, class Space, class Index>
Mirror find_mirror(const ExecutionSpaceOf<Space>& exec, const Dia<Value, Space, Index>& A) {
  if (A.rows() != A.cols() || A.diagonals() < 2) return Mirror::none;
  const auto compare = [&](int run, std::int64_t spacing) {
    return tally_indices<Mismatches>("lacuna::spmv::find_mirror", exec, divide_up(A.rows(), spacing),
                                     CompareDiagonals<Value, Index>{slots_of(A), A.values().data(), run, spacing})
        .left();
  };
  // A few rows tell most unsymmetric matrices.
  if (A.rows() > 16 * mirror_samples && compare(1, A.rows() / mirror_samples) == Mirror::none) return Mirror::none;
  constexpr int run = is_gpu<ExecutionSpaceOf<Space>> ? 1 : 512;
  return compare(run, run);
}

template <class Value, class Space, class Index, class Offset>
bool seems_mirrored(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A) {
  if (A.rows() != A.cols() || A.nnz() == 0) return false;
  const Pattern<Index, Offset> pattern = pattern_of(A);
  const Value* const values = A.values().data();
  const auto compare = KOKKOS_LAMBDA(std::int64_t sample, Mismatches & found) {
    const auto row = static_cast<Index>(scramble(sample) % pattern.rows);
    if (pattern.length(row) == 0) return;
    const auto entry = static_cast<Offset>(pattern.offsets[row] + sample % pattern.length(row));
    const Index column = pattern.columns[entry];
    const Offset image = pattern.find(column, row);
    if (column != row) found.compare(values[entry], image < 0 ? Value(0) : values[image]);
  };
  return tally_indices<Mismatches>("lacuna::spmv::sample_mirror", exec, mirror_samples, compare).left() != Mirror::none;
}

#define INSTANTIATE(Value, Space, Index, Offset) LACUNA_INSTANTIATE(seems_mirrored<Value, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

#define INSTANTIATE_VECTOR(Value, Space, Index) LACUNA_INSTANTIATE(find_mirror<Value, Space, Index>);
LACUNA_FOR_EACH_COO(INSTANTIATE_VECTOR)

}  // namespace lacuna::detail
