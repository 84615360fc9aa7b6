#include "spmv/mirror.hpp"

#include "core/hash.hpp"
#include "core/instantiate.hpp"
#include "structure/fill_slots.hpp"
#include "tuning/spmv_rules.hpp"

#include <chrono>

namespace lacuna::detail {

/// Spreads the places of pairs over 64 bits. It is drawn anew for each comparison, so that no matrix is the one that
/// fools it.
inline std::uint64_t draw_spread() {
  return scramble(std::chrono::steady_clock::now().time_since_epoch().count()) | 1U;
}

/// A tally of the hashes of the upper elements less those of the lower, each taken with the place of its pair. The two
/// cancel if the triangles agree, and otherwise with a chance of about 2^-64, so no element has to meet its image.
struct Asymmetry {
  std::uint64_t symmetric = 0;
  std::uint64_t hermitian = 0;
  int unpaired_diagonals = 0;

  /// Zeros count for nothing, whatever their sign.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t hash(std::uint64_t place, const Value& value) {
    const auto bits = [](double part) { return Kokkos::Experimental::bit_cast_builtin<std::uint64_t>(part + 0.0); };
    std::uint64_t sum = scramble(place + bits(Kokkos::real(value)));
    if constexpr (is_complex<Value>) sum = scramble(sum + bits(value.imag()));
    return value == Value(0) ? 0 : sum;
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void note(std::uint64_t place, const Value& value, bool lower) {
    const std::uint64_t own = hash(place, value);
    symmetric += lower ? -own : own;
    hermitian += lower ? -hash(place, conjugate(value)) : own;
  }
  KOKKOS_FUNCTION void merge(const Asymmetry& other) {
    symmetric += other.symmetric;
    hermitian += other.hermitian;
    unpaired_diagonals |= other.unpaired_diagonals;
  }
  Mirror mirror() const {
    if (unpaired_diagonals != 0) return Mirror::none;
    return symmetric == 0 ? Mirror::symmetric : (hermitian == 0 ? Mirror::hermitian : Mirror::none);
  }
};

template <class Value, class Index, class Offset, bool Gpu>
struct FillUpperSlots {
  SlotElements<DiaSlots<Index>, Value, Index, Offset, Gpu> elements;
  Value* to;
  std::uint64_t spread = draw_spread();

  KOKKOS_FUNCTION void operator()(std::int64_t item, Asymmetry& total) const {
    const Index* const offsets = elements.slots.offsets;
    const Index last = elements.slots.diagonals - 1;
    Asymmetry found;
    // A square matrix has under twice as many diagonals as rows, so there is an item for each pair.
    if (2 * item <= last && offsets[item] != -offsets[last - item]) found.unpaired_diagonals = 1;
    elements.visit(item, [&](const DiagonalRow<Index>& row, Index slot, const Value& value) {
      const bool lower = slot < last - slot;
      const std::int64_t upper = lower ? row.position(last - slot) + load_shared(offsets + slot) : row.position(slot);
      if (slot != last - slot) found.note(upper * spread, value, lower);
      if (!lower) to[upper] = value;
    });
    total.merge(found);
  }
};

template <class Value, class Space, class Index, class Offset>
Mirror fill_upper(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A,
                  const Dia<Value, Space, Index>& B) {
  using Exec = ExecutionSpaceOf<Space>;
  if (B.rows() != B.cols() || B.diagonals() < 2) return Mirror::none;
  const int lanes = lanes_to_copy_row<Exec>(slots_of(B), B.values().size());
  const FillUpperSlots<Value, Index, Offset, is_gpu<Exec>> fill{
      {slots_of(B), pattern_of(A), A.values().data(), padding_mark<Value>(), lanes}, B.values().data()};
  return tally_indices<Asymmetry>("lacuna::spmv::fill_upper", exec, std::int64_t{B.rows()} * lanes, fill).mirror();
}

template <class Value, class Space, class Index, class Offset>
bool seems_mirrored(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A) {
  if (A.rows() != A.cols() || A.nnz() == 0) return false;
  const Pattern<Index, Offset> pattern = pattern_of(A);
  const Value* const values = A.values().data();
  const auto compare = KOKKOS_LAMBDA(std::int64_t sample, Asymmetry & found) {
    const auto row = static_cast<Index>(scramble(sample) % pattern.rows);
    if (pattern.length(row) == 0) return;
    const auto entry = static_cast<Offset>(pattern.offsets[row] + sample % pattern.length(row));
    const Index column = pattern.columns[entry];
    const Offset image = pattern.find(column, row);
    if (column == row) return;
    found.note(scramble(sample), values[entry], false);
    found.note(scramble(sample), image < 0 ? Value(0) : values[image], true);
  };
  return tally_indices<Asymmetry>("lacuna::spmv::sample_mirror", exec, mirror_samples, compare).mirror() !=
         Mirror::none;
}

#define INSTANTIATE(Value, Space, Index, Offset)                                                      \
  template Mirror fill_upper(const ExecutionSpaceOf<Space>&, const Csr<Value, Space, Index, Offset>&, \
                             const Dia<Value, Space, Index>&);                                        \
  template bool seems_mirrored(const ExecutionSpaceOf<Space>&, const Csr<Value, Space, Index, Offset>&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
