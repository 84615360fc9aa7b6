// The version of the library that a program runs with. That of the headers is in <lacuna/config.h>.
#pragma once

#include <lacuna/config.h>

#include <string_view>

namespace lacuna {

struct Version {
  int number = 0;                ///< As LACUNA_VERSION.
  std::string_view string = {};  ///< As LACUNA_VERSION_STRING.
};

Version version();

}  // namespace lacuna
