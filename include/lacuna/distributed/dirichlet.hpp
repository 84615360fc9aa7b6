// Dirichlet conditions in a distributed system.
#pragma once

#include <lacuna/distributed/matrix.hpp>

#include <type_traits>

namespace lacuna::distributed {

/// As lacuna::impose_dirichlet. `fixed` has global indices, which any rank may list. x and b are this rank's parts, so
/// the owner of an unknown gives its value. Also throws ShapeError unless A's columns are spread as its rows are.
template <class Scalar, class Space, class Index, class Offset>
void impose_dirichlet(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
                      const std::type_identity_t<InputVector<std::int64_t, Space>>& fixed,
                      const std::type_identity_t<InputVector<Scalar, Space>>& x,
                      const std::type_identity_t<OutputVector<Scalar, Space>>& b);

}  // namespace lacuna::distributed
