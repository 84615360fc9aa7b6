// What follows from the declarations of options: their checks, their JSON and their descriptions.
#pragma once

#include <lacuna/detail/option.hpp>

namespace lacuna::detail {

/// Throws an ArgumentError that starts with `call` for a member that is out of range. It does not look into subtrees.
void check_options(const std::string& call, const Options& options);

/// Sets the members that the tree has keys for. Throws an ArgumentError for any other key or a bad value, whose path is
/// `prefix` and the key.
void read_options(const Config& tree, const Options& options, const std::string& prefix = {});

/// The tree of a method, with every member that is set.
Config write_options(const std::string& type, const Options& options);

/// With the member's present value as the default.
OptionInfo describe(const Option& option);

}  // namespace lacuna::detail
