// The check on an option of an enumerated type.
#pragma once

#include "base/message.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

template <class Enumeration>
void require_known(const char* call, const char* name, Enumeration value, Enumeration last) {
  if (value < Enumeration{} || value > last) {
    throw ArgumentError(message(call, ": there is no ", name, ' ', static_cast<int>(value)));
  }
}

}  // namespace lacuna::detail
