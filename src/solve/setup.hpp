// What a preconditioner is built from.
#pragma once

#include "device/instantiate.hpp"

#include <lacuna/approximate_inverse.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
class ScaledMatrix;

/// It makes the plans that several methods can share when the first asks for them. Over several ranks all of them make
/// each call, within a `together` of the matrix's ranks.
template <class Scalar, class Space>
class Setup {
 public:
  /// Throws an Error that starts with `call` unless A is square and valid. Waits for the instance.
  Setup(const char* call, const ExecutionSpaceOf<Space>& instance, const AnyMatrix<Scalar, Space>& A,
        bool values_are_fixed);

  ExecutionSpaceOf<Space> exec;
  AnyMatrix<Scalar, Space> matrix;  ///< With its identity. It is spread only over more than one rank.
  bool fixed_values;
  Dense<Scalar, Space> near_null_space = {};                     ///< It may have no columns.
  std::optional<Vector<const std::int32_t, Space>> fields = {};  ///< Of each row, if the caller has given them.
  std::optional<int> sweeps = {};                                ///< What multigrid asks of a smoother.
  bool is_smoother = false;
  bool is_applied_roughly = true;  ///< False if the method is known to get no call of `apply_roughly`.
  bool keeps_symmetry = false;     ///< Whether the method must be symmetric if the matrix is, as for CG.
  distributed::Transfer transfer = distributed::Transfer::automatic;
  ProductFacts facts = {};  ///< Of the product, once there is one.

  /// Copies the vectors. Throws an Error that starts with `call` unless they suit the matrix.
  void set_near_null_space(const char* call, const AnyVectors<const Scalar, Space>& vectors);

  /// The matrix's SpmvPlan. The first call chooses the options, in which `fixed_values` holds only with the promise.
  const Operator<Scalar, Space>& product(SpmvOptions options = {.fixed_values = true});
  /// The matrix over its diagonal. It does not look for changes if `fixed` or the promise says so.
  std::shared_ptr<ScaledMatrix<Scalar, Space>> scaled(const char* call, bool fixed,
                                                      const SpmvOptions& options = {.fixed_values = true});
  /// For a method that must not share the workspace of `scaled`.
  Setup apart() const {
    Setup other = *this;
    other.scaled_.reset();
    other.is_applied_roughly = false;
    return other;
  }
  /// For a matrix that the library has derived from this one, and refreshes itself.
  Setup derived(const AnyMatrix<Scalar, Space>& A) const;
  /// For a method of one process, on the local block.
  Setup local() const;

 private:
  Operator<Scalar, Space> product_;
  std::shared_ptr<ScaledMatrix<Scalar, Space>> scaled_;
};

/// What the ranks must have in common to build one method.
inline std::string settings_of(const Config& tree, std::int64_t near_null_vectors) {
  return tree.to_json() + " with " + std::to_string(near_null_vectors) + " near-null vectors";
}

/// The SpmvPlan of a matrix of either kind.
template <class Scalar, class Space>
Operator<Scalar, Space> plan_product(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                     const SpmvOptions& options, distributed::Transfer transfer, ProductFacts& facts);

/// Goes in the INSTANTIATE of LACUNA_FOR_EACH_SCALAR.
#define LACUNA_INSTANTIATE_BUILD(Method, Scalar, Space) \
  template Built<Scalar, Space> Method::build(Setup<Scalar, Space>&, const Method::Options&);

}  // namespace lacuna::detail
