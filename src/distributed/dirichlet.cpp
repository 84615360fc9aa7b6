#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "distributed/parts.hpp"
#include "matrix/assemble/indices.hpp"

#include <lacuna/dirichlet.hpp>

namespace lacuna {
namespace detail {

/// For each column of A, whether any rank lists it.
template <class Space>
Vector<std::int32_t, Space> mark_fixed(const ExecutionSpaceOf<Space>& exec, const IndexMap<Space>& columns,
                                       const Vector<const std::int64_t, Space>& fixed) {
  const IndexMap<Space> listed(exec, columns.owners(), find_ghosts(exec, columns.owners(), fixed.data(), fixed.size()));
  const Numbering numbering = listed.numbering();
  const auto mentions = allocate_zeros<std::int32_t, Space>(exec, "lacuna::dirichlet::mentions", listed.size());
  for_each_index(
      "lacuna::dirichlet::mark", exec, fixed.size(), KOKKOS_LAMBDA(std::int64_t k) {
        if (fixed(k) >= 0) Kokkos::atomic_store(&mentions(numbering.local(fixed(k))), 1);
      });
  listed.fold_ghosts(exec, mentions.data(), AddGhost());
  const auto marks = allocate<std::int32_t>(exec, "lacuna::dirichlet::marks", columns.size());
  copy_bytes<Space, Space>(exec, marks.data() + columns.below(), mentions.data() + listed.below(),
                           numbering.own * sizeof(std::int32_t));
  columns.fill_ghosts(exec, marks.data());
  return marks;
}

template <class Scalar, class Space, class Index, class Offset>
void fix_unknowns(const char* call, const ExecutionSpaceOf<Space>& exec,
                  const LocalRows<Scalar, Space, Index, Offset>& A, const Vector<const std::int64_t, Space>& fixed,
                  const Vector<const Scalar, Space>& x, const Vector<Scalar, Space>& b) {
  const auto pattern = pattern_of(A.matrix);
  require_extent(call, "x", x.size(), pattern.rows, "one for each row");
  require_extent(call, "b", b.size(), pattern.rows, "one for each row");
  if (overlap(x, b) || overlap(A.matrix.values(), b)) throw ShapeError(message(call, ": b overlaps x or the matrix"));
  require_indices_below(call, exec, "row", fixed.data(), fixed.size(), A.rows.global_size());
  const auto marks = mark_fixed<Space>(exec, A.columns, fixed);
  const Index below = A.columns.below();
  const auto gap = tally_indices<FirstIndex>(
      "lacuna::dirichlet::find_gaps", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t place, FirstIndex & first) {
        const auto row = static_cast<Index>(place);
        if (marks(row + below) != 0 && pattern.find(row, row + below) < 0) first.note(row);
      });
  if (gap.found())
    throw PivotError(message(call, ": row ", gap.index, " has no diagonal entry (rows count from 0)"), gap.index);

  const auto given = allocate<Scalar>(exec, "lacuna::dirichlet::values", pattern.cols);
  copy_bytes<Space, Space>(exec, given.data() + below, x.data(), x.size() * sizeof(Scalar));
  // This is the last exchange, so what follows happens on all ranks or on none.
  A.columns.fill_ghosts(exec, given.data());
  Scalar* const values = A.matrix.values().data();
  for_each_index(
      "lacuna::dirichlet::eliminate", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t self = row + below;
        Scalar right = b(row);
        for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
          const Index column = pattern.columns[k];
          if (marks(self) == 0 && marks(column) == 0) continue;
          if (column == self) {
            if (values[k] == Scalar(0)) values[k] = 1;
            right = values[k] * given(self);
          } else {
            if (marks(self) == 0) right -= values[k] * given(column);
            values[k] = 0;
          }
        }
        b(row) = right;
      });
  exec.fence("lacuna::dirichlet");
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
void impose_dirichlet(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                      const std::type_identity_t<InputVector<Index, Space>>& fixed,
                      const std::type_identity_t<InputVector<Scalar, Space>>& x,
                      const std::type_identity_t<OutputVector<Scalar, Space>>& b) {
  using namespace detail;
  constexpr const char* call = "impose_dirichlet";
  fix_unknowns<Scalar, Space, Index, Offset>(call, exec, as_rows(checked_square(call, exec, A)),
                                             as_global(exec, fixed.view()), x.view(), b.view());
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                         \
  LACUNA_INSTANTIATE(detail::fix_unknowns<Scalar, Space, Index, Offset>); \
  LACUNA_INSTANTIATE(impose_dirichlet<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
