// SuperLU takes columns, so it is given the rows of A and factors the transpose. The columns of its factors are then
// the rows of ours.
#include "base/message.hpp"
#include "solve/direct/fill_count.hpp"
#include "solve/direct/matching.hpp"

#include <lacuna/config.h>

#include <lacuna/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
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

[[noreturn]] void refuse_singular(const char* call, const char* part, int index, const char* fault) {
  throw PivotError(message(call, ": ", part, ' ', index, ' ', fault, " (", part, "s count from 0)"),
                   std::string_view(part) == "row" ? index : -1);
}

/// It sorts the entries, leaves out the zeros, and empties the list.
template <class Number>
void append_row(std::vector<std::pair<int, Number>>& entries, HostRows& pattern, std::vector<Number>& values) {
  std::ranges::sort(entries, {}, &std::pair<int, Number>::first);
  for (const auto& [column, value] : entries) {
    if (value == Number(0)) continue;
    pattern.columns.push_back(column);
    values.push_back(value);
  }
  pattern.offsets.push_back(static_cast<int>(values.size()));
  entries.clear();
}

/// Powers of two that bring the largest entry of each row, and then of each column, near 1.
template <class Number>
void equilibrate(const char* call, const HostRows& A, const std::vector<Number>& values, HostFactors<Number>& factors) {
  const auto inverse = [](double size) { return std::ldexp(1.0, -std::max(std::ilogb(size), -1000)); };
  std::vector<double> in_column(A.rows());
  for (int row = 0; row < A.rows(); ++row) {
    double largest = 0;
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      if (!std::isfinite(std::abs(values[k]))) refuse_singular(call, "row", row, "is not finite");
      largest = std::max(largest, std::abs(values[k]));
    }
    if (largest == 0) refuse_singular(call, "row", row, "is zero, so the matrix is singular");
    const double scale = factors.row_scales.emplace_back(inverse(largest));
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
      in_column[A.columns[k]] = std::max(in_column[A.columns[k]], scale * std::abs(values[k]));
  }
  for (int column = 0; column < A.rows(); ++column) {
    if (in_column[column] == 0) refuse_singular(call, "column", column, "is zero, so the matrix is singular");
    factors.column_scales.push_back(inverse(in_column[column]));
  }
}

/// A matrix on its way to SuperLU.
template <class Number>
struct Prepared {
  HostRows pattern = {{0}, {}};
  std::vector<Number> values = {};
};

/// Without its zeros, scaled, and with column j in the place `places[j]`.
template <class Number>
Prepared<Number> prepare(const HostRows& A, const std::vector<Number>& values, const HostFactors<Number>& factors,
                         const std::vector<int>& places) {
  Prepared<Number> prepared;
  std::vector<std::pair<int, Number>> entries;
  for (int row = 0; row < A.rows(); ++row) {
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
      entries.emplace_back(places[A.columns[k]],
                           values[k] * factors.row_scales[row] * factors.column_scales[A.columns[k]]);
    append_row(entries, prepared.pattern, prepared.values);
  }
  return prepared;
}

/// Whether the diagonal is full, and nearly all entries are mirrored and as small beside it as in a definite matrix.
/// Then the pivots are likely to stay there.
template <class Number>
bool suits_diagonal_pivots(const Prepared<Number>& A) {
  const std::vector<int>& offsets = A.pattern.offsets;
  const std::vector<int>& columns = A.pattern.columns;
  const auto size_at = [&](int row, int column) {
    const auto end = columns.begin() + offsets[row + 1];
    const auto found = std::lower_bound(columns.begin() + offsets[row], end, column);
    return found != end && *found == column ? std::abs(A.values[found - columns.begin()]) : 0;
  };
  std::int64_t suited = 0;
  for (int row = 0; row < A.pattern.rows(); ++row) {
    const double own = size_at(row, row);
    if (own == 0) return false;
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
      const double pair = std::abs(A.values[k]) * size_at(columns[k], row);
      suited += columns[k] == row || (pair > 0 && pair < own * size_at(columns[k], columns[k])) ? 1 : 0;
    }
  }
  return 10 * suited >= 9 * std::ssize(columns);
}

