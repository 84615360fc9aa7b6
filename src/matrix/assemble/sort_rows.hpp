// Sorting within rows.
#pragma once

#include <cstdint>

namespace lacuna::detail {

/// Sorts each row's pairs (columns[k], sources[k]) in place. The sources are distinct, so the result does not depend on
/// the order given. The work is balanced whatever the row lengths. Waits for `exec`.
template <class Exec, class Index, class Offset>
void sort_rows(const Exec& exec, Index rows, Offset nnz, const Offset* offsets, Index* columns, Offset* sources);

/// The most that `sort_rows` allocates: a second copy of the pairs, and a list of the long rows' chunks.
template <class Index, class Offset>
constexpr std::int64_t sort_rows_bytes(std::int64_t rows, std::int64_t nnz) {
  constexpr std::int64_t offset_bytes = sizeof(Offset);
  const std::int64_t chunk_bytes = 3 * offset_bytes * (nnz / 16);
  return chunk_bytes + offset_bytes * (rows + 1) + nnz * (offset_bytes + std::int64_t{sizeof(Index)});
}

}  // namespace lacuna::detail
