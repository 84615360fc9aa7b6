// Which rows of a saddle point are its constraints.
#pragma once

#include "solve/setup.hpp"

namespace lacuna::detail {

/// Of all ranks. A row with nothing beside its diagonal has no sign to tell, and counts for neither.
struct DiagonalSigns {
  std::int64_t zeros = 0;
  std::int64_t positive = 0;
  std::int64_t negative = 0;

  KOKKOS_FUNCTION void merge(const DiagonalSigns& other) {
    zeros += other.zeros;
    positive += other.positive;
    negative += other.negative;
  }
  /// The one that more rows have.
  int sign() const { return negative > positive ? -1 : 1; }
  std::int64_t constraints() const { return zeros + std::min(positive, negative); }
};

/// A copy. Throws ShapeError unless each row has one, and ArgumentError if one is negative. It does not communicate.
template <class Space>
Vector<const std::int32_t, Space> checked_fields(const ExecutionSpaceOf<Space>& exec,
                                                 const Vector<const std::int32_t, Space>& fields, std::int64_t rows);

// All ranks make each call, which waits for the instance.

template <class Scalar, class Space>
DiagonalSigns count_diagonal_signs(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A);

/// The caller's, or else 1 for a constraint and 0 for any other row.
template <class Scalar, class Space>
Vector<const std::int32_t, Space> find_fields(const Setup<Scalar, Space>& setup);

}  // namespace lacuna::detail
