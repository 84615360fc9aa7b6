// The caller's arrays: checking them, and bringing them to where the work runs.
#pragma once

#include "bindings/c/constants.hpp"

#include <lacuna/detail/memory.hpp>

namespace lacuna::c {

/// Throws unless the array has this type and size and lies where it says. `reason` explains the size.
void check_array(const char* name, const lacuna_array& array, lacuna_type type, std::int64_t size, const char* reason);
/// The same for either integer type.
void check_integers(const char* name, const lacuna_array& array, std::int64_t size, const char* reason);
/// Throws ShapeError if two checked arrays share memory.
void require_apart(const char* first_name, const lacuna_array& first, const char* second_name,
                   const lacuna_array& second);

/// Between checked arrays of one type and size. Waits.
void copy_array(const lacuna_array& to, const lacuna_array& from);

template <class View>
lacuna_array array_of(const View& view) {
  const auto make = lies_in<typename View::memory_space>(LACUNA_HOST) ? lacuna_host_array : lacuna_device_array;
  return make(type_of<detail::ElementOf<View>>, view.data(), static_cast<std::int64_t>(view.size()));
}

/// Gives a checked array as a View in `Space`: the array itself if it can, and otherwise a buffer that is kept for
/// the next array of that size.
template <class Value, class Space>
class Staging {
 public:
  /// Unless `is_read`, the View's elements mean nothing.
  Vector<Value, Space> open(const lacuna_array& array, bool is_read = true) {
    if (serves_itself(array)) return Vector<Value, Space>(static_cast<Value*>(array.data), array.size);
    if (static_cast<std::int64_t>(buffer_.size()) != array.size) {
      buffer_ = detail::allocate<Value>(ExecutionSpaceOf<Space>(), "lacuna::c::staging", array.size);
    }
    if (is_read) copy_array(array_of(buffer_), array);
    return buffer_;
  }

  /// Waits for the work on the View, after which the array holds its result.
  void write_back(const lacuna_array& array) const {
    ExecutionSpaceOf<Space>().fence("lacuna::c::write_back");
    if (!serves_itself(array)) copy_array(array, array_of(buffer_));
  }

  // Kokkos aligns a complex number to its whole size, and C and Fortran to half of it.
  static bool serves_itself(const lacuna_array& array) {
    return lies_in<Space>(array.space) && reinterpret_cast<std::uintptr_t>(array.data) % alignof(Value) == 0;
  }

 private:
  Vector<Value, Space> buffer_;
};

}  // namespace lacuna::c
