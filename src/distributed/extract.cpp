#include "device/fill.hpp"
#include "device/instantiate.hpp"
#include "distributed/parts.hpp"
#include "distributed/row_assembly.hpp"

#include <lacuna/extract.hpp>

namespace lacuna {
namespace detail {

/// For each number of the map, the global index that it has in the result, or -1. `taken` is the result's partition.
template <class Space>
Vector<std::int64_t, Space> number_taken(const char* call, const ExecutionSpaceOf<Space>& exec, const char* name,
                                         const IndexMap<Space>& map, const Vector<const std::int64_t, Space>& list,
                                         const Partition& taken) {
  const Numbering numbering = map.numbering();
  const std::int64_t first = taken.first();
  const auto places = allocate_filled<std::int64_t, Space>(exec, "lacuna::submatrix::places", map.size(), -1);
  for_each_index(
      "lacuna::submatrix::number", exec, list.size(), KOKKOS_LAMBDA(std::int64_t k) {
        if (numbering.owns(list(k))) Kokkos::atomic_max(&places(numbering.local(list(k))), first + k);
      });
  const auto bad = tally_indices<FirstIndex>(
      "lacuna::submatrix::check", exec, list.size(), KOKKOS_LAMBDA(std::int64_t k, FirstIndex & fault) {
        if (!numbering.owns(list(k)) || places(numbering.local(list(k))) != first + k) fault.note(k);
      });
  if (bad.found()) {
    const std::int64_t index = fetch(exec, list.data() + bad.index);
    throw ArgumentError(message(
        call, ": ", name, '[', bad.index, "] is ", index, ", which is ",
        numbering.owns(index) ? "listed twice"
                              : message("outside [", numbering.first, ", ", numbering.first + numbering.own, ')')));
  }
  map.fill_ghosts(exec, places.data());
  return places;
}

template <class Scalar, class Space, class Index, class Offset>
LocalRows<Scalar, Space, Index, Offset> take_submatrix(const char* call, const ExecutionSpaceOf<Space>& exec,
                                                       const LocalRows<Scalar, Space, Index, Offset>& A,
                                                       const Vector<const std::int64_t, Space>& rows,
                                                       const Vector<const std::int64_t, Space>& columns) {
  const Partition taken_rows = A.rows.resized(rows.size());
  const Partition taken_columns = A.rows.resized(columns.size());
  const auto of_row = number_taken<Space>(call, exec, "rows", IndexMap<Space>(A.rows), rows, taken_rows);
  const auto of_column = number_taken<Space>(call, exec, "columns", A.columns, columns, taken_columns);
  const auto pattern = pattern_of(A.matrix);
  auto assembly = place_entries(
      exec, A, taken_rows, taken_columns, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        return Position{of_row(row), of_column(pattern.columns[k])};
      });
  assembly.update_values(exec, A.matrix.values().data());
  exec.fence("lacuna::submatrix");
  return assembly.result;
}

template <class Exec, class Index, class Offset, class Scalar>
void copy_diagonal(const Exec& exec, const Pattern<Index, Offset>& pattern, const Scalar* values, Scalar* diagonal) {
  for_each_index(
      "lacuna::diagonal", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const Offset entry = pattern.find(static_cast<Index>(row), static_cast<Index>(row));
        diagonal[row] = entry < 0 ? Scalar(0) : values[entry];
      });
  exec.fence("lacuna::diagonal");
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
Vector<Scalar, Space> diagonal(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = detail::pattern_of(detail::checked_square("diagonal", exec, A));
  const auto result = detail::allocate<Scalar>(exec, "lacuna::diagonal", A.rows());
  detail::copy_diagonal(exec, pattern, A.values().data(), result.data());
  return result;
}

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> submatrix(const ExecutionSpaceOf<Space>& exec,
                                            const Csr<Scalar, Space, Index, Offset>& A,
                                            const std::type_identity_t<InputVector<Index, Space>>& rows,
                                            const std::type_identity_t<InputVector<Index, Space>>& columns) {
  using namespace detail;
  check_pattern("submatrix", exec, A);
  const auto taken = take_submatrix<Scalar, Space, Index, Offset>(
      "submatrix", exec, as_rows(A), as_global(exec, rows.view()), as_global(exec, columns.view()));
  return PatternIdentity::given_to(taken.matrix, 0);
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                           \
  LACUNA_INSTANTIATE(detail::take_submatrix<Scalar, Space, Index, Offset>); \
  LACUNA_INSTANTIATE(diagonal<Scalar, Space, Index, Offset>);               \
  LACUNA_INSTANTIATE(submatrix<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
