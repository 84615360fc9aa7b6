#include "distributed/folded_rows.hpp"

#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/assemble/assembly.hpp"

namespace lacuna::detail {

template <class Space, class Index, class Offset>
struct StackedPattern {
  using Exec = ExecutionSpaceOf<Space>;

  /// From the owners to the entries in the ghosts' rows. Those of one owner lie together.
  static Route<Space> route(const Exec& exec, const Pattern<Index, Offset>& terms, const IndexMap<Space>& rows) {
    const Numbering numbering = rows.numbering();
    const Ranks& ranks = rows.owners().ranks();
    const auto lower = list_on_host(exec, terms.offsets, numbering.below + std::int64_t{1});
    const auto upper = list_on_host(exec, terms.offsets + numbering.below + numbering.own,
                                    numbering.ghost_count - numbering.below + std::int64_t{1});
    std::vector<std::int64_t> counts(ranks.size());
    for (const Channel& owner : rows.route().incoming()) {
      const Offset* const bounds =
          owner.first < numbering.below ? &lower[owner.first] : &upper[owner.first - numbering.below];
      counts[owner.rank] = bounds[owner.count] - bounds[0];
    }
    const Channels to_owners = open_channels(ranks, counts);
    return {rows.owners(), {to_owners.incoming, to_owners.outgoing}, {}};
  }

  /// Sets `targets` to the row that each is added to.
  static Vector<Offset, Space> offsets(const Exec& exec, const Pattern<Index, Offset>& terms,
                                       const IndexMap<Space>& rows, Vector<Index, Space>& targets) {
    const auto lengths = allocate<Offset>(exec, "lacuna::distributed::lengths", terms.rows);
    for_each_index(
        "lacuna::distributed::term_lengths", exec, terms.rows,
        KOKKOS_LAMBDA(std::int64_t row) { lengths(row) = terms.length(row); });
    const Numbering numbering = rows.numbering();
    const Offset* const arrived = rows.route().send_back(exec, lengths.data(), numbering.own);
    const auto picked = rows.route().picked();
    const std::int64_t count = numbering.own + static_cast<std::int64_t>(picked.size());
    require_dimensions("a rank's rows with the terms of its neighbours", count, 0);
    const auto starts = allocate<Offset>(exec, "lacuna::csr::offsets", count + 1);
    const auto own_rows = targets = allocate<Index>(exec, "lacuna::distributed::targets", count);
    for_each_index(
        "lacuna::distributed::stack_lengths", exec, count, KOKKOS_LAMBDA(std::int64_t row) {
          const std::int64_t k = row - numbering.own;
          starts(row) = k < 0 ? lengths(numbering.below + row) : arrived[k];
          own_rows(row) = static_cast<Index>(k < 0 ? row : picked(k));
        });
    require_offsets_hold("a rank's rows with the terms of its neighbours",
                         counts_to_offsets(exec, starts.data(), count), sizeof(Offset));
    return starts;
  }

  /// Waits for `exec`.
  static Vector<Index, Space> columns(const Exec& exec, const Vector<std::int64_t, Space>& indices,
                                      const Numbering& numbering) {
    const auto numbers = allocate<Index>(exec, "lacuna::csr::columns", indices.size());
    for_each_index(
        "lacuna::distributed::stack_columns", exec, indices.size(),
        KOKKOS_LAMBDA(std::int64_t k) { numbers(k) = numbering.local(indices(k)); });
    exec.fence("lacuna::distributed::stack_columns");
    return numbers;
  }
};

template <class Scalar, class Space, class Index, class Offset>
template <class Value>
void FoldedRows<Scalar, Space, Index, Offset>::stack(const Exec& exec, const Value* elements,
                                                     const Vector<Value, Space>& stacked) const {
  const Value* const arrived = entries_.send_back(exec, elements, own_entries_);
  copy_bytes<Space, Space>(exec, stacked.data(), elements + entries_.received_from_below(),
                           own_entries_ * sizeof(Value));
  copy_bytes<Space, Space>(exec, stacked.data() + own_entries_, arrived,
                           (stacked.size() - own_entries_) * sizeof(Value));
}

template <class Scalar, class Space, class Index, class Offset>
FoldedRows<Scalar, Space, Index, Offset>::FoldedRows(const Exec& exec, const Matrix& terms, const IndexMap<Space>& rows,
                                                     const IndexMap<Space>& columns) {
  using Stacked = StackedPattern<Space, Index, Offset>;
  entries_ = Stacked::route(exec, pattern_of(terms), rows);
  own_entries_ = terms.nnz() - entries_.received();
  Vector<Index, Space> targets;
  const auto offsets = Stacked::offsets(exec, pattern_of(terms), rows, targets);
  const auto count = static_cast<Index>(targets.size());

  auto indices =
      allocate<std::int64_t>(exec, "lacuna::distributed::indices", own_entries_ + length_of(entries_.outgoing()));
  stack(exec, global_indices(exec, columns.numbering(), terms.columns().data(), terms.nnz()).data(), indices);
  result.rows = rows.owners();
  result.columns = {exec, columns.owners(), find_ghosts(exec, columns.owners(), indices.data(), indices.size())};
  const auto numbers = Stacked::columns(exec, std::exchange(indices, {}), result.columns.numbering());
  stacked_ = allocate<Scalar>(exec, "lacuna::distributed::terms", numbers.size());
  stack(exec, terms.values().data(), stacked_);

  const auto grouped = Assembly<Space, Index, Offset>::from_keys(exec, rows.numbering().own, targets);
  ones_ = allocate<Scalar>(exec, "lacuna::csr::values", count);
  Kokkos::deep_copy(exec, ones_, Scalar(1));
  sums_.emplace(exec, made_here(Matrix(grouped.rows, count, grouped.offsets, grouped.columns, ones_)),
                made_here(Matrix(count, result.columns.size(), offsets, numbers, stacked_)),
                SpgemmOptions{.expected_updates = 1});
  result.matrix = made_here(sums_->matrix());
}

template <class Scalar, class Space, class Index, class Offset>
void FoldedRows<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Matrix& terms) {
  stack(exec, terms.values().data(), stacked_);
  sums_->update_values(exec, ones_, stacked_);
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class FoldedRows<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
