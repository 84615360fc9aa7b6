// The checks on the indices of every format. Those of CSR and of coordinates are in check_pattern.cpp.
#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/slots.hpp"

#include <lacuna/error.hpp>
#include <lacuna/validate.hpp>

namespace lacuna::detail {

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
void check_slices(const char* call, const Exec& exec, const SellSlots<Index>& slots) {
  const std::int64_t slices = slots.places / slots.height;
  const std::int64_t total = slots.last_offset;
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

template <class Matrix>
void check_matrix(const char* call, const typename Matrix::execution_space& exec, const Matrix& A) {
  if constexpr (requires { A.remainder(); }) {
    check_matrix(call, exec, A.ell());
    check_matrix(message(call, ", in the remainder").c_str(), exec, A.remainder());
  } else if constexpr (requires { A.row_indices(); }) {
    check_coordinates(call, exec, coordinates_of(A), A.order());
  } else if constexpr (requires { A.nnz(); }) {
    check_pattern(call, exec, pattern_of(A));
  } else if constexpr (requires { A.blocks(); }) {
    check_pattern(message(call, ", counting in blocks").c_str(), exec, slots_of(A).blocks);
  } else if constexpr (requires { A.diagonals(); }) {
    check_diagonals(call, exec, slots_of(A));
  } else {
    if constexpr (requires { A.slices(); }) {
      check_slices(call, exec, slots_of(A));
      if (A.row_order().data() != nullptr) check_row_order(call, exec, slots_of(A));
    }
    check_listed_columns(call, exec, slots_of(A), A.cols());
  }
}

#define INSTANTIATE_WITH_OFFSETS(...)                 \
  LACUNA_INSTANTIATE(check_matrix<Csr<__VA_ARGS__>>); \
  LACUNA_INSTANTIATE(check_matrix<Bsr<__VA_ARGS__>>);
#define INSTANTIATE_WITHOUT(...)                       \
  LACUNA_INSTANTIATE(check_matrix<Coo<__VA_ARGS__>>);  \
  LACUNA_INSTANTIATE(check_matrix<Ell<__VA_ARGS__>>);  \
  LACUNA_INSTANTIATE(check_matrix<Dia<__VA_ARGS__>>);  \
  LACUNA_INSTANTIATE(check_matrix<Sell<__VA_ARGS__>>); \
  LACUNA_INSTANTIATE(check_matrix<Hyb<__VA_ARGS__>>);
LACUNA_FOR_EACH_CSR(INSTANTIATE_WITH_OFFSETS)
LACUNA_FOR_EACH_COO(INSTANTIATE_WITHOUT)

}  // namespace lacuna::detail
