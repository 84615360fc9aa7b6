// The symbolic phase of Kokkos Kernels' ILU(k). Its headers are slow to compile, so it runs on the host in one type.
#pragma once

#include <lacuna/types.hpp>

#include <cstddef>
#include <cstdint>

namespace lacuna::detail {

/// `columns` may have room to spare at its end.
struct HostPattern {
  Vector<std::size_t, Kokkos::HostSpace> offsets;
  Vector<std::int32_t, Kokkos::HostSpace> columns;
};

/// The rows are sorted, and both factors have the diagonal.
struct FactorPatterns {
  HostPattern lower;
  HostPattern upper;
};

/// A is valid and square. Throws MemoryError.
FactorPatterns fill_pattern(const HostPattern& A, int fill_level);

}  // namespace lacuna::detail
