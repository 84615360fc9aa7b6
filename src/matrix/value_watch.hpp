// Noticing that an array of values has changed, by a 64-bit hash of its bits. That reads the array once, which costs
// half as much as a comparison with a copy, and several times less than refilling a sorted one.
#pragma once

#include <lacuna/detail/any_matrix.hpp>
#include <lacuna/detail/memory.hpp>

#include <array>
#include <cstdint>

namespace lacuna::detail {

/// Lets a kernel ask whether the values have changed, so that the host need not wait. By default they have.
struct Change {
  const std::uint64_t* hashes = nullptr;

  KOKKOS_FUNCTION bool happened() const { return hashes == nullptr || hashes[0] != hashes[1]; }
};

template <class Scalar, class Space>
class ValueWatch {
 public:
  using Exec = ExecutionSpaceOf<Space>;

  /// Waits for `exec`.
  ValueWatch(const Exec& exec, const Vector<Scalar, Space>& values);

  /// Enqueues the comparison with the values of the last look.
  Change look(const Exec& exec, const Vector<Scalar, Space>& values);
  /// Looks, waits for `exec`, and returns the hash.
  std::uint64_t read(const Exec& exec, const Vector<Scalar, Space>& values);

 private:
  Vector<std::uint64_t, Space> hashes_;  ///< Of the last two looks.
  int latest_ = 0;
};

/// Of a rank's own block and of its ghost columns.
using ValueHashes = std::array<std::uint64_t, 2>;

/// Waits for `exec`.
template <class Scalar, class Space>
ValueHashes read_hashes(const ExecutionSpaceOf<Space>& exec, ValueWatch<Scalar, Space>& watch,
                        const AnyMatrix<Scalar, Space>& A) {
  return {watch.read(exec, A.values()), A.spread() ? watch.read(exec, A.spread()->ghost_values()) : 0};
}

}  // namespace lacuna::detail
