#include "solve/catalog.hpp"

#include "base/message.hpp"

#include <lacuna/error.hpp>

#include <algorithm>

namespace lacuna {
namespace detail {
namespace {

/// Each of the preconditioners that may be chosen gets its own.
struct AutomaticOptions {
  MultigridOptions multigrid;
  IncompleteOptions ilu0;

  Options declared() {
    Options all = multigrid.declared();
    std::ranges::copy(ilu0.declared(), std::back_inserter(all));
    return all;
  }
};

const std::vector<CatalogEntry>& catalog() {
  static const auto all = [] {
    using enum MethodRole;
    const auto krylov = DefaultOptions::of<KrylovOptions>;
    std::vector<CatalogEntry> entries = {
        {solver, "automatic", "auto", "Chooses from the matrix, and goes on to another method if one fails", krylov},
        {solver, "cg", "", "Conjugate gradients, for a matrix and a preconditioner that are symmetric and definite",
         krylov},
        {solver, "bicgstab", "", "BiCGStab, for any matrix", krylov},
        {solver, "gmres", "", "Restarted flexible GMRES, for any matrix", krylov},
        {solver, "minres", "", "MINRES, for a symmetric matrix and a preconditioner that is also definite", krylov},
        {solver, "direct", "", "The factors of lu, whose solution GMRES checks and refines", krylov},
        {preconditioner, "automatic", "auto",
         "Chooses from the matrix and the solver. It takes the options of multigrid and ilu0, and hands them on.",
         DefaultOptions::of<AutomaticOptions>},
        {preconditioner, "none", "", "Leaves the system as it is", DefaultOptions::of<NoOptions>}};
    std::ranges::copy(registered_methods(), std::back_inserter(entries));
    return entries;
  }();
  return all;
}

/// Whether a method can stand in for one of another role.
bool serves_as(const CatalogEntry& method, MethodRole wanted) {
  const bool one_above = static_cast<int>(method.role) + 1 == static_cast<int>(wanted);
  return one_above && method.type != "automatic" && method.type != "none";
}

}  // namespace

const CatalogEntry& find_method(const Config& tree, MethodRole wanted, const std::string& prefix) {
  const std::string type = tree.type() == "auto" ? "automatic" : tree.type();
  std::vector<std::string> known;
  for (const bool own_role : {true, false}) {
    for (const CatalogEntry& method : catalog()) {
      if (own_role ? method.role != wanted : !serves_as(method, wanted)) continue;
      if (type == method.type || (type == method.alias && !type.empty())) return method;
      if (std::ranges::count(known, method.type) == 0) known.push_back(method.type);
    }
  }
  throw ArgumentError(message("config: ", prefix, "type is ", quote(type), " but must be a ", to_string(wanted), ": ",
                              listed(known, " or ")));
}

Config complete(const Config& tree, MethodRole wanted, const std::string& prefix) {
  const CatalogEntry& method = find_method(tree, wanted, prefix);
  const DefaultOptions filled = method.defaults();
  read_options(tree, filled.options, prefix);
  for (const Option& option : filled.options) {
    if (const auto* const child = std::get_if<Subtree>(&option.member)) {
      *child->member = complete(*child->member, child->role, prefix + option.name + '.');
      if (const std::string type = child->member->type();
          method.type == "direct" && type != "lu" && type != "automatic")
        throw ArgumentError(
            message("config: ", prefix, "preconditioner.type is ", quote(type), " but must be lu under direct"));
    }
  }
  return write_options(method.type, filled.options);
}

static bool has_option(const Config& tree, MethodRole role, std::string_view path) {
  const std::string_view key = path.substr(0, path.find('.'));
  const DefaultOptions known = find_method(tree, role).defaults();
  const auto option = std::ranges::find(known.options, key, &Option::name);
  if (option == known.options.end() || key == path) return option != known.options.end();
  const auto* const child = std::get_if<Subtree>(&option->member);
  return child != nullptr && has_option(tree.get(key).value_or(""), child->role, path.substr(key.size() + 1));
}

}  // namespace detail

void validate(const Config& solver) { detail::complete(solver, MethodRole::solver); }

bool has_option(const Config& solver, std::string_view path) {
  validate(solver);
  return detail::has_option(solver, MethodRole::solver, path);
}

std::vector<MethodInfo> list_methods() {
  std::vector<MethodInfo> all;
  for (const detail::CatalogEntry& method : detail::catalog()) {
    MethodInfo& info = all.emplace_back(MethodInfo{method.role, method.type, method.alias, method.help, {}});
    if (method.role == MethodRole::preconditioner && method.type == "automatic") continue;
    const detail::DefaultOptions defaults = method.defaults();
    for (const detail::Option& option : defaults.options) info.options.push_back(detail::describe(option));
  }
  return all;
}

}  // namespace lacuna
