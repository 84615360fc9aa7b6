// What a preconditioner is built from.
#pragma once

#include "device/instantiate.hpp"

#include <lacuna/approximate_inverse.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
class ScaledMatrix;

/// It makes the plans that several methods can share when the first asks for them.
template <class Scalar, class Space>
class Setup {
 public:
  /// Throws an Error that starts with `call` unless A is square and valid. Waits for the instance.
  Setup(const char* call, const ExecutionSpaceOf<Space>& instance, const AnyMatrix<Scalar, Space>& A,
        bool values_are_fixed);

  ExecutionSpaceOf<Space> exec;
  AnyMatrix<Scalar, Space> matrix;  ///< The local block, with its identity.
  bool fixed_values;
  Dense<Scalar, Space> near_null_space = {};  ///< It may have no columns.
  std::optional<int> sweeps = {};             ///< What multigrid asks of a smoother.
  Format format = Format::automatic;          ///< Of the product, once there is one.

  /// Copies the vectors. Throws an Error that starts with `call` unless they suit the matrix.
  void set_near_null_space(const char* call, const AnyVectors<const Scalar, Space>& vectors);

  /// The matrix's SpmvPlan. The first call chooses the options, apart from the promise.
  const Operator<Scalar, Space>& product(SpmvOptions options = {});
  /// The matrix over its diagonal. It does not look for changes if `fixed` or the promise says so.
  std::shared_ptr<ScaledMatrix<Scalar, Space>> scaled(const char* call, bool fixed, const SpmvOptions& options = {});
  /// For a method that must not share the workspace of `scaled`.
  Setup apart() const {
    Setup other = *this;
    other.scaled_.reset();
    return other;
  }

 private:
  Operator<Scalar, Space> product_;
  std::shared_ptr<ScaledMatrix<Scalar, Space>> scaled_;
};

/// Goes in the INSTANTIATE of LACUNA_FOR_EACH_SCALAR.
#define LACUNA_INSTANTIATE_BUILD(Method, Scalar, Space) \
  template Built<Scalar, Space> Method::build(Setup<Scalar, Space>&, const Method::Options&);

}  // namespace lacuna::detail
