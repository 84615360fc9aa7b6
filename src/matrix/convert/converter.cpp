#include "matrix/convert/converter.hpp"

#include "base/message.hpp"
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "matrix/convert/fill_slots.hpp"

namespace lacuna::detail {

/// Lists the entries of each row from number `skipped` on. `kept` has the offsets of those alone.
template <class Exec, class Index, class Offset>
void list_row_ends(const Exec& exec, const Pattern<Index, Offset>& pattern, const Pattern<Index, Offset>& kept,
                   Index skipped, Index* row_indices, Index* columns) {
  for_each_entry(
      "lacuna::hyb::list_remainder", exec, kept, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        row_indices[k] = row;
        columns[k] = pattern.columns[pattern.offsets[row] + skipped + (k - kept.offsets[row])];
      });
}

template <class Exec, class Scalar, class Index, class Offset>
void look_up_values(const Exec& exec, const Pattern<Index, Offset>& pattern, const Scalar* from,
                    const Coordinates<Index>& wanted, Scalar* to) {
  for_each_index(
      "lacuna::coo::look_up_values", exec, wanted.nnz,
      KOKKOS_LAMBDA(std::int64_t k) { to[k] = from[pattern.find(wanted.row_indices[k], wanted.columns[k])]; });
}

template <class Offset, class Space>
Vector<Offset, Space> narrowed(const ExecutionSpaceOf<Space>& exec, const Vector<std::int64_t, Space>& wide) {
  const auto offsets = allocate<Offset>(exec, "lacuna::bsr::offsets", wide.size());
  for_each_index(
      "lacuna::bsr::copy_offsets", exec, wide.size(),
      KOKKOS_LAMBDA(std::int64_t i) { offsets(i) = static_cast<Offset>(wide(i)); });
  return offsets;
}

/// Notes which of the values that `fill_slots` has just written are entries, if the matrix has bits for that.
template <class Exec, class Matrix>
void note_entries(const Exec& exec, const Matrix& B) {
  if (B.entry_bits().size() == 0) return;
  const auto* const values = B.values().data();
  const auto count = static_cast<std::int64_t>(B.values().size());
  std::uint8_t* const bytes = B.entry_bits().data();
  for_each_index(
      "lacuna::note_entries", exec, B.entry_bits().size(), KOKKOS_LAMBDA(std::int64_t byte) {
        unsigned bits = 0;
        LACUNA_UNROLL
        for (int bit = 0; bit < 8; ++bit) {
          const std::int64_t k = 8 * byte + bit;
          bits |= k < count && !is_padding_mark(values[k]) ? 1U << bit : 0U;
        }
        bytes[byte] = static_cast<std::uint8_t>(bits);
      });
}

template <class Source, class Target>
void copy_values(const typename Source::execution_space& exec, const Source& A, const Target& B) {
  using Scalar = typename Source::scalar_type;
  if constexpr (requires { B.remainder(); }) {
    copy_values(exec, A, B.ell());
    copy_values(exec, A, B.remainder());
  } else if constexpr (requires { B.row_indices(); }) {
    look_up_values(exec, pattern_of(A), A.values().data(), coordinates_of(B), B.values().data());
  } else {
    const Scalar padding = decltype(slots_of(B).at(0))::marks_padding ? padding_mark<Scalar>() : Scalar(0);
    fill_slots(exec, slots_of(B), pattern_of(A), A.values().data(), B.values(), padding);
    if constexpr (requires { B.entry_bits(); }) note_entries(exec, B);
  }
}

template <class Scalar, class Space, class Index, class Offset>
void Converter<Scalar, Space, Index, Offset>::admit(Format format, double bytes) const {
  const MemoryRequest request{call, message("in the format ", to_string(format), " this matrix"), bytes, max_bytes};
  require_little_padding(request, A.bytes(), options.padding_limit);
  require_memory(exec, request);
}

template <class Scalar, class Space, class Index, class Offset>
Ell<Scalar, Space, Index> Converter<Scalar, Space, Index, Offset>::ell_indices(
    const typename Outlines<Space, Index, Offset>::Ell& outline) const {
  const std::int64_t stored = outline.width * outline.pitch;
  const auto columns = allocate<Index>(exec, "lacuna::ell::columns", stored);
  const Ell<Scalar, Space, Index> B(A.rows(), A.cols(), outline.width, columns,
                                    allocate<Scalar>(exec, "lacuna::ell::values", stored));
  fill_slots(exec, slots_of(B), pattern_of(A), A.columns().data(), columns, -1);
  return B;
}

template <class Scalar, class Space, class Index, class Offset>
Ell<Scalar, Space, Index> Converter<Scalar, Space, Index, Offset>::ell() const {
  const auto outline = outlines().ell();
  admit(Format::ell, outline.bytes);
  return filled(ell_indices(outline));
}

