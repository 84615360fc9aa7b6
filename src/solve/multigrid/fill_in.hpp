// Foreseeing that a smoothed prolongator would fill the next level in, without forming that level.
#pragma once

#include "matrix/formats/pattern.hpp"

namespace lacuna::detail {

/// Whether P^T A P or A P is sure to be too dense. It counts the entries of a few of their columns exactly, in one pass
/// over A and two over P, and waits for `exec`.
template <class Exec, class Index, class Offset>
bool foresees_fill_in(const Exec& exec, const Pattern<Index, Offset>& A, const Pattern<Index, Offset>& P);

}  // namespace lacuna::detail
