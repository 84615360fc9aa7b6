#include "solve/registry.hpp"

#include "solve/choice_rules.hpp"
#include "solve/precondition/fields.hpp"
#include "solve/precondition/smoothing.hpp"
#include "solve/precondition/subdomain.hpp"

#include <lacuna/preconditioners.hpp>
#include <lacuna/solver.hpp>

namespace lacuna::detail {

/// Calls `visit(Method())` for each method of a registry.
template <class Methods, class Visit>
static void for_each_method(const Visit& visit) {
  std::apply([&](auto... methods) { (visit(methods), ...); }, Methods());
}

std::vector<CatalogEntry> registered_methods() {
  std::vector<CatalogEntry> entries;
  MethodRole role = MethodRole::preconditioner;
  const auto add = [&]<class Method>(Method) {
    entries.push_back({role, Method::names.type, Method::names.alias, Method::names.help,
                       DefaultOptions::of<typename Method::Options>});
  };
  for_each_method<Preconditioners>(add);
  role = MethodRole::smoother;
  for_each_method<Smoothers>(add);
  return entries;
}

template <class Methods, class Scalar, class Space>
static Built<Scalar, Space> build_among(Setup<Scalar, Space>& setup, const CatalogEntry& entry, const Config& tree) {
  Built<Scalar, Space> built;
  for_each_method<Methods>([&]<class Method>(Method) {
    if (entry.type != Method::names.type) return;
    typename Method::Options options;
    read_options(tree, options.declared());
    const auto build = [&](Setup<Scalar, Space>& from) { return Method::build(from, options); };
    int overlap = 0;
    if constexpr (requires { options.overlap; }) overlap = options.overlap;
    built = Method::names.spans_ranks ? build(setup) : on_subdomains<Scalar, Space>(setup, overlap, build);
  });
  return built;
}

template <class Scalar, class Space>
Built<Scalar, Space> build_preconditioner(Setup<Scalar, Space>& setup, const Config& tree) {
  return build_among<Preconditioners>(setup, find_method(tree, MethodRole::preconditioner), tree);
}

template <class Scalar, class Space>
Operator<Scalar, Space> build_block(Setup<Scalar, Space>& setup, const Config& tree) {
  const CatalogEntry& entry = find_method(tree, MethodRole::preconditioner);
  if (entry.role == MethodRole::solver) {
    return Solver<Scalar, Space>(
        setup.exec, setup.matrix, tree,
        {setup.near_null_space, true, {}, setup.transfer, setup.fields.value_or(Vector<const std::int32_t, Space>())});
  }
  const bool is_saddle_point = entry.type == "automatic" && count_diagonal_signs(setup.exec, setup.matrix).zeros > 0;
  const Config chosen = entry.type != "automatic" ? tree : handed_on(tree, is_saddle_point ? "schur" : "multigrid");
  return OperatorAccess::from_model(build_preconditioner(setup, chosen), Operator<Scalar, Space>());
}

template <class Scalar, class Space>
Built<Scalar, Space> build_smoother(Setup<Scalar, Space>& setup, const Config& tree) {
  const CatalogEntry& entry = find_method(tree, MethodRole::smoother);
  setup.is_smoother = true;
  Setup<Scalar, Space> own = setup.apart();
  const auto M = entry.role == MethodRole::smoother ? build_among<Smoothers>(setup, entry, tree)
                                                    : build_among<Preconditioners>(own, entry, tree);
  return dynamic_cast<Smoothing<Scalar, Space>*>(M.get()) != nullptr ? M : richardson(setup, M);
}

#define INSTANTIATE(Scalar, Space, ...)                                                     \
  template Built<Scalar, Space> build_preconditioner(Setup<Scalar, Space>&, const Config&); \
  LACUNA_INSTANTIATE(build_block<Scalar, Space>);                                           \
  template Built<Scalar, Space> build_smoother(Setup<Scalar, Space>&, const Config&);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
