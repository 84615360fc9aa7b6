// The Jacobi preconditioner x = D^-1 * b, where D is the diagonal of A.
#pragma once

#include <lacuna/approximate_inverse.hpp>

namespace lacuna {
namespace detail {

struct JacobiMethod {
  using Options = NoOptions;
  static constexpr MethodNames names{"jacobi", "Jacobi",
                                     "Divides by the diagonal. CG does that within its own passes."};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

template <class Scalar, class Space>
struct JacobiModel : PreconditionerModel<Scalar, Space> {
  using PreconditionerModel<Scalar, Space>::PreconditionerModel;
  Vector<Scalar, Space> inverse_diagonal;
};

}  // namespace detail

/// A call uses the diagonal that is in the matrix's arrays.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Jacobi : public ApproximateInverse<Scalar, Space> {
 public:
  Jacobi(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A)
      : Jacobi::ApproximateInverse(detail::JacobiMethod(), exec, A) {}

  /// As of the latest call.
  Vector<const Scalar, Space> inverse_diagonal() const {
    return this->template model<detail::JacobiModel<Scalar, Space>>().inverse_diagonal;
  }
};

}  // namespace lacuna
