// SuperLU takes columns, so it is given the rows of A and factors the transpose. The columns of its factors are then
// the rows of ours.
#include "solve/direct/fill_count.hpp"
#include "solve/direct/scaling.hpp"

#include <lacuna/config.h>

#include <numeric>
#include <tuple>

#ifdef LACUNA_ENABLE_SUPERLU
#include <slu_ddefs.h>
#include <slu_zdefs.h>
#endif

namespace lacuna::detail {

#ifdef LACUNA_ENABLE_SUPERLU
namespace {

/// Columns as SuperLU takes them, in arrays that stay ours.
template <class Number>
struct Compressed {
  std::vector<int_t> offsets = {0};
  std::vector<int_t> indices = {};
  std::vector<Number> values = {};
  NCformat store = {};

  SuperMatrix matrix() {
    store = {offsets.back(), values.data(), indices.data(), offsets.data()};
    const auto size = static_cast<int_t>(offsets.size() - 1);
    return {SLU_NC, std::is_same_v<Number, double> ? SLU_D : SLU_Z, SLU_GE, size, size, &store};
  }
};

/// What SuperLU allocates.
struct Results {
  SuperMatrix permuted = {};
  SuperMatrix L = {};
  SuperMatrix U = {};
  SuperLUStat_t statistics = {};

