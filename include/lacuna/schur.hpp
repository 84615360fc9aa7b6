// A block preconditioner for saddle points, such as those of incompressible flow and of mixed elements.
#pragma once

#include <lacuna/approximate_inverse.hpp>
#include <lacuna/preconditioner_options.hpp>

namespace lacuna {
namespace detail {

struct SchurMethod {
  using Options = SchurOptions;
  static constexpr MethodNames names{"schur", "Schur",
                                     "Two blocks and an approximate Schur complement, for saddle points", "", true};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

}  // namespace detail

/// The second field has the rows whose diagonal is zero, or has the sign that fewer have; a Solver also takes the
/// caller's fields. It works on copies of the blocks, which a change in place reaches through `update_values`. After a
/// PivotError from that call, the first block may have the new values. Also throws PivotError if a field is empty.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Schur : public ApproximateInverse<Scalar, Space> {
 public:
  Schur(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
        const SchurOptions& options = {})
      : Schur::ApproximateInverse(detail::SchurMethod(), exec, A, options) {}
};

}  // namespace lacuna
