// SuperLU takes columns, so it is given the rows of A and factors the transpose. The columns of its factors are then the
// rows of ours.
#include "base/message.hpp"
#include "solve/direct/fill_count.hpp"

#include <lacuna/config.h>

#include <lacuna/error.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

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

/// Whether the diagonal is nearly full and most entries have a mirror image, so that pivots are likely to stay there.
template <class Number>
bool suits_diagonal_pivots(const HostRows& A, const std::vector<Number>& values) {
  std::int64_t on_diagonal = 0;
  std::int64_t mirrored = 0;
  for (int row = 0; row < A.rows(); ++row) {
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      const int column = A.columns[k];
      on_diagonal += column == row && values[k] != Number(0) ? 1 : 0;
      mirrored += std::binary_search(A.columns.begin() + A.offsets[column], A.columns.begin() + A.offsets[column + 1], row) ? 1 : 0;
    }
  }
  return 20 * on_diagonal >= 19 * std::int64_t{A.rows()} && 3 * mirrored >= 2 * std::ssize(A.columns);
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
  std::ranges::stable_partition(order, [&](int row) { return !is_hub(row); });
  for (int place = 0; place < A.rows(); ++place) places[order[place]] = place;
  return places;
}

/// Sets the order of the rows, and returns whether it is one for pivots on the diagonal.
template <class Number>
bool choose_order(const FactorRequest& request, const HostRows& A, const std::vector<Number>& values,
                  std::vector<int>& places) {
  const FactorCost limit{std::min<double>(request.max_entries, INT32_MAX), request.max_operations.value_or(HUGE_VAL)};
  const bool symmetric = suits_diagonal_pivots(A, values);
  FactorCost cost{request.fill_factor * static_cast<double>(A.columns.size())};
  for (const bool on_diagonal : {false, true}) {
    if (symmetric && !on_diagonal) continue;
    places = order_rows(A, on_diagonal ? MMD_AT_PLUS_A : COLAMD);
    if (request.is_complete) cost = count_fill(A, places, on_diagonal, limit);
    if (!cost.exceeds(limit)) return on_diagonal;
  }
  throw MemoryError(cost.entries > limit.entries
                        ? message(request.call, ": the factors would have more than the ",
                                  static_cast<std::int64_t>(limit.entries), " entries that there is room for")
                        : message(request.call, ": the factors would take more than the ", limit.operations,
                                  " operations of max_operations"));
}

/// Every row gets a diagonal entry, if only a zero. SuperLU reads past its arrays if a pattern leaves it no pivot.
template <class Number>
Compressed<Number> scaled_rows(const HostRows& A, const std::vector<Number>& values, const HostFactors<Number>& factors) {
  Compressed<Number> scaled;
  for (int row = 0; row < A.rows(); ++row) {
    scaled.indices.push_back(row);
    scaled.values.emplace_back(0);
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      const Number value = values[k] * factors.row_scales[row] * factors.column_scales[A.columns[k]];
      if (A.columns[k] == row) {
        scaled.values[scaled.offsets.back()] = value;
      } else if (value != Number(0)) {
        scaled.indices.push_back(A.columns[k]);
        scaled.values.push_back(value);
      }
    }
    scaled.offsets.push_back(static_cast<int_t>(scaled.indices.size()));
  }
  return scaled;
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
  for (int row = 0; row < results.L.ncol; ++row, entries.clear()) {
    for (int_t k = U.colptr[row]; k < U.colptr[row + 1]; ++k)
      entries.emplace_back(U.rowind[k], static_cast<const Number*>(U.nzval)[k]);
    const int leader = L.sup_to_col[L.col_to_sup[row]];
    const Number* value = static_cast<const Number*>(L.nzval) + L.nzval_colptr[row];
    for (int_t k = L.rowind_colptr[leader]; k < L.rowind_colptr[leader + 1]; ++k)
      entries.emplace_back(L.rowind[k], *value++);
    std::erase_if(entries, [](const auto& entry) { return entry.second == Number(0); });
    std::ranges::sort(entries, {}, &std::pair<int, Number>::first);
    for (const auto& [column, entry] : entries) {
      factors.pattern.columns.push_back(column);
      factors.values.push_back(entry);
    }
    factors.pattern.offsets.push_back(static_cast<int>(factors.values.size()));
  }
}

}  // namespace

template <class Number>
HostFactors<Number> factor_on_host(const FactorRequest& request, const HostRows& A, const std::vector<Number>& values) {
  HostFactors<Number> factors;
  factors.pattern.offsets = {0};
  if (A.rows() == 0) return factors;
  equilibrate(request.call, A, values, factors);
  const bool on_diagonal = choose_order(request, A, values, factors.row_places);

  superlu_options_t options;
  request.is_complete ? set_default_options(&options) : ilu_set_default_options(&options);
  options.SymmetricMode = on_diagonal ? YES : NO;
  if (on_diagonal) options.DiagPivotThresh = 0.01;
  options.ILU_DropTol = request.drop_tolerance;
  options.ILU_FillFactor = request.fill_factor;
  Compressed<Number> scaled = scaled_rows(A, values, factors);
  SuperMatrix matrix = scaled.matrix();
  std::vector<int> tree(A.rows());
  factors.column_places.resize(A.rows());
  Results results;
  GlobalLU_t workspace;
  int_t info = 0;
  sp_preorder(&options, &matrix, factors.row_places.data(), tree.data(), &results.permuted);
  constexpr bool is_real = std::is_same_v<Number, double>;
  const auto factor = request.is_complete ? (is_real ? dgstrf : zgstrf) : (is_real ? dgsitrf : zgsitrf);
  factor(&options, &results.permuted, sp_ienv(2), sp_ienv(1), tree.data(), nullptr, 0, factors.row_places.data(),
         factors.column_places.data(), &results.L, &results.U, &workspace, &results.statistics, &info);
  if (info < 0 || info > A.rows()) throw MemoryError(message(request.call, ": SuperLU has run out of memory"));
  if (info > 0 && request.is_complete) {
    const auto row = std::ranges::find(factors.row_places, info - 1) - factors.row_places.begin();
    refuse_singular(request.call, "row", static_cast<int>(row), "depends on others, so the matrix is singular");
  }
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
