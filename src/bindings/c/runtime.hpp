// Keeping the caller's objects within the life of Kokkos.
#pragma once

namespace lacuna::c {

/// The base of every object that the caller holds, by which `lacuna_finalize` knows that one is left.
class Counted {
 public:
  Counted();
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted();
};

/// Ignores a null pointer.
void destroy(const Counted* object) noexcept;

}  // namespace lacuna::c
