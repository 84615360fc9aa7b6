#include "kernels/sweep/split_matrix.hpp"

#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/overlap.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
void SplitMatrix<Scalar, Space, Index, Offset>::check_pivots(const char* call, const Exec& exec,
                                                             const Matrix& A) const {
  if (unit_diagonal) return;
  const Offset* const splits = split.splits.data();
  const Scalar* const values = A.values().data();
  const auto first = tally_indices<FirstIndex>(
      "lacuna::sweep::check_pivots", exec, A.rows(), KOKKOS_LAMBDA(std::int64_t row, FirstIndex & fault) {
        if (splits[row] < 0 || values[splits[row]] == Scalar(0)) fault.note(row);
      });
  if (!first.found()) return;
  const char* const fault =
      fetch(exec, splits + first.index) < 0 ? " has no diagonal entry" : " has a zero on the diagonal";
  throw PivotError(message(call, ": row ", first.index, fault, " (rows count from 0)"), first.index);
}

template <class Scalar, class Space>
bool check_sweep_vectors(const char* call, std::int64_t rows, const Vector<Scalar, Space>& values,
                         const AnyVectors<const Scalar, Space>& b, const AnyVectors<Scalar, Space>& x) {
  require_extent(call, "b", b.length, rows, "one for each row");
  require_extent(call, "x", x.length, rows, "one for each row");
  require_size(call, "x", x.length, x.count, rows, b.count);
  if (overlap(values.data(), values.size(), x.data, span_of(x))) {
    throw ShapeError(message(call, ": x overlaps the values of the matrix"));
  }
  if (!overlap(b, x)) return false;
  if (b.data == x.data && (rows == 1 || b.element_stride == x.element_stride) &&
      (x.count == 1 || b.vector_stride == x.vector_stride)) {
    return true;
  }
  throw ShapeError(message(call, ": x overlaps b without being the same"));
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template struct SplitMatrix<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

#define INSTANTIATE_SPACE(Scalar, Space) LACUNA_INSTANTIATE(check_sweep_vectors<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE_SPACE)

}  // namespace lacuna::detail
