// The Chebyshev preconditioner: a fixed number of steps on D^-1 * A * x = D^-1 * b from x = 0, where D is the diagonal
// of A. It needs no dot product, and suits matrices whose eigenvalues are real and of one sign. If A is symmetric
// (Hermitian) and definite, so is it.
#pragma once

#include <lacuna/approximate_inverse.hpp>
#include <lacuna/preconditioner_options.hpp>

namespace lacuna {
namespace detail {

struct ChebyshevMethod {
  using Options = ChebyshevOptions;
  static constexpr MethodNames names{"chebyshev", "Chebyshev",
                                     "A polynomial in the matrix over its diagonal, with no dot product", "", true};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

template <class Scalar, class Space>
struct ChebyshevModel : PreconditionerModel<Scalar, Space> {
  using PreconditionerModel<Scalar, Space>::PreconditionerModel;
  double upper_bound = 0;
};

}  // namespace detail

/// It holds an SpmvPlan of the matrix. The bound on the eigenvalues is estimated again by `update_values`, and by a
/// solver that finds the values changed.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Chebyshev : public ApproximateInverse<Scalar, Space> {
 public:
  Chebyshev(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
            const ChebyshevOptions& options = {})
      : Chebyshev::ApproximateInverse(detail::ChebyshevMethod(), exec, A, options) {}
  /// The polynomial in the whole matrix. All ranks make each call.
  Chebyshev(const ExecutionSpaceOf<Space>& exec, const distributed::Matrix<Scalar, Space, Index, Offset>& A,
            const ChebyshevOptions& options = {})
      : Chebyshev::ApproximateInverse(detail::ChebyshevMethod(), exec, A, options) {}

  /// The upper bound that is in use.
  double largest_eigenvalue() const {
    return this->template model<detail::ChebyshevModel<Scalar, Space>>().upper_bound;
  }
};

}  // namespace lacuna