  Results() { StatInit(&statistics); }
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;
  ~Results() {
    if (permuted.Store != nullptr) Destroy_CompCol_Permuted(&permuted);
    if (L.Store != nullptr) Destroy_SuperNode_Matrix(&L);
    if (U.Store != nullptr) Destroy_CompCol_Matrix(&U);
    StatFree(&statistics);
  }
};

/// Whether each row, or the column of its number, has so many entries that it would join all that it meets.
std::vector<bool> find_hubs(const HostRows& A) {
  std::vector<int> degrees(A.rows());
  for (const int column : A.columns) ++degrees[column];
  const double most = 16 + 10 * std::sqrt(A.rows());
  std::vector<bool> hubs(A.rows());
  for (int row = 0; row < A.rows(); ++row)
    hubs[row] = std::max(degrees[row], A.offsets[row + 1] - A.offsets[row]) > most;
  return hubs;
}

/// The place of each row. A hub would make minimum degree quadratic, so it is left out and put last.
std::vector<int> order_rows(const HostRows& A, colperm_t method) {
  const std::vector<bool> hubs = find_hubs(A);
  const auto is_hub = [&](int row) { return method != COLAMD && hubs[row]; };
  Compressed<double> pattern;
  for (int row = 0; row < A.rows(); ++row) {
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      if (!is_hub(row) && !is_hub(A.columns[k])) pattern.indices.push_back(A.columns[k]);
    }
    pattern.offsets.push_back(static_cast<int_t>(pattern.indices.size()));
  }
  std::vector<int> places(A.rows());
  SuperMatrix matrix = pattern.matrix();
  get_perm_c(method, &matrix, places.data());
  std::vector<int> order(A.rows());
  for (int row = 0; row < A.rows(); ++row) order[places[row]] = row;
  std::stable_partition(order.begin(), order.end(), [&](int row) { return !is_hub(row); });
  for (int place = 0; place < A.rows(); ++place) places[order[place]] = place;
  return places;
}

FactorCost limit_of(const FactorRequest& request) { return {INT32_MAX, request.max_operations.value_or(HUGE_VAL)}; }

enum class Pivoting {
  diagonal,  ///< For a matrix that looks definite.
  /// Partial, unless the diagonal is much cheaper: beside a hub, an exchange can fill the factors completely.
  cheaper,
  partial
};

/// Sets the order of the rows, and returns whether it is one for pivots on the diagonal. The free memory only refuses,
/// so that it has no say in the bits.
bool choose_order(const FactorRequest& request, const HostRows& A, Pivoting pivoting, std::vector<int>& places) {
  const FactorCost limit = limit_of(request);
  bool on_diagonal =
      pivoting == Pivoting::diagonal || (pivoting == Pivoting::cheaper && std::ranges::count(find_hubs(A), true) > 0);
  places = order_rows(A, on_diagonal ? MMD_AT_PLUS_A : COLAMD);
  FactorCost cost{request.fill_factor * static_cast<double>(A.columns.size())};
  if (request.is_complete) cost = count_fill(A, places, on_diagonal, limit);
  if (request.is_complete && pivoting == Pivoting::cheaper && !on_diagonal &&
      (cost.exceeds(limit) || cost.operations > 1e11)) {
    const std::vector<int> other = order_rows(A, MMD_AT_PLUS_A);
    const FactorCost cheaper = count_fill(A, other, true, limit);
    on_diagonal = cost.exceeds(limit) || 4 * cheaper.operations < cost.operations;
    if (on_diagonal) std::tie(places, cost) = std::tie(other, cheaper);
  }
  if (const double room = std::min(limit.entries, request.max_entries); cost.entries > room) {
    throw MemoryError(message(request.call, ": the factors would have more than the ", static_cast<std::int64_t>(room),
                              " entries that there is room for"));
  }
  if (cost.exceeds(limit))
    throw MemoryError(message(request.call, ": the factors would take more than the ", limit.operations,
                              " operations of max_operations"));
  return on_diagonal;
}

/// L holds each supernode as a dense block, with the part of U that lies in it.
template <class Number>
void collect_rows(const char* call, const Results& results, HostFactors<Number>& factors) {
  const auto& L = *static_cast<const SCformat*>(results.L.Store);
  const auto& U = *static_cast<const NCformat*>(results.U.Store);
  const std::int64_t most = std::int64_t{L.nzval_colptr[results.L.ncol]} + U.colptr[results.L.ncol];
  if (most > INT32_MAX) throw MemoryError(message(call, ": the factors have more than 2^31 entries"));
  factors.pattern.columns.reserve(most);
  factors.values.reserve(most);
  std::vector<std::pair<int, Number>> entries;
  for (int row = 0; row < results.L.ncol; ++row) {
    for (int_t k = U.colptr[row]; k < U.colptr[row + 1]; ++k)
      entries.emplace_back(U.rowind[k], static_cast<const Number*>(U.nzval)[k]);
    const int leader = L.sup_to_col[L.col_to_sup[row]];
    const Number* value = static_cast<const Number*>(L.nzval) + L.nzval_colptr[row];
    for (int_t k = L.rowind_colptr[leader]; k < L.rowind_colptr[leader + 1]; ++k)
      entries.emplace_back(L.rowind[k], *value++);
    append_row(entries, factors.pattern, factors.values);
  }
}

/// `factors` comes with the scales that `prepared` has, and `matched` are the places of the columns in that.
template <class Number>
HostFactors<Number> eliminate(const FactorRequest& request, Prepared<Number> prepared, const std::vector<int>& matched,
                              Pivoting pivoting, HostFactors<Number> factors) {
  const HostRows& pattern = prepared.pattern;
  const bool on_diagonal = choose_order(request, pattern, pivoting, factors.row_places);
  superlu_options_t options;
  request.is_complete ? set_default_options(&options) : ilu_set_default_options(&options);
  options.SymmetricMode = on_diagonal ? YES : NO;
  // An exchange spoils the count of the fill, and GMRES makes up for the growth that a small pivot brings.
  if (on_diagonal) options.DiagPivotThresh = pivoting == Pivoting::diagonal || request.single_precision ? 1e-3 : 1e-8;
  options.ILU_DropTol = request.drop_tolerance;
  options.ILU_FillFactor = request.fill_factor;
  Compressed<Number> scaled{{pattern.offsets.begin(), pattern.offsets.end()},
                            {pattern.columns.begin(), pattern.columns.end()},
                            std::move(prepared.values)};
  SuperMatrix matrix = scaled.matrix();
  std::vector<int> tree(pattern.rows());
  std::vector<int> pivots(pattern.rows());
  Results results;
  GlobalLU_t workspace;
  int_t info = 0;
  sp_preorder(&options, &matrix, factors.row_places.data(), tree.data(), &results.permuted);
  constexpr bool is_real = std::is_same_v<Number, double>;
  const auto factor = request.is_complete ? (is_real ? dgstrf : zgstrf) : (is_real ? dgsitrf : zgsitrf);
  factor(&options, &results.permuted, sp_ienv(2), sp_ienv(1), tree.data(), nullptr, 0, factors.row_places.data(),
         pivots.data(), &results.L, &results.U, &workspace, &results.statistics, &info);
  if (info < 0 || info > pattern.rows()) throw MemoryError(message(request.call, ": SuperLU has run out of memory"));
  if (info > 0 && request.is_complete) {
    const auto row = std::ranges::find(factors.row_places, info - 1) - factors.row_places.begin();
    refuse_singular(request.call, "row", static_cast<int>(row), "depends on others, so the matrix is singular");
  }
  for (const int place : matched) factors.column_places.push_back(pivots[place]);
  collect_rows(request.call, results, factors);
  return factors;
}

/// The largest entry of the factors. That of the scaled matrix is near 1.
template <class Number>
double growth_of(const HostFactors<Number>& factors) {
  double largest = 0;
  for (const Number& value : factors.values)
    largest = std::isnan(std::abs(value)) ? HUGE_VAL : std::max(largest, std::abs(value));
  return largest;
}

}  // namespace

