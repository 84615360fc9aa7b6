// The names of the enumerators.
#include "base/message.hpp"

#include <lacuna/error.hpp>
#include <lacuna/matrix_market.hpp>
#include <lacuna/multigrid_options.hpp>
#include <lacuna/solver_options.hpp>
#include <lacuna/spgemm_options.hpp>
#include <lacuna/spmv_options.hpp>
#include <lacuna/sweep_options.hpp>

#include <array>

namespace lacuna {
namespace {

// Each in the order of the enumerators.
constexpr std::array<std::string_view, 11> format_names = {
    "auto", "csr", "coo", "ell", "dia", "sell", "hyb", "bsr", "short_csr", "sliced_dia", "row_patterns"};
constexpr std::array<std::string_view, 6> variant_names = {
    "automatic", "tiled", "row_blocks", "row_per_thread", "lane_per_element", "segmented"};
constexpr std::array<std::string_view, 6> sweep_names = {"automatic", "polled",     "pipelined",
                                                         "tiled",     "row_blocks", "by_level"};

constexpr std::array<std::string_view, 7> spgemm_names = {"automatic", "merge",    "hash",  "bitmap",
                                                          "dense",     "recorded", "listed"};
constexpr std::array<std::string_view, 4> method_names = {"cg", "bicgstab", "gmres", "minres"};
constexpr std::array<std::string_view, 9> status_names = {"converged",     "iteration_limit", "breakdown",
                                                          "not_finite",    "stagnated",       "diverged",
                                                          "not_symmetric", "inconsistent",    "too_slow"};
constexpr std::array<std::string_view, 5> smoother_names = {"chebyshev", "jacobi", "gauss_seidel",
                                                            "multicolor_gauss_seidel", "l1_jacobi"};
constexpr std::array<std::string_view, 2> order_names = {"natural", "multicolor"};
constexpr std::array<std::string_view, 3> direction_names = {"forward", "backward", "symmetric"};
constexpr std::array<std::string_view, 2> cycle_names = {"v", "w"};
constexpr std::array<std::string_view, 3> coarsening_names = {"automatic", "aggregation", "classical"};
constexpr std::array<std::string_view, 3> role_names = {"solver", "preconditioner", "smoother"};
constexpr std::array<std::string_view, 3> layout_names = {"coordinate", "array", "list"};
constexpr std::array<std::string_view, 4> field_names = {"real", "integer", "pattern", "complex"};
constexpr std::array<std::string_view, 4> symmetry_names = {"general", "symmetric", "skew-symmetric", "hermitian"};

template <class Names, class Enumeration>
std::string_view name_in(const Names& names, Enumeration value) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names[index] : "unknown";
}

/// `kind` names one of the things that `names` lists. The first is the automatic choice, under either name.
template <class Enumeration, class Names>
Enumeration find_in(const Names& names, std::string_view name, const char* kind) {
  if (name == "auto" || name == "automatic") return {};
  std::string known;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enumeration>(i);
    known += detail::message(i == 0 ? "" : ", ", names[i]);
  }
  throw ArgumentError(detail::message("there is no ", kind, ' ', detail::quote(name), "; the ", kind, "s are ", known));
}

}  // namespace

std::string_view to_string(Format format) { return name_in(format_names, format); }
std::string_view to_string(SpmvVariant variant) { return name_in(variant_names, variant); }
std::string_view to_string(SweepVariant variant) { return name_in(sweep_names, variant); }

std::string_view to_string(SpgemmVariant variant) { return name_in(spgemm_names, variant); }
std::string_view to_string(KrylovMethod method) { return name_in(method_names, method); }
std::string_view to_string(SolveStatus status) { return name_in(status_names, status); }
std::string_view to_string(Smoother smoother) { return name_in(smoother_names, smoother); }
std::string_view to_string(Order order) { return name_in(order_names, order); }
std::string_view to_string(Direction direction) { return name_in(direction_names, direction); }
std::string_view to_string(MultigridCoarsening coarsening) { return name_in(coarsening_names, coarsening); }
std::string_view to_string(MultigridCycle cycle) { return name_in(cycle_names, cycle); }
std::string_view to_string(MethodRole role) { return name_in(role_names, role); }
std::string_view to_string(FileLayout layout) { return name_in(layout_names, layout); }
std::string_view to_string(FileField field) { return name_in(field_names, field); }
std::string_view to_string(FileSymmetry symmetry) { return name_in(symmetry_names, symmetry); }

Format parse_format(std::string_view name) { return find_in<Format>(format_names, name, "format"); }
SweepVariant parse_sweep_variant(std::string_view name) { return find_in<SweepVariant>(sweep_names, name, "variant"); }

SpgemmVariant parse_spgemm_variant(std::string_view name) {
  return find_in<SpgemmVariant>(spgemm_names, name, "variant");
}

}  // namespace lacuna
