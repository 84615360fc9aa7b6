// Dirichlet conditions, the diagonal and submatrices of a distributed matrix.
#include "distributed/parts.hpp"

#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "distributed/mpi/spread_matrix.hpp"

#include <lacuna/distributed/dirichlet.hpp>
#include <lacuna/distributed/extract.hpp>
#include <lacuna/extract.hpp>

namespace lacuna::distributed {

template <class Scalar, class Space, class Index, class Offset>
void impose_dirichlet(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
                      const std::type_identity_t<InputVector<std::int64_t, Space>>& fixed,
                      const std::type_identity_t<InputVector<Scalar, Space>>& x,
                      const std::type_identity_t<OutputVector<Scalar, Space>>& b) {
  using namespace detail;
  constexpr const char* call = "distributed::impose_dirichlet";
  const auto impose = [&] {
    require_square(call, A.row_partition(), A.column_partition());
    if (overlap(A.local_block().values(), b.view()) || overlap(A.ghost_block().values(), b.view()))
      throw ShapeError(message(call, ": b overlaps the matrix"));
    SpreadBlocks<Scalar, Space, Index, Offset> blocks(A);
    const auto rows = blocks.join(exec);
    fix_unknowns(call, exec, rows, fixed.view(), x.view(), b.view());
    blocks.whole.update_values(exec, rows.matrix.values());
  };
  A.communicator().together(impose, {}, A.row_partition().first());
}

template <class Scalar, class Space, class Index, class Offset>
Vector<Scalar, Space> diagonal(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A) {
  return A.communicator().together([&] {
    detail::require_square("distributed::diagonal", A.row_partition(), A.column_partition());
    return lacuna::diagonal(exec, A.local_block());
  });
}

template <class Scalar, class Space, class Index, class Offset>
Matrix<Scalar, Space, Index, Offset> submatrix(const ExecutionSpaceOf<Space>& exec,
                                               const Matrix<Scalar, Space, Index, Offset>& A,
                                               const std::type_identity_t<InputVector<std::int64_t, Space>>& rows,
                                               const std::type_identity_t<InputVector<std::int64_t, Space>>& columns) {
  using Blocks = detail::SpreadBlocks<Scalar, Space, Index, Offset>;
  return A.communicator().together([&] {
    const auto taken =
        detail::take_submatrix("distributed::submatrix", exec, Blocks(A).join(exec), rows.view(), columns.view());
    return Blocks(exec, taken).whole;
  });
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                     \
  LACUNA_INSTANTIATE(impose_dirichlet<Scalar, Space, Index, Offset>); \
  LACUNA_INSTANTIATE(diagonal<Scalar, Space, Index, Offset>);         \
  LACUNA_INSTANTIATE(submatrix<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::distributed
