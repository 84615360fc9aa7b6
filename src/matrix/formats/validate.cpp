#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "matrix/formats/check_slots.hpp"

#include <lacuna/error.hpp>
#include <lacuna/validate.hpp>

namespace lacuna {
namespace detail {

/// The lowest row that has a column out of range, and the first such column in it.
struct ColumnFault {
  std::int64_t row = FirstIndex::none;
  std::int64_t column = 0;

  KOKKOS_FUNCTION void merge(const ColumnFault& other) {
    if (other.row < row) *this = other;
  }
};

template <class Exec, class Slots, class Index>
void check_listed_columns(const char* call, const Exec& exec, const Slots& slots, Index cols) {
  const auto fault = tally_indices<ColumnFault>(
      "lacuna::validate::slots", exec, slots.rows, KOKKOS_LAMBDA(std::int64_t place, ColumnFault & first) {
        const auto row = slots.at(place);
        for (Index slot = 0; slot < row.count; ++slot) {
          const Index column = row.column(slot);
          if (column < -1 || column >= cols) first.merge(ColumnFault{row.row, column});
        }
      });
  if (fault.row == FirstIndex::none) return;
  throw StructureError(message(call, ": row ", fault.row, " has column ", fault.column, ", but the matrix has ", cols,
                               " columns and padding is -1"),
                       fault.row);
}

template <class Exec, class Index>
void check_diagonals(const char* call, const Exec& exec, const DiaSlots<Index>& slots) {
  const auto fault = tally_indices<FirstIndex>(
      "lacuna::validate::diagonals", exec, slots.diagonals, KOKKOS_LAMBDA(std::int64_t d, FirstIndex & first) {
        if (d > 0 && slots.offsets[d] <= slots.offsets[d - 1]) first.note(d);
      });
  if (!fault.found()) return;
  throw StructureError(message(call, ": diagonal ", fault.index, " has offset ",
                               fetch(exec, slots.offsets + fault.index), " after ",
                               fetch(exec, slots.offsets + fault.index - 1), ", but offsets must ascend"));
}

template <class Exec, class Index>
void check_slices(const char* call, const Exec& exec, const SellSlots<Index>& slots, std::int64_t stored) {
  const std::int64_t slices = slots.places / slots.height;
  const std::int64_t total = stored / slots.height;
  const std::int64_t* const offsets = slots.slice_offsets;
  const auto fault = tally_indices<FirstIndex>(
      "lacuna::validate::slices", exec, slices, KOKKOS_LAMBDA(std::int64_t s, FirstIndex & first) {
        const std::int64_t begin = offsets[s];
        const std::int64_t end = offsets[s + 1];
        if (begin < 0 || end < begin || end > total || end - begin > INT32_MAX || (s == 0 && begin != 0) ||
            (s + 1 == slices && end != total)) {
          first.note(s);
        }
      });
  if (!fault.found()) return;
  throw StructureError(message(call, ": slice ", fault.index, " has offsets ", fetch(exec, offsets + fault.index),
                               " and ", fetch(exec, offsets + fault.index + 1), ", but they must rise from 0 to ",
                               total, ", the stored elements over the height"));
}

template <class Exec, class Index>
void check_row_order(const char* call, const Exec& exec, const SellSlots<Index>& slots) {
  const auto seen =
      allocate_zeros<std::int32_t, typename Exec::memory_space>(exec, "lacuna::validate::seen", slots.rows);
  for_each_index(
      "lacuna::validate::mark_rows", exec, slots.rows, KOKKOS_LAMBDA(std::int64_t place) {
        const Index row = slots.row_order[place];
        if (row >= 0 && row < slots.rows) Kokkos::atomic_inc(&seen(row));
      });
  const auto fault = tally_indices<FirstIndex>(
      "lacuna::validate::row_order", exec, slots.rows, KOKKOS_LAMBDA(std::int64_t row, FirstIndex & first) {
        if (seen(row) != 1) first.note(row);
      });
  if (!fault.found()) return;
  throw StructureError(message(call, ": row ", fault.index, " appears ", fetch(exec, seen.data() + fault.index),
                               " times in row_order instead of once"),
                       fault.index);
}

template <class Exec, class Index>
void SlotChecks<Exec, Index>::operator()(const EllSlots<Index>& slots) const {
  check_listed_columns(call, exec, slots, cols);
}

template <class Exec, class Index>
void SlotChecks<Exec, Index>::operator()(const DiaSlots<Index>& slots) const {
  check_diagonals(call, exec, slots);
}

template <class Exec, class Index>
void SlotChecks<Exec, Index>::operator()(const SellSlots<Index>& slots) const {
  check_slices(call, exec, slots, stored);
  if (slots.row_order != nullptr) check_row_order(call, exec, slots);
  check_listed_columns(call, exec, slots, cols);
}

#define INSTANTIATE_SPACE(Space) template struct SlotChecks<ExecutionSpaceOf<Space>, std::int32_t>;
LACUNA_FOR_EACH_SPACE(INSTANTIATE_SPACE)

}  // namespace detail

template <SparseMatrix Matrix>
void validate(const typename Matrix::execution_space& exec, const Matrix& A) {
  detail::check_matrix("validate", exec, A);
}

#define INSTANTIATE(...) template void validate(const __VA_ARGS__::execution_space&, const __VA_ARGS__&);
#define INSTANTIATE_WITH_OFFSETS(...) INSTANTIATE(Csr<__VA_ARGS__>) INSTANTIATE(Bsr<__VA_ARGS__>)
#define INSTANTIATE_WITHOUT(...) \
  INSTANTIATE(Coo<__VA_ARGS__>)  \
  INSTANTIATE(Ell<__VA_ARGS__>)  \
  INSTANTIATE(Dia<__VA_ARGS__>) INSTANTIATE(Sell<__VA_ARGS__>) INSTANTIATE(Hyb<__VA_ARGS__>)
LACUNA_FOR_EACH_CSR(INSTANTIATE_WITH_OFFSETS)
LACUNA_FOR_EACH_COO(INSTANTIATE_WITHOUT)

}  // namespace lacuna
