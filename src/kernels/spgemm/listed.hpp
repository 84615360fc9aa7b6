// A sparse product as a list of all its products, by the entry of C that each goes to. Computing values then needs no
// pattern, and the work divides evenly whatever the rows are like. It is the one variant whose memory grows with the
// products, so only a small product takes it unasked.
#pragma once

#include "kernels/spgemm/allowance.hpp"
#include "kernels/spgemm/rows.hpp"

#include <functional>
#include <optional>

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

  /// Whether the list's integers reach that far. Products outside C's pattern count too.
  static bool can_count(std::int64_t a_count, std::int64_t c_count, std::int64_t products);
  static std::int64_t held_bytes(std::int64_t c_count, std::int64_t products);
  /// The most that `list_products` holds at a time, if that many products lie inside C's pattern.
  static std::int64_t peak_bytes(std::int64_t a_count, std::int64_t c_count, std::int64_t products);
};

/// Products that fall outside C's pattern are left out. Gives nothing unless `fits` accepts the number of the others.
/// The allowance must have room for a list of none. Waits for `exec`.
template <class Space, class Index, class Offset>
std::optional<ProductList<Space, Index, Offset>> list_products(const ExecutionSpaceOf<Space>& exec,
                                                               const Factors<Index, Offset>& factors,
                                                               const Pattern<Index, Offset>& C,
                                                               Allowance<Space>& allowance,
                                                               const std::function<bool(std::int64_t)>& fits);

/// Enqueues on `exec`.
template <class Scalar, class Space, class Index, class Offset>
void listed_values(const ExecutionSpaceOf<Space>& exec, const ProductList<Space, Index, Offset>& list, const Scalar* a,
                   const Scalar* b, Scalar* c);

}  // namespace lacuna::detail
