// A libFuzzer target for configuration trees. The first line of an input is an assignment, and the rest a tree. Each
// must be refused in one line, or come back the same from its own JSON.
#include "harness.hpp"
#include "solve/catalog.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

/// The real registry needs Kokkos. These have options of every kind, and children.
std::vector<CatalogEntry> registered_methods() {
  return {{MethodRole::preconditioner, "multigrid", "amg", "", DefaultOptions::of<MultigridOptions>},
          {MethodRole::preconditioner, "ilu0", "", "", DefaultOptions::of<IncompleteOptions>},
          {MethodRole::smoother, "chebyshev", "", "", DefaultOptions::of<NoOptions>}};
}

namespace {

template <class Call>
bool succeeds(const Call& call) {
  try {
    call();
    return true;
  } catch (const ArgumentError& error) {
    require(std::string_view(error.what()).find('\n') == std::string_view::npos, "a message is one line");
    return false;
  }
}

void exercise(std::string_view bytes) {
  const std::string_view assignment = bytes.substr(0, bytes.find('\n'));
  Config tree;
  if (!succeeds([&] { tree = Config(std::string(bytes.substr(assignment.size()))); })) return;
  const Config before = tree;
  if (!succeeds([&] { tree.set(assignment); })) require(tree == before, "a refused assignment changes nothing");
  require(Config(tree.to_json()) == tree, "a tree is read back from its JSON");

  Config whole;
  if (!succeeds([&] { whole = complete(tree, MethodRole::solver); })) return;
  require(complete(Config(whole.to_json()), MethodRole::solver) == whole, "a completed tree replays");
  succeeds([&] { return has_option(tree, assignment.substr(0, assignment.find('='))); });
}

}  // namespace
}  // namespace lacuna::detail

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lacuna::detail::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
