// Foreseeing that a smoothed prolongator would fill the next level in, without forming that level.
#pragma once

#include "distributed/index_map.hpp"
#include "matrix/formats/pattern.hpp"

namespace lacuna::detail {

template <class Space, class Index, class Offset>
struct MappedPattern {
  Pattern<Index, Offset> pattern;
  const IndexMap<Space>& columns;
};

/// Whether P^T A P or A P is sure to be too dense. It counts the entries of a few of their columns exactly, in one pass
/// over A and two over P. `extended` is P on the columns of A. All ranks make this call, which waits for `exec`.
template <class Space, class Index, class Offset>
bool foresees_fill_in(const ExecutionSpaceOf<Space>& exec, const MappedPattern<Space, Index, Offset>& A,
                      const MappedPattern<Space, Index, Offset>& P,
                      const MappedPattern<Space, Index, Offset>& extended);

}  // namespace lacuna::detail
