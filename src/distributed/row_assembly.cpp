#include "distributed/row_assembly.hpp"

#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/assemble/gather.hpp"

#include <numeric>

namespace lacuna::detail {

/// Takes each entry whose row another rank owns to that rank, in the order of the list.
template <class Space>
Route<Space> route_to_owners(const ExecutionSpaceOf<Space>& exec, const Partition& rows,
                             const Vector<const std::int64_t, Space>& indices) {
  const auto found = find_foreign(exec, rows, indices.data(), indices.size());
  std::vector<std::int64_t> owners = indices_at(exec, indices.data(), found);
  std::vector<std::int64_t> counts(rows.ranks().size());
  for (std::int64_t& row : owners) ++counts[row = rows.owner(row)];
  std::vector<std::int64_t> next(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), next.begin(), std::int64_t{0});
  std::vector<std::int64_t> places(owners.size());
  for (auto owner = owners.begin(); const std::int64_t place : list_on_host(exec, found.data(), found.size()))
    places[next[*owner++]++] = place;
  return {rows, open_channels(rows.ranks(), counts), list_on_device<Space>(exec, places)};
}

/// Sets `map` to the columns. The entries that do not stay on this rank are skipped.
template <class Space, class Index, class Offset>
Assembly<Space, Index, Offset> sort_entries(const ExecutionSpaceOf<Space>& exec, const Partition& rows,
                                            const Partition& cols, const GlobalEntries<Space>& entries,
                                            const Route<Space>& route, IndexMap<Space>& map) {
  const auto count = static_cast<std::int64_t>(entries.rows.size());
  const std::int64_t total = count + route.received();
  require_offsets_hold("the assembly of a rank's rows", total, sizeof(Offset));
  auto row_numbers = allocate<Index>(exec, "lacuna::distributed::rows", total);
  auto column_numbers = allocate<Index>(exec, "lacuna::distributed::columns", total);
  const Numbering own = Numbering::of(rows);
  {
    const auto indices = allocate<std::int64_t>(exec, "lacuna::distributed::indices", total);
    const auto collect = [&](const std::int64_t* given) {
      copy_bytes<Space, Space>(exec, indices.data() + route.received_from_below(), given, count * sizeof(*given));
      route.send(exec, given, indices.data(), count);
    };
    collect(entries.rows.data());
    for_each_index(
        "lacuna::distributed::number_rows", exec, total,
        KOKKOS_LAMBDA(std::int64_t k) { row_numbers(k) = own.owns(indices(k)) ? own.local(indices(k)) : own.own; });
    collect(entries.columns.data());
    for_each_index(
        "lacuna::distributed::skip_entries", exec, total, KOKKOS_LAMBDA(std::int64_t k) {
          if (indices(k) < 0) row_numbers(k) = own.own;
          if (row_numbers(k) == own.own) indices(k) = -1;
        });
    map = {exec, cols, find_ghosts(exec, cols, indices.data(), total)};
    const Numbering numbering = map.numbering();
    for_each_index(
        "lacuna::distributed::number_columns", exec, total,
        KOKKOS_LAMBDA(std::int64_t k) { column_numbers(k) = indices(k) < 0 ? 0 : numbering.local(indices(k)); });
    exec.fence("lacuna::distributed::number_columns");
  }
  auto assembly = Assembly<Space, Index, Offset>::from_unsorted(
      exec, {own.own + 1, map.size(), total, row_numbers.data(), column_numbers.data()});
  row_numbers = column_numbers = {};
  assembly.sort_and_merge(exec);
  assembly.drop_last_row(exec);
  return assembly;
}

/// Closes the gaps that entries with a negative column leave. Waits for `exec`.
template <class Space, class Index, class Offset>
Assembly<Space, Index, Offset> compact_entries(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& A,
                                               const Numbering& rows, const Numbering& numbering,
                                               const std::int64_t* row_numbers, const std::int64_t* given) {
  const auto places = allocate<Offset>(exec, "lacuna::distributed::places", A.nnz + std::int64_t{1});
  for_each_index(
      "lacuna::distributed::count_selected", exec, A.nnz,
      KOKKOS_LAMBDA(std::int64_t k) { places(k) = given[k] < 0 ? 0 : 1; });
  const std::int64_t nnz = counts_to_offsets(exec, places.data(), A.nnz);
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows.own + std::int64_t{1});
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
  const auto sources = allocate<Offset>(exec, "lacuna::assembly::sources", nnz);
  for_each_index(
      "lacuna::distributed::selected_offsets", exec, A.rows + std::int64_t{1}, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t number =
            row == A.rows ? rows.own : (row_numbers == nullptr ? row : row_numbers[row] - rows.first);
        if (number >= 0) offsets(number) = places(row == A.rows ? A.nnz : A.offsets[row]);
      });
  for_each_index(
      "lacuna::distributed::selected_columns", exec, A.nnz, KOKKOS_LAMBDA(std::int64_t k) {
        if (given[k] < 0) return;
        columns(places(k)) = numbering.local(given[k]);
        sources(places(k)) = static_cast<Offset>(k);
      });
  exec.fence("lacuna::distributed::select_entries");
  return {rows.own, offsets, columns, sources, {}};
}

