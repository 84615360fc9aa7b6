// Sorting within rows.
#pragma once

#include <cstdint>

namespace lacuna::detail {

/// Sorts each row's pairs (columns[k], sources[k]) in place. The sources are distinct, so the result does not depend on
/// the order given. The work is balanced whatever the row lengths. Waits for `exec`.
template <class Exec, class Index, class Offset>
void sort_rows(const Exec& exec, Index rows, Offset nnz, const Offset* offsets, Index* columns, Offset* sources);

}  // namespace lacuna::detail
