// Between DLPack's arrays and the library's.
#pragma once

#include "bindings/c/arrays.hpp"
#include "bindings/python/runtime.hpp"

#include <lacuna/detail/arguments.hpp>

#include <nanobind/ndarray.h>

namespace lacuna::python {

using Input = nb::ndarray<nb::ro>;
using Output = nb::ndarray<>;

/// A contiguous vector or matrix of the caller's, which keeps nothing alive.
struct Array {
  lacuna_array elements;
  std::int64_t length;
  std::int64_t count;  ///< Of its columns.
  bool by_rows;
  int device;  ///< The GPU, or -1.

  /// Throws ArgumentError for a type, a device or a layout that the library does not have.
  static Array of(const char* name, const Input& array);

  /// Throws ArgumentError unless it has this type, and lies in this space.
  template <class Value, class Space>
  detail::AnyVectors<Value, Space> vectors(const char* name) const {
    require(name, c::type_of<std::remove_const_t<Value>>, !std::is_same_v<Space, Kokkos::HostSpace>, alignof(Value));
    auto* const first = static_cast<Value*>(elements.data);
    return by_rows ? detail::AnyVectors<Value, Space>(first, length, count, count, 1)
                   : detail::vectors_at<Space>(first, length, count);
  }

 private:
  void require(const char* name, lacuna_type type, bool on_gpu, std::size_t alignment) const;
};

/// As NumPy calls it.
const char* dtype_name(lacuna_type type);

/// An array of "numpy", "cupy" or "torch" that shares the memory, and holds `owner`.
nb::object export_array(const std::string& library, const lacuna_array& array,
                        const std::shared_ptr<const void>& owner);

}  // namespace lacuna::python
