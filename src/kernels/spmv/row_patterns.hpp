// The storage behind Format::row_patterns. A row's pattern is the list of its columns, each less the row's own index.
// A stencil on a grid has a few dozen, so they stay in the cache, and a product reads little but the caller's values.
#pragma once

#include "kernels/spmv/product.hpp"
#include "kernels/spmv/rules.hpp"
#include "matrix/formats/pattern.hpp"

#include <optional>

namespace lacuna::detail {

/// Fills a pattern up to the width of the table.
inline constexpr std::int32_t no_distance = INT32_MIN;

template <class Space>
struct RowPatterns {
  /// A row's code has its pattern above this many bits. The highest of them says that the row has the columns of the
  /// row before, and the rest give the place of its first entry within its tile.
  static constexpr int start_bits = 12;
  static constexpr std::uint32_t repeats_columns = 1U << (start_bits - 1);
  static_assert(PatternTiles::entries < repeats_columns);
  static constexpr std::int64_t most_patterns = std::int64_t{1} << (32 - start_bits);

  PatternTiles tiles{};
  Vector<std::uint32_t, Space> codes;
  Vector<std::int32_t, Space> distances;  ///< `tiles.width` for each pattern.

  std::int64_t bytes() const { return bytes_of(codes, distances); }
};

/// Nothing if the rows have over `most` patterns, which it finds out early. `admit(bytes)` is called before the table
/// is allocated. The pattern must be valid. Waits for `exec`.
template <class Space, class Index, class Offset>
std::optional<RowPatterns<Space>> find_row_patterns(const ExecutionSpaceOf<Space>& exec,
                                                    const Pattern<Index, Offset>& pattern, const PatternTiles& tiles,
                                                    std::int64_t most, const std::function<void(double)>& admit);

template <class Value, class Space, class Index, class Offset>
struct PatternedCsr {
  Csr<Value, Space, Index, Offset> matrix;
  RowPatterns<Space> patterns;
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply_values(const ExecutionSpaceOf<Space>& exec, const RowPatterns<Space>& patterns,
                     const Pattern<Index, Offset>& pattern, const Value* values, const Product<Scalar, Space>& product);

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply(const ExecutionSpaceOf<Space>& exec, const PatternedCsr<Value, Space, Index, Offset>& A,
              const Product<Scalar, Space>& product) {
  multiply_values(exec, A.patterns, pattern_of(A.matrix), A.matrix.values().data(), product);
}

}  // namespace lacuna::detail
