// Incomplete factorisations, as preconditioners. The factors are those of the sequential algorithm in
// natural order, to rounding: their product equals A wherever A has an entry.
#pragma once

#include <lacuna/approximate_inverse.hpp>
#include <lacuna/preconditioner_options.hpp>

namespace lacuna {
namespace detail {

struct Ilu0Method {
  using Options = IncompleteOptions;
  static constexpr MethodNames names{"ilu0", "Ilu0", "The exact ILU(0) in natural order, without row exchanges"};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

struct Ic0Method {
  using Options = IncompleteOptions;
  static constexpr MethodNames names{"ic0", "Ic0", "The exact IC(0), from the lower triangle"};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

template <class Scalar, class Space>
struct FactorsModel : PreconditionerModel<Scalar, Space> {
  using PreconditionerModel<Scalar, Space>::PreconditionerModel;
  AnyMatrix<Scalar, Space> factors;
};

}  // namespace detail

/// The base of Ilu0, Ic0 and Iluk. The factors are those of the values that it was last given; a change in place
/// reaches them through `update_values`. A pivot that is missing, not finite, or zero to rounding is a PivotError.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class IncompleteFactors : public ApproximateInverse<Scalar, Space> {
 public:
  /// Ilu0 and Iluk: L below the diagonal, without its ones, and U on and above it. Ic0: L. For reading only.
  Csr<Scalar, Space, Index, Offset> factors() const {
    return this->template model<detail::FactorsModel<Scalar, Space>>().factors.template unchecked_block<Offset>();
  }

 protected:
  template <class Method>
  IncompleteFactors(Method method, const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                    const typename Method::Options& options)
      : IncompleteFactors::ApproximateInverse(method, exec, A, options) {}
};

/// A ~ L * U, in which L has ones on its diagonal. Rows are not exchanged.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Ilu0 : public IncompleteFactors<Scalar, Space, Index, Offset> {
 public:
  Ilu0(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
       const IncompleteOptions& options = {})
      : Ilu0::IncompleteFactors(detail::Ilu0Method(), exec, A, options) {}
};

/// A ~ L * L^H, for a symmetric (Hermitian) positive definite A, of which only the lower triangle is read. A negative
/// pivot is an error too, and can arise even for such a matrix; `relative_shift` is the usual remedy.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Ic0 : public IncompleteFactors<Scalar, Space, Index, Offset> {
 public:
  Ic0(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
      const IncompleteOptions& options = {})
      : Ic0::IncompleteFactors(detail::Ic0Method(), exec, A, options) {}
};

}  // namespace lacuna
