#include "kernels/spgemm/listed.hpp"

#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "device/scan.hpp"
#include "device/warps.hpp"
#include "kernels/spgemm/rules.hpp"
#include "matrix/assemble/sort_rows.hpp"

#include <limits>

namespace lacuna::detail {

/// A team takes about this many products and entries of C together, and always whole sums. With more, complex factors
/// would pass the 32 KB of a CPU's scratch.
constexpr int listed_share = 736;
/// Of a GPU's team.
constexpr int listed_lanes = 128;
/// One lane adds up a sum of at most this many products. A longer one comes from a very long row of A.
constexpr int longest_lone_sum = longest_inspected_row;

template <class Space, class Index, class Offset>
bool ProductList<Space, Index, Offset>::can_count(std::int64_t a_count, std::int64_t c_count, std::int64_t products) {
  const std::int64_t most_products = std::min<std::int64_t>(std::numeric_limits<Offset>::max(), INT32_MAX * 256LL);
  return std::max(a_count, c_count) < std::numeric_limits<Index>::max() - 2 && products <= most_products;
}

template <class Space, class Index, class Offset>
std::int64_t ProductList<Space, Index, Offset>::held_bytes(std::int64_t c_count, std::int64_t products) {
  const auto bytes = [](std::int64_t count, std::size_t each) { return count * static_cast<std::int64_t>(each); };
  return bytes(c_count + 2, sizeof(Offset)) + bytes(products, sizeof(Index) + sizeof(Offset)) +
         bytes((products + c_count) / listed_share + 2, sizeof(ListCut<Index, Offset>));
}

template <class Space, class Index, class Offset>
std::int64_t ProductList<Space, Index, Offset>::peak_bytes(std::int64_t a_count, std::int64_t c_count,
                                                           std::int64_t products) {
  return held_bytes(c_count, products) + (a_count + 1) * std::int64_t{sizeof(Offset)} +
         sort_rows_bytes<Index, Offset>(c_count, products);
}

/// Counts a product for its entry of C and, once there are arrays, notes it at the place that the count gives. An
/// entry of A walks the shorter of its rows of B and C, which is B's unless there is a mask.
template <class Index, class Offset>
struct NoteProduct {
  Factors<Index, Offset> factors;
  Pattern<Index, Offset> C;
  const Offset* first_products;
  Offset* cursors;
  Index* a_entries = nullptr;
  Offset* b_entries = nullptr;

  KOKKOS_FUNCTION void operator()(Index a_entry, std::int64_t product) const {
    const Pattern<Index, Offset>& B = factors.B;
    const Index row = factors.A.row_of(a_entry);
    const Index inner = factors.A.columns[a_entry];
    const auto step = static_cast<Offset>(product - first_products[a_entry]);
    const bool walks_b = B.length(inner) <= C.length(row);
    const Offset b_entry = walks_b ? B.offsets[inner] + step : B.find(inner, C.columns[C.offsets[row] + step]);
    const Offset c_entry = walks_b ? C.find(row, B.columns[b_entry]) : C.offsets[row] + step;
    if (b_entry < 0 || c_entry < 0) return;
    const Offset place = Kokkos::atomic_fetch_add(cursors + c_entry, Offset{1});
    if (a_entries == nullptr) return;
    a_entries[place] = a_entry;
    b_entries[place] = b_entry;
  }
};

template <class Space, class Index, class Offset>
std::optional<ProductList<Space, Index, Offset>> list_products(const ExecutionSpaceOf<Space>& exec,
                                                               const Factors<Index, Offset>& factors,
                                                               const Pattern<Index, Offset>& C,
                                                               Allowance<Space>& allowance,
                                                               const std::function<bool(std::int64_t)>& fits) {
  const auto terms = static_cast<Index>(factors.A.nnz);
  const auto sums = static_cast<Index>(C.nnz);
  auto first_products = allowance.template require<Offset>(exec, "lacuna::spgemm::first_products", terms + 1);
  Offset* const firsts = first_products.data();
  for_each_entry(
      "lacuna::spgemm::products_by_entry", exec, factors.A, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        firsts[k] = Kokkos::min(factors.B.length(factors.A.columns[k]), C.length(row));
      });
  // Each entry of A as a row that holds its products.
  const Pattern<Index, Offset> products = {terms, 0, static_cast<Offset>(counts_to_offsets(exec, firsts, terms)),
                                           firsts, nullptr};

  ProductList<Space, Index, Offset> list;
  list.starts = allowance.template require<Offset>(exec, "lacuna::spgemm::sum_starts", sums + 2);
  Offset* const starts = list.starts.data();
  for_each_index(
      "lacuna::spgemm::clear_sums", exec, sums + 1, KOKKOS_LAMBDA(std::int64_t i) { starts[i] = 0; });
  // A sum's cursor ends where the next sum starts, so it is kept in that one's place.
  NoteProduct<Index, Offset> note{factors, C, firsts, starts + 1};
  for_each_entry("lacuna::spgemm::count_sums", exec, products, note);
  const auto count = static_cast<Offset>(counts_to_offsets(exec, note.cursors, sums));
  if (!fits(count)) {
    allowance.release(first_products);
    allowance.release(list.starts);
    return std::nullopt;
  }
  list.a_entries = allowance.template require<Index>(exec, "lacuna::spgemm::a_entries", count);
  list.b_entries = allowance.template require<Offset>(exec, "lacuna::spgemm::b_entries", count);
  note.a_entries = list.a_entries.data();
  note.b_entries = list.b_entries.data();
  for_each_entry("lacuna::spgemm::list_products", exec, products, note);