template <class Scalar, class Space, class Index, class Offset>
RowAssembly<Scalar, Space, Index, Offset>::RowAssembly(const Exec& exec, const Partition& rows, const Partition& cols,
                                                       const GlobalEntries<Space>& entries)
    : count_(entries.rows.size()), route_(route_to_owners<Space>(exec, rows, entries.rows)) {
  require_dimensions("the assembly of a rank's rows", rows.local_size() + 1, 0);
  adopt(exec, rows, sort_entries<Space, Index, Offset>(exec, rows, cols, entries, route_, result.columns));
}

template <class Scalar, class Space, class Index, class Offset>
RowAssembly<Scalar, Space, Index, Offset>::RowAssembly(const Exec& exec, const Pattern<Index, Offset>& A,
                                                       const Partition& rows, const Partition& cols,
                                                       const std::int64_t* row_numbers, const std::int64_t* columns)
    : count_(A.nnz) {
  result.columns = {exec, cols, find_ghosts(exec, cols, columns, count_)};
  adopt(exec, rows,
        compact_entries<Space>(exec, A, Numbering::of(rows), result.columns.numbering(), row_numbers, columns));
}

template <class Scalar, class Space, class Index, class Offset>
void RowAssembly<Scalar, Space, Index, Offset>::adopt(const Exec& exec, const Partition& rows,
                                                      const Assembly<Space, Index, Offset>& assembly) {
  result.rows = rows;
  result.matrix =
      made_here(decltype(result.matrix)(assembly.rows, result.columns.size(), assembly.offsets, assembly.columns,
                                        allocate<Scalar>(exec, "lacuna::csr::values", assembly.columns.size())));
  sources_ = assembly.sources;
  repeats_ = assembly.repeats;
  if (route_.received() > 0) terms_ = allocate<Scalar>(exec, "lacuna::distributed::terms", count_ + route_.received());
}

template <class Scalar, class Space, class Index, class Offset>
void RowAssembly<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Scalar* values, bool conjugated) {
  route_.send(exec, values, terms_.data(), count_);
  if (route_.received() > 0) {
    copy_bytes<Space, Space>(exec, terms_.data() + route_.received_from_below(), values, count_ * sizeof(Scalar));
    values = terms_.data();
  }
  gather_values<Scalar, Space, Offset>(exec, sources_.data(), repeats_.data(), values, result.matrix.values(),
                                       conjugated);
}

/// Waits for `exec`.
template <class Space, class Index, class Offset>
GlobalEntries<Space> list_entries(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                                  const Numbering& rows, const Numbering& columns) {
  const auto numbers = expand_rows(exec, pattern);
  GlobalEntries<Space> entries{global_indices(exec, rows, numbers.data(), pattern.nnz),
                               global_indices(exec, columns, pattern.columns, pattern.nnz)};
  exec.fence("lacuna::distributed::list_entries");
  return entries;
}

template <class Scalar, class Space, class Index, class Offset>
TransposedRows<Scalar, Space, Index, Offset>::TransposedRows(const ExecutionSpaceOf<Space>& exec, const Rows& A,
                                                             Operation operation)
    : conjugated_(operation == Operation::conjugate_transpose) {
  if (!A.is_spread()) {
    result = {A.columns.owners(), IndexMap<Space>(A.rows),
              made_here(alone_.emplace(exec, A.matrix, operation).matrix())};
    return;
  }
  const auto entries = list_entries<Space>(exec, pattern_of(A.matrix), Numbering::of(A.rows), A.columns.numbering());
  result =
      assembly_.emplace(exec, A.columns.owners(), A.rows, GlobalEntries<Space>{entries.columns, entries.rows}).result;
  update_values(exec, A);
}

template <class Scalar, class Space, class Index, class Offset>
void TransposedRows<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec, const Rows& A) {
  if (alone_) alone_->update_values(exec, A.matrix.values());
  if (assembly_) assembly_->update_values(exec, A.matrix.values().data(), conjugated_);
}

#define INSTANTIATE(Scalar, Space, Index, Offset)           \
  template class RowAssembly<Scalar, Space, Index, Offset>; \
  template class TransposedRows<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
