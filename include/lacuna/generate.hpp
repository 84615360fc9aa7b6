// Test matrices of any size.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/generator.hpp>

#include <cstdint>

namespace lacuna {

/// A square matrix with a symmetric pattern and a full diagonal. Off the diagonal the values are pseudo-random in
/// (-1.5, -0.5]; on it they are 1.5 times the row's length, so the matrix is strictly diagonally dominant, and positive
/// definite if its values are symmetric. The Poisson families have their stencil's values instead, always symmetric.
/// The matrix depends on the arguments alone, not on the backend or the thread count.
///
/// Runs on `exec`, in its memory space, and waits for it.
/// Throws ArgumentError for a size below 1 or an unsymmetric Poisson matrix, and OverflowError for one that `Index` or
/// `Offset` cannot hold.
template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t, class Exec>
[[nodiscard]] Csr<Scalar, MemorySpaceOf<Exec>, Index, Offset> generate(const Exec& exec, const Generator& generator);

}  // namespace lacuna