/// The place of each column, which brings large entries onto the diagonal, with the scales that make them the largest.
/// That also keeps from SuperLU a pattern that leaves it no pivot, at which it would read past its arrays.
template <class Number>
std::vector<int> match_columns(const FactorRequest& request, const Prepared<Number>& A, HostFactors<Number>& factors) {
  std::vector<double> sizes(A.values.size());
  std::ranges::transform(A.values, sizes.begin(), [](const Number& value) { return std::abs(value); });
  const Matching matching = match_largest(A.pattern, sizes);
  if (matching.unmatched)
    refuse_singular(request.call, "row", *matching.unmatched, "finds no pivot of its own, so the matrix is singular");
  // Along a chain the exponents can add up beyond the range of any scalar.
  const double widest = request.single_precision ? 100 : 900;
  std::array scales = {factors.row_scales, factors.column_scales};
  for (int i = 0; i < A.pattern.rows(); ++i) {
    for (const auto& [scale, exponent] : {std::pair(&scales[0][i], matching.row_exponents[i]),
                                          std::pair(&scales[1][i], matching.column_exponents[i])}) {
      if (std::abs(exponent) > 40 || std::abs(std::log2(*scale) + exponent) > widest) return matching.row_of_column;
      *scale *= std::exp2(std::round(exponent));
    }
  }
  factors.row_scales = scales[0];
  factors.column_scales = scales[1];
  return matching.row_of_column;
}

/// The place of each row. A hub would make minimum degree quadratic, so it is left out and put last.
std::vector<int> order_rows(const HostRows& A, colperm_t method) {
  std::vector<int> degrees(A.rows());
  for (const int column : A.columns) ++degrees[column];
  const double most = 16 + 10 * std::sqrt(A.rows());
  const auto is_hub = [&](int row) {
    return method != COLAMD && std::max(degrees[row], A.offsets[row + 1] - A.offsets[row]) > most;
  };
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

/// Sets the order of the rows, and returns whether it is one for pivots on the diagonal. A matrix that may need
/// exchanges gets the order for them, unless that is slow and the other is much faster. The free memory only refuses,
/// so that it has no say in the bits.
bool choose_order(const FactorRequest& request, const HostRows& A, bool symmetric, std::vector<int>& places) {
  const FactorCost limit{INT32_MAX, request.max_operations.value_or(HUGE_VAL)};
  places = order_rows(A, symmetric ? MMD_AT_PLUS_A : COLAMD);
  bool on_diagonal = symmetric;
  FactorCost cost{request.fill_factor * static_cast<double>(A.columns.size())};
  if (request.is_complete) cost = count_fill(A, places, symmetric, limit);
  if (request.is_complete && !symmetric && (cost.exceeds(limit) || cost.operations > 1e11)) {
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

}  // namespace

template <class Number>
HostFactors<Number> factor_on_host(const FactorRequest& request, const HostRows& A, const std::vector<Number>& values) {
  HostFactors<Number> factors;
  factors.pattern.offsets = {0};
  if (A.rows() == 0) return factors;
  equilibrate(request.call, A, values, factors);
  std::vector<int> matched(A.rows());
  std::iota(matched.begin(), matched.end(), 0);
  Prepared<Number> prepared = prepare(A, values, factors, matched);
  const bool symmetric = suits_diagonal_pivots(prepared);
  if (!symmetric) {
    matched = match_columns(request, prepared, factors);
    prepared = prepare(A, values, factors, matched);
  }
  const bool on_diagonal = choose_order(request, prepared.pattern, symmetric, factors.row_places);

  superlu_options_t options;
  request.is_complete ? set_default_options(&options) : ilu_set_default_options(&options);
  options.SymmetricMode = on_diagonal ? YES : NO;
  // An exchange spoils the count of the fill, and GMRES makes up for the growth that a small pivot brings.
  if (on_diagonal) options.DiagPivotThresh = symmetric || request.single_precision ? 1e-3 : 1e-8;
  options.ILU_DropTol = request.drop_tolerance;
  options.ILU_FillFactor = request.fill_factor;
  const HostRows& pattern = prepared.pattern;
  Compressed<Number> scaled{{pattern.offsets.begin(), pattern.offsets.end()},
                            {pattern.columns.begin(), pattern.columns.end()},
                            std::move(prepared.values)};
  SuperMatrix matrix = scaled.matrix();
  std::vector<int> tree(A.rows());
  std::vector<int> pivots(A.rows());
  Results results;
  GlobalLU_t workspace;
  int_t info = 0;
  sp_preorder(&options, &matrix, factors.row_places.data(), tree.data(), &results.permuted);
  constexpr bool is_real = std::is_same_v<Number, double>;
  const auto factor = request.is_complete ? (is_real ? dgstrf : zgstrf) : (is_real ? dgsitrf : zgsitrf);
  factor(&options, &results.permuted, sp_ienv(2), sp_ienv(1), tree.data(), nullptr, 0, factors.row_places.data(),
         pivots.data(), &results.L, &results.U, &workspace, &results.statistics, &info);
  if (info < 0 || info > A.rows()) throw MemoryError(message(request.call, ": SuperLU has run out of memory"));
  if (info > 0 && request.is_complete) {
    const auto row = std::ranges::find(factors.row_places, info - 1) - factors.row_places.begin();
    refuse_singular(request.call, "row", static_cast<int>(row), "depends on others, so the matrix is singular");
  }
  for (const int place : matched) factors.column_places.push_back(pivots[place]);
  collect_rows(request.call, results, factors);
  return factors;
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
