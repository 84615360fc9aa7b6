// The methods that a configuration can name, apart from how they are built.
#pragma once

#include "base/options.hpp"

#include <lacuna/multigrid_options.hpp>
#include <lacuna/preconditioner_options.hpp>
#include <lacuna/solver_options.hpp>

#include <memory>

namespace lacuna::detail {

/// Those of a Krylov method in a tree.
struct KrylovOptions : SolverOptions {
  Config preconditioner = "automatic";

  Options declared() {
    Options all = SolverOptions::declared();
    all.push_back({"preconditioner", Subtree{&preconditioner, MethodRole::preconditioner},
                   "What approximates the inverse of A. Under gmres it may be another solver."});
    return all;
  }
};

/// Options at their defaults, with the struct that they point into.
struct DefaultOptions {
  std::shared_ptr<void> owner;
  Options options;

  template <class Struct>
  static DefaultOptions of() {
    const auto made = std::make_shared<Struct>();
    return {made, made->declared()};
  }
};

struct CatalogEntry {
  MethodRole role;
  std::string type;
  std::string alias;
  const char* help;
  DefaultOptions (*defaults)();
};

/// Of the registry, in its order.
std::vector<CatalogEntry> registered_methods();

/// The method that the tree names where one of this role is wanted. Throws an ArgumentError with the path `prefix` +
/// "type".
const CatalogEntry& find_method(const Config& tree, MethodRole wanted, const std::string& prefix = {});

/// Checks the tree, and returns it with its own name for each method and every default spelt out.
Config complete(const Config& tree, MethodRole wanted, const std::string& prefix = {});

}  // namespace lacuna::detail