  const std::int64_t shares = divide_up(std::int64_t{count} + sums, listed_share);
  list.cuts = allowance.template require<ListCut<Index, Offset>>(exec, "lacuna::spgemm::cuts", shares + 1);
  auto* const cuts = list.cuts.data();
  for_each_index(
      "lacuna::spgemm::cut_list", exec, shares + 1, KOKKOS_LAMBDA(std::int64_t share) {
        const auto entry =
            partition_point<Index>(0, sums, [&](Index i) { return starts[i] < share * listed_share - i; });
        cuts[share] = {entry, starts[entry]};
      });
  allowance.charge(0, sort_rows_bytes<Index, Offset>(sums, count));
  sort_rows(exec, sums, count, starts, note.a_entries, note.b_entries);
  allowance.release(first_products);
  return list;
}

/// A team loads the factors of its products side by side into scratch, and then a lane adds up each sum in order.
template <int Lanes, class Scalar, class Index, class Offset>
struct ListedValues {
  static constexpr int capacity = listed_share + longest_lone_sum;
  static constexpr int batch = sizeof(Scalar) > sizeof(double) ? 4 : 8;

  struct Term {
    Scalar a;
    Scalar b;
  };
  struct Scratch {
    Term terms[capacity];
    Index long_sums[listed_share / longest_lone_sum + 1];
    int long_count;
  };

  const ListCut<Index, Offset>* cuts;
  const Offset* starts;
  const Index* a_entries;
  const Offset* b_entries;
  const Scalar* a;
  const Scalar* b;
  Scalar* c;

  /// Calls `visit(k, term)` for the lane's share of the `count` products from `begin` on.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_terms(int lane, Offset begin, std::int64_t count, const Visit& visit) const {
    for (std::int64_t first = lane; first < count; first += batch * Lanes) {
      const auto left = static_cast<int>(Kokkos::min<std::int64_t>(count - first, batch * Lanes));
      Index from_a[batch];
      Offset from_b[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        from_a[step] = load_once_if(step * Lanes < left, a_entries + begin + first, step * Lanes);
        from_b[step] = load_once_if(step * Lanes < left, b_entries + begin + first, step * Lanes);
      }
      Term terms[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        terms[step] = {load_if(step * Lanes < left, a, from_a[step]), load_if(step * Lanes < left, b, from_b[step])};
      }
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        if (step * Lanes < left) visit(first + step * Lanes, terms[step]);
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sum_together(const Team& team, Index entry) const {
    Scalar part(0);
    for_each_lane<Lanes>(team, [&](int lane) {
      visit_terms(lane, starts[entry], starts[entry + 1] - starts[entry],
                  [&](std::int64_t, const Term& term) { part = multiply_add(term.a, term.b, part); });
    });
    const Scalar sum = sum_over_lanes<listed_lanes>(team, part);
    Kokkos::single(Kokkos::PerTeam(team), [&] { c[entry] = sum; });
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const ListCut<Index, Offset> from = cuts[team.league_rank()];
    const ListCut<Index, Offset> to = cuts[team.league_rank() + 1];
    if (from.entry == to.entry) return;
    const int entries = to.entry - from.entry;
    auto& scratch = scratch_of<Scratch>(team);
    for_each_lane<Lanes>(team, [&](int lane) {
      if (lane == 0) scratch.long_count = 0;
      if (lane * 32 <= entries) prefetch_on_device(starts + from.entry + lane * 32);
      visit_terms(lane, from.product, Kokkos::min<std::int64_t>(to.product - from.product, +capacity),
                  [&](std::int64_t k, const Term& term) { scratch.terms[k] = term; });
    });
    team.team_barrier();
    for_each_lane<Lanes>(team, [&](int lane) {
      for (int i = lane; i < entries; i += Lanes) {
        const Index entry = from.entry + i;
        const Offset begin = starts[entry];
        const Offset length = starts[entry + 1] - begin;
        if (length > longest_lone_sum) {
          scratch.long_sums[Kokkos::atomic_fetch_add(&scratch.long_count, 1)] = entry;
          continue;
        }
        const Term* const terms = scratch.terms + (begin - from.product);
        Scalar sum(0);
        for (int k = 0; k < static_cast<int>(length); ++k) sum = multiply_add(terms[k].a, terms[k].b, sum);
        c[entry] = sum;
      }
    });
    team.team_barrier();
    for (int i = 0; i < scratch.long_count; ++i) sum_together(team, scratch.long_sums[i]);
  }
};

template <class Scalar, class Space, class Index, class Offset>
void listed_values(const ExecutionSpaceOf<Space>& exec, const ProductList<Space, Index, Offset>& list, const Scalar* a,
                   const Scalar* b, Scalar* c) {
  using Exec = ExecutionSpaceOf<Space>;
  constexpr int lanes = is_gpu<Exec> ? listed_lanes : 1;
  using Kernel = ListedValues<lanes, Scalar, Index, Offset>;
  static const std::string label = "lacuna::spgemm::listed";
  // With fewer registers a lane cannot keep its batch of loads in flight.
  constexpr int registers = 64;
  Kokkos::parallel_for(
      label,
      warp_teams<registers>(exec, list.cuts.size() - 1, lanes / lanes_in_step<Exec>, sizeof(typename Kernel::Scratch)),
      Kernel{list.cuts.data(), list.starts.data(), list.a_entries.data(), list.b_entries.data(), a, b, c});
}

#define INSTANTIATE_PATTERN(Space, Index, Offset)    \
  template struct ProductList<Space, Index, Offset>; \
  LACUNA_INSTANTIATE(list_products<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

#define INSTANTIATE(Scalar, Space, Index, Offset) LACUNA_INSTANTIATE(listed_values<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