template <class Scalar, class Space, class Index, class Offset>
Dia<Scalar, Space, Index> Converter<Scalar, Space, Index, Offset>::dia() const {
  const auto outline = outlines().dia();
  admit(Format::dia, outline.bytes);
  const auto values = allocate<Scalar>(exec, "lacuna::dia::values", outline.offsets.size() * outline.pitch);
  return filled(
      Dia<Scalar, Space, Index>(A.rows(), A.cols(), outline.offsets, values, allocate_entry_bits(values.size())));
}

template <class Scalar, class Space, class Index, class Offset>
Sell<Scalar, Space, Index> Converter<Scalar, Space, Index, Offset>::sell() const {
  const auto outline = outlines().sell();
  admit(Format::sell, outline.bytes);
  const auto columns = allocate<Index>(exec, "lacuna::sell::columns", outline.stored);
  const Sell<Scalar, Space, Index> B(A.rows(), A.cols(), options.slice_height, outline.slice_offsets, outline.row_order,
                                     columns, allocate<Scalar>(exec, "lacuna::sell::values", outline.stored));
  fill_slots(exec, slots_of(B), pattern_of(A), A.columns().data(), columns, -1);
  return filled(B);
}

template <class Scalar, class Space, class Index, class Offset>
Hyb<Scalar, Space, Index> Converter<Scalar, Space, Index, Offset>::hyb() const {
  const auto outline = outlines().hyb();
  admit(Format::hyb, outline.bytes);
  const auto row_indices = allocate<Index>(exec, "lacuna::coo::row_indices", outline.remainder);
  const auto columns = allocate<Index>(exec, "lacuna::coo::columns", outline.remainder);
  const auto values = allocate<Scalar>(exec, "lacuna::coo::values", outline.remainder);
  const Pattern<Index, Offset> kept{A.rows(), A.cols(), static_cast<Offset>(outline.remainder),
                                    outline.remainder_offsets.data(), nullptr};
  list_row_ends(exec, pattern_of(A), kept, outline.ell.width, row_indices.data(), columns.data());
  const Coo<Scalar, Space, Index> remainder(A.rows(), A.cols(), row_indices, columns, values, CooOrder::sorted);
  return filled(Hyb<Scalar, Space, Index>(ell_indices(outline.ell), remainder));
}

template <class Scalar, class Space, class Index, class Offset>
Bsr<Scalar, Space, Index, Offset> Converter<Scalar, Space, Index, Offset>::bsr() const {
  const auto [bytes, groups, counts] = outlines().bsr();
  admit(Format::bsr, bytes);
  const int size = groups.grouping.height;
  return filled(
      Bsr<Scalar, Space, Index, Offset>(A.rows(), A.cols(), size, narrowed<Offset, Space>(exec, counts.offsets),
                                        groups.list("lacuna::bsr::columns", counts),
                                        allocate<Scalar>(exec, "lacuna::bsr::values", counts.total * size * size),
                                        allocate_entry_bits(counts.total * size * size)));
}

template <class Scalar, class Space, class Index, class Offset>
SlicedDia<Scalar, Space, Index> Converter<Scalar, Space, Index, Offset>::sliced_dia(int period) const {
  const auto [bytes, groups, counts] = outlines().sliced_dia(period);
  admit(Format::sliced_dia, bytes);
  return filled(SlicedDia<Scalar, Space, Index>(
      A.rows(), A.cols(), period, counts.offsets, groups.list("lacuna::sliced_dia::offsets", counts),
      allocate<Scalar>(exec, "lacuna::sliced_dia::values", counts.total * dia_slice_height)));
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                                        \
  template struct Converter<Scalar, Space, Index, Offset>;                                               \
  LACUNA_INSTANTIATE(copy_values<Csr<Scalar, Space, Index, Offset>, Coo<Scalar, Space, Index>>);         \
  LACUNA_INSTANTIATE(copy_values<Csr<Scalar, Space, Index, Offset>, Ell<Scalar, Space, Index>>);         \
  LACUNA_INSTANTIATE(copy_values<Csr<Scalar, Space, Index, Offset>, Dia<Scalar, Space, Index>>);         \
  LACUNA_INSTANTIATE(copy_values<Csr<Scalar, Space, Index, Offset>, Sell<Scalar, Space, Index>>);        \
  LACUNA_INSTANTIATE(copy_values<Csr<Scalar, Space, Index, Offset>, Hyb<Scalar, Space, Index>>);         \
  LACUNA_INSTANTIATE(copy_values<Csr<Scalar, Space, Index, Offset>, Bsr<Scalar, Space, Index, Offset>>); \
  LACUNA_INSTANTIATE(copy_values<Csr<Scalar, Space, Index, Offset>, SlicedDia<Scalar, Space, Index>>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
