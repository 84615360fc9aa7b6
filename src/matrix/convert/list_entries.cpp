// The way back from a padded format: its entries as coordinates, which `to_csr` then assembles.
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/formats/slots.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/validate.hpp>

namespace lacuna::detail {

/// A caller's arrays that come without entry bits say nothing of their zeros that would outlast a change of sign.
template <class Row, class Scalar, class Visit>
KOKKOS_FUNCTION void visit_listed(const Row& row, const Scalar* stored, const Visit& visit) {
  visit_entries(row, stored, [&](auto column, const Scalar& value) {
    if constexpr (Row::marks_padding) {
      if (row.entry_bits == nullptr && is_zero(value)) return;
    }
    visit(column, value);
  });
}

/// The entries of the slots in row order, and then those of `more`.
template <class Slots, class Scalar, class Space, class Index>
Coo<Scalar, Space, Index> list_slots(const ExecutionSpaceOf<Space>& exec, const Slots& slots, Index cols,
                                     const Scalar* stored, const Coo<Scalar, Space, Index>& more) {
  const auto starts = allocate<std::int64_t>(exec, "lacuna::list_entries::starts", slots.rows + 1);
  for_each_index(
      "lacuna::list_entries::count", exec, slots.rows, KOKKOS_LAMBDA(std::int64_t place) {
        const auto row = slots.at(place);
        std::int64_t count = 0;
        visit_listed(row, stored, [&](Index, const Scalar&) { ++count; });
        starts(row.row) = count;
      });
  const std::int64_t listed = counts_to_offsets(exec, starts.data(), slots.rows);

  // The list, and the matrix that is assembled from it.
  const auto bytes = static_cast<double>(listed + more.nnz()) * (3 * sizeof(Index) + 2 * sizeof(Scalar));
  require_memory(exec, MemoryRequest{"to_csr", "the conversion", bytes});
  const auto row_indices = allocate<Index>(exec, "lacuna::coo::row_indices", listed + more.nnz());
  const auto columns = allocate<Index>(exec, "lacuna::coo::columns", listed + more.nnz());
  const auto values = allocate<Scalar>(exec, "lacuna::coo::values", listed + more.nnz());
  for_each_index(
      "lacuna::list_entries::list", exec, slots.rows, KOKKOS_LAMBDA(std::int64_t place) {
        const auto row = slots.at(place);
        std::int64_t k = starts(row.row);
        visit_listed(row, stored, [&](Index column, const Scalar& value) {
          row_indices(k) = static_cast<Index>(row.row);
          columns(k) = column;
          values(k++) = value;
        });
      });
  const auto append = [&](const auto& to, const auto& from) {
    copy_bytes<Space, Space>(exec, to.data() + listed, from.data(), bytes_of(from));
  };
  append(row_indices, more.row_indices());
  append(columns, more.columns());
  append(values, more.values());
  exec.fence("lacuna::list_entries");
  return {slots.rows, cols, row_indices, columns, values};
}

template <class Matrix>
CooFor<Matrix> list_entries(const typename Matrix::execution_space& exec, const Matrix& A) {
  check_matrix("to_csr", exec, A);
  if constexpr (requires { A.remainder(); }) {
    return list_slots(exec, slots_of(A.ell()), A.cols(), A.ell().values().data(), A.remainder());
  } else {
    return list_slots(exec, slots_of(A), A.cols(), A.values().data(), CooFor<Matrix>());
  }
}

#define INSTANTIATE_WITH_OFFSETS(...) LACUNA_INSTANTIATE(list_entries<Bsr<__VA_ARGS__>>);
#define INSTANTIATE_WITHOUT(...)                       \
  LACUNA_INSTANTIATE(list_entries<Ell<__VA_ARGS__>>);  \
  LACUNA_INSTANTIATE(list_entries<Dia<__VA_ARGS__>>);  \
  LACUNA_INSTANTIATE(list_entries<Sell<__VA_ARGS__>>); \
  LACUNA_INSTANTIATE(list_entries<Hyb<__VA_ARGS__>>);
LACUNA_FOR_EACH_CSR(INSTANTIATE_WITH_OFFSETS)
LACUNA_FOR_EACH_COO(INSTANTIATE_WITHOUT)

}  // namespace lacuna::detail
