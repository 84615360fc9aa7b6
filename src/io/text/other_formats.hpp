// Files that are not read, but that people are likely to bring.
#pragma once

#include <string>
#include <string_view>

namespace lacuna::detail {

/// What a file that starts so is, and how to turn it into one that can be read. Empty if it is none of those.
std::string describe_other_format(std::string_view start);

}  // namespace lacuna::detail
