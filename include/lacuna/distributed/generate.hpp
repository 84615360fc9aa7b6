// The test matrices of <lacuna/generate.hpp>, of which each rank makes its own rows only.
#pragma once

#include <lacuna/distributed/matrix.hpp>
#include <lacuna/generator.hpp>

#include <cstdint>

namespace lacuna::distributed {

/// The rows and columns of the whole matrix. It is a local call. Throws as `generate` does.
[[nodiscard]] std::int64_t generated_size(const Generator& generator);

/// The same matrix on any number of ranks. The families on grids may have up to 2^53 rows. For rmat, chains and circuit
/// every rank goes through all edges, so they keep the limit of 32-bit indices. Waits for `exec`. Throws as
/// lacuna::generate does, and ShapeError unless the partition has the matrix's size.
template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t, class Exec>
[[nodiscard]] Matrix<Scalar, MemorySpaceOf<Exec>, Index, Offset> generate(const Exec& exec, const Partition& rows,
                                                                          const Generator& generator);

/// In even parts, each of whole nodes.
template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t, class Exec>
[[nodiscard]] auto generate(const Exec& exec, const Communicator& comm, const Generator& generator) {
  const std::int64_t size = comm.together([&] { return generated_size(generator); });
  const auto rows = Partition::even(comm, size, generator.family == MatrixFamily::fem3 ? 3 : 1);
  return generate<Scalar, Index, Offset>(exec, rows, generator);
}

}  // namespace lacuna::distributed
