#include "bindings/c/arrays.hpp"

#include "base/message.hpp"
#include "device/backend/pointers.hpp"
#include "device/overlap.hpp"

namespace lacuna::c {
namespace {

std::int64_t bytes_in(const lacuna_array& array) {
  const bool narrow = array.type == LACUNA_INT32 || array.type == LACUNA_FLOAT;
  return array.size * (narrow ? 4 : array.type == LACUNA_COMPLEX_DOUBLE ? 16 : 8);
}

void check_place(const char* name, const lacuna_array& array) {
  if (array.space != LACUNA_DEVICE && array.space != LACUNA_HOST) {
    require_space(detail::message("the space of ", name).c_str(), array.space);
  }
  if (array.size == 0) return;
  if (array.data == nullptr)
    throw ArgumentError(
        detail::message(name, " has ", array.size, " elements but a null pointer, or is a Fortran array with gaps"));
  const bool on_device = array.space == LACUNA_DEVICE;
  if (detail::home_of(array.data) == (on_device ? detail::PointerHome::host_only : detail::PointerHome::device_only)) {
    throw ArgumentError(detail::message(name, " is given as a ", on_device ? "device" : "host",
                                        " array, but its memory is the ", on_device ? "host's" : "device's"));
  }
}

}  // namespace

void check_array(const char* name, const lacuna_array& array, lacuna_type type, std::int64_t size, const char* reason) {
  if (array.type != type) {
    throw ArgumentError(detail::message(name, " has the type ", name_of_type(array.type), " but needs ",
                                        name_of_type(type), ", that of the matrix"));
  }
  if (array.size < 0) throw ShapeError(detail::message(name, " has the negative size ", array.size));
  if (array.size != size) {
    throw ShapeError(detail::message(name, " has ", array.size, " elements but needs ", size, ", ", reason));
  }
  check_place(name, array);
}

void check_integers(const char* name, const lacuna_array& array, std::int64_t size, const char* reason) {
  if (array.type != LACUNA_INT32 && array.type != LACUNA_INT64) {
    throw ArgumentError(
        detail::message(name, " has the type ", name_of_type(array.type), " but needs LACUNA_INT32 or LACUNA_INT64"));
  }
  check_array(name, array, array.type, size, reason);
}

void require_apart(const char* first_name, const lacuna_array& first, const char* second_name,
                   const lacuna_array& second) {
  if (detail::overlap(static_cast<const char*>(first.data), bytes_in(first), static_cast<const char*>(second.data),
                      bytes_in(second))) {
    throw ShapeError(detail::message(first_name, " overlaps ", second_name));
  }
}

void copy_array(const lacuna_array& to, const lacuna_array& from) {
  using detail::copy_bytes;
  using Kokkos::HostSpace;
  const auto bytes = static_cast<std::size_t>(bytes_in(from));
  if (to.space == LACUNA_HOST && from.space == LACUNA_HOST) {
    return copy_bytes<HostSpace, HostSpace>(Kokkos::DefaultHostExecutionSpace(), to.data, from.data, bytes);
  }
  const Kokkos::DefaultExecutionSpace exec;
  if (to.space == LACUNA_HOST) return copy_bytes<HostSpace, DefaultSpace>(exec, to.data, from.data, bytes);
  if (from.space == LACUNA_HOST) return copy_bytes<DefaultSpace, HostSpace>(exec, to.data, from.data, bytes);
  copy_bytes<DefaultSpace, DefaultSpace>(exec, to.data, from.data, bytes);
}

}  // namespace lacuna::c

lacuna_array lacuna_host_array(lacuna_type type, const void* data, int64_t size) {
  return {const_cast<void*>(data), size, type, LACUNA_HOST};
}

lacuna_array lacuna_device_array(lacuna_type type, const void* data, int64_t size) {
  return {const_cast<void*>(data), size, type, LACUNA_DEVICE};
}
