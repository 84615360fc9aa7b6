// Which of a matrix and its transposes a plan works with.
#pragma once

namespace lacuna {

/// op(A).
enum class Operation { none, transpose, conjugate_transpose };

}  // namespace lacuna
