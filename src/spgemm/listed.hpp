// A sparse product as a list of all its products, by the entry of C that each goes to. Computing values then needs no
// pattern, and the work divides evenly whatever the rows are like. It is the one variant whose memory grows with the
// products, so it has to be asked for.
#pragma once

#include "spgemm/allowance.hpp"
#include "spgemm/rows.hpp"

namespace lacuna::detail {

/// Where a team's entries of C begin, and their products.
template <class Index, class Offset>
struct ListCut {
  Index entry;
  Offset product;
};

template <class Space, class Index, class Offset>
struct ProductList {
  Vector<Offset, Space> starts;    ///< For each entry of C, and one more.
  Vector<Index, Space> a_entries;  ///< Ascending within a sum.
  Vector<Offset, Space> b_entries;
  Vector<ListCut<Index, Offset>, Space> cuts;

  /// The most that `list_products` holds at a time, or the greatest std::int64_t if the list's integers cannot count
  /// that far.
  static std::int64_t peak_bytes(std::int64_t a_count, std::int64_t c_count, std::int64_t products);
};

/// Products that fall outside C's pattern are left out. The allowance must have room. Waits for `exec`.
template <class Space, class Index, class Offset>
ProductList<Space, Index, Offset> list_products(const ExecutionSpaceOf<Space>& exec,
                                                const Factors<Index, Offset>& factors, const Pattern<Index, Offset>& C,
                                                Allowance<Space>& allowance);

/// Enqueues on `exec`.
template <class Scalar, class Space, class Index, class Offset>
void listed_values(const ExecutionSpaceOf<Space>& exec, const ProductList<Space, Index, Offset>& list, const Scalar* a,
                   const Scalar* b, Scalar* c);

}  // namespace lacuna::detail
