// Keeping the caller's objects within the life of Kokkos.
#pragma once

namespace lacuna::c {

/// The base of every object that the caller holds, by which `lacuna_finalize` knows that one is left.
struct Handle {
  int base = 0;  ///< From which its errors count the rows.

  Handle();
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle();
};

inline int base_of(const Handle* handle) { return handle != nullptr ? handle->base : 0; }

/// Ignores a null pointer.
void destroy(const Handle* object) noexcept;

}  // namespace lacuna::c
