#include "distributed/extended_rows.hpp"

#include "device/instantiate.hpp"
#include "device/scan.hpp"

namespace lacuna::detail {

template <class Space, class Index, class Offset>
struct ExtendedPattern {
  using Exec = ExecutionSpaceOf<Space>;

  static Vector<Offset, Space> offsets(const Exec& exec, const Pattern<Index, Offset>& B,
                                       const IndexMap<Space>& wanted) {
    const auto starts = allocate<Offset>(exec, "lacuna::csr::offsets", wanted.size() + std::int64_t{1});
    Offset* const own = starts.data() + wanted.below();
    for_each_index(
        "lacuna::distributed::row_lengths", exec, B.rows,
        KOKKOS_LAMBDA(std::int64_t row) { own[row] = B.length(row); });
    wanted.fill_ghosts(exec, starts.data());
    require_offsets_hold("a rank's rows with those of its ghosts",
                         counts_to_offsets(exec, starts.data(), wanted.size()), sizeof(Offset));
    return starts;
  }

  /// The entries of the rows that the map's route carries.
  static Route<Space> route(const Exec& exec, const Pattern<Index, Offset>& B, const IndexMap<Space>& wanted) {
    const auto rows = wanted.route().picked();
    const auto count = static_cast<std::int64_t>(rows.size());
    const auto starts = allocate<std::int64_t>(exec, "lacuna::distributed::starts", count + 1);
    for_each_index(
        "lacuna::distributed::sent_lengths", exec, count,
        KOKKOS_LAMBDA(std::int64_t k) { starts(k) = B.length(rows(k)); });
    const std::int64_t total = counts_to_offsets(exec, starts.data(), count);
    const auto entries = allocate<std::int64_t>(exec, "lacuna::distributed::sent_entries", total);
    for_each_entry(
        "lacuna::distributed::sent_entries", exec,
        Pattern<std::int64_t, std::int64_t>{count, 0, total, starts.data(), nullptr},
        KOKKOS_LAMBDA(std::int64_t k, std::int64_t place) { entries(place) = B.offsets[rows(k)] + place - starts(k); });

    const auto bounds = list_on_host(exec, starts.data(), count + 1);
    const Ranks& ranks = wanted.owners().ranks();
    std::vector<std::int64_t> counts(ranks.size());
    for (const Channel& to : wanted.route().outgoing())
      counts[to.rank] = bounds[to.first + to.count] - bounds[to.first];
    return {wanted.owners(), open_channels(ranks, counts), entries};
  }

  /// Sets `map` to B's with the columns that arrive.
  static Vector<Index, Space> columns(const Exec& exec, const Pattern<Index, Offset>& B, const Route<Space>& entries,
                                      IndexMap<Space>& map) {
    const IndexMap<Space> before = map;
    const Numbering of_b = before.numbering();
    const std::int64_t* const picked = entries.picked().data();
    const auto sent = static_cast<std::int64_t>(entries.picked().size());
    const auto leaving = allocate<std::int64_t>(exec, "lacuna::distributed::columns", sent);
    const auto arrived = allocate<std::int64_t>(exec, "lacuna::distributed::columns", entries.received());
    for_each_index(
        "lacuna::distributed::sent_columns", exec, sent,
        KOKKOS_LAMBDA(std::int64_t k) { leaving(k) = of_b.global(B.columns[picked[k]]); });
    entries.send_packed(exec, leaving.data(), arrived.data(), 0);

    auto ghosts = find_ghosts(exec, before.owners(), arrived.data(), entries.received());
    ghosts.insert(ghosts.end(), before.ghosts().begin(), before.ghosts().end());
    map = {exec, before.owners(), std::move(ghosts)};
    const Numbering numbering = map.numbering();
    const std::int64_t lower = entries.received_from_below();
    const auto all = allocate<Index>(exec, "lacuna::csr::columns", B.nnz + entries.received());
    renumber(exec, of_b, B.columns, B.nnz, numbering, all.data() + lower);
    for_each_index(
        "lacuna::distributed::received_columns", exec, entries.received(),
        KOKKOS_LAMBDA(std::int64_t k) { all(k < lower ? k : k + B.nnz) = numbering.local(arrived(k)); });
    exec.fence("lacuna::distributed::extend");
    return all;
  }
};

template <class Scalar, class Space, class Index, class Offset>
ExtendedRows<Scalar, Space, Index, Offset>::ExtendedRows(const ExecutionSpaceOf<Space>& exec, const Rows& B,
                                                         const IndexMap<Space>& wanted)
    : columns(B.columns) {
  if (B.is_spread()) {
    using Extended = ExtendedPattern<Space, Index, Offset>;
    const auto offsets = Extended::offsets(exec, pattern_of(B.matrix), wanted);
    entries_ = Extended::route(exec, pattern_of(B.matrix), wanted);
    const auto numbers = Extended::columns(exec, pattern_of(B.matrix), entries_, columns);
    matrix = made_here(decltype(matrix)(wanted.size(), columns.size(), offsets, numbers,
                                        allocate<Scalar>(exec, "lacuna::csr::values", numbers.size())));
  }
  update_values(exec, B);
}

template <class Scalar, class Space, class Index, class Offset>
void ExtendedRows<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec, const Rows& B) {
  if (!B.is_spread()) {
    matrix = B.matrix;
    return;
  }
  const Scalar* const own = B.matrix.values().data();
  Scalar* const all = matrix.values().data();
  copy_bytes<Space, Space>(exec, all + entries_.received_from_below(), own, B.matrix.nnz() * sizeof(Scalar));
  entries_.send(exec, own, all, B.matrix.nnz());
}

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> selection(const ExecutionSpaceOf<Space>& exec, const Vector<Index, Space>& numbers,
                                            std::int64_t cols) {
  const auto rows = static_cast<std::int64_t>(numbers.size());
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows + 1);
  for_each_index(
      "lacuna::selection::count", exec, rows,
      KOKKOS_LAMBDA(std::int64_t row) { offsets(row) = numbers(row) < 0 ? 0 : 1; });
  const std::int64_t nnz = counts_to_offsets(exec, offsets.data(), rows);
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
  const auto ones = allocate<Scalar>(exec, "lacuna::csr::values", nnz);
  for_each_index(
      "lacuna::selection::fill", exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        if (numbers(row) < 0) return;
        columns(offsets(row)) = numbers(row);
        ones(offsets(row)) = 1;
      });
  exec.fence("lacuna::selection");
  return made_here(Csr<Scalar, Space, Index, Offset>(rows, cols, offsets, columns, ones));
}

#define INSTANTIATE(Scalar, Space, Index, Offset)            \
  template class ExtendedRows<Scalar, Space, Index, Offset>; \
  LACUNA_INSTANTIATE(selection<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