template <class Number>
HostFactors<Number> factor_on_host(const FactorRequest& request, const HostRows& A, const std::vector<Number>& values) {
  HostFactors<Number> equilibrated;
  equilibrated.pattern.offsets = {0};
  if (A.rows() == 0) return equilibrated;
  equilibrate(request.call, A, values, equilibrated);
  std::vector<int> unmoved(A.rows());
  std::iota(unmoved.begin(), unmoved.end(), 0);

  HostFactors<Number> factors = equilibrated;
  Prepared<Number> prepared = prepare(A, values, factors, unmoved);
  if (suits_diagonal_pivots(prepared)) {
    factors = eliminate(request, std::move(prepared), unmoved, Pivoting::diagonal, factors);
  } else {
    const std::vector<int> matched = match_columns(request, prepared, factors);
    prepared = prepare(A, values, factors, matched);
    factors = eliminate(request, std::move(prepared), matched, Pivoting::cheaper, factors);
  }

  // Pivots that a matching or the diagonal has favoured can grow exponentially along a chain, as in multiple shooting.
  // Refinement makes up for growth only while it leaves the factors some digits.
  const double growth = growth_of(factors);
  if (!request.is_complete || growth <= (request.single_precision ? 1e4 : 1e10)) return factors;
  prepared = prepare(A, values, equilibrated, unmoved);
  const FactorCost limit = limit_of(request);
  if (count_fill(prepared.pattern, order_rows(prepared.pattern, COLAMD), false, limit).exceeds(limit)) return factors;
  auto pivoted = eliminate(request, std::move(prepared), unmoved, Pivoting::partial, equilibrated);
  return std::move(growth_of(pivoted) < growth ? pivoted : factors);
}
#else
template <class Number>
HostFactors<Number> factor_on_host(const FactorRequest& request, const HostRows&, const std::vector<Number>&) {
  throw ArgumentError(message(request.call, " needs a build with LACUNA_ENABLE_SUPERLU"));
}
#endif

template HostFactors<double> factor_on_host(const FactorRequest&, const HostRows&, const std::vector<double>&);
template HostFactors<std::complex<double>> factor_on_host(const FactorRequest&, const HostRows&,
                                                          const std::vector<std::complex<double>>&);

}  // namespace lacuna::detail
