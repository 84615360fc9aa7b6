// From exceptions to a status and a message.
#pragma once

#include "device/backend/host_threads.hpp"

#include <lacuna/lacuna.h>
#include <lacuna/error.hpp>

#include <string>

namespace lacuna::c {

/// For the statuses that the C++ API has no class for.
class StatusError : public Error {
 public:
  StatusError(lacuna_status status, const std::string& message) : Error(message), status_(status) {}

  lacuna_status status() const { return status_; }

 private:
  lacuna_status status_;
};

/// Records the exception that is being handled for `lacuna_error_message`, with its row counted from `base`.
lacuna_status report_exception(const char* call, int base) noexcept;

/// Throws unless Kokkos is running.
void require_running();

/// The body of a C function. `base` is that of the matrix which it works on.
template <class Body>
lacuna_status guarded(const char* call, int base, const Body& body) noexcept {
  try {
    require_running();
    const detail::KeepThreadSettings callers_settings;
    body();
    return LACUNA_SUCCESS;
  } catch (...) {
    return report_exception(call, base);
  }
}

/// Throws ArgumentError for a null pointer.
template <class Value>
Value& required(const char* name, Value* pointer) {
  if (pointer == nullptr) throw ArgumentError(std::string(name) + " is null");
  return *pointer;
}

template <class Options>
Options or_defaults(const Options* options) {
  return options != nullptr ? *options : Options{};
}

}  // namespace lacuna::c
