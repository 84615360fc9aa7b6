// The check on an array of values that a plan is given.
#pragma once

#include "base/message.hpp"
#include "device/overlap.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

/// Throws a ShapeError that starts with `call` unless there are `count` values for the matrix `name`, all of them apart
/// from those that the call writes.
template <class Scalar, class Space>
void require_new_values(const char* call, const char* name, const Vector<const Scalar, Space>& values,
                        std::int64_t count, const Vector<Scalar, Space>& result) {
  if (static_cast<std::int64_t>(values.size()) != count) {
    throw ShapeError(
        message(call, ": there are ", values.size(), " values for ", name, ", which has ", count, " entries"));
  }
  if (overlap(values, result))
    throw ShapeError(message(call, ": the values of ", name, " overlap those of the result"));
}

}  // namespace lacuna::detail
