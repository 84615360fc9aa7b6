// LU factorisations that exchange rows, in a build with LACUNA_ENABLE_SUPERLU. SuperLU computes the factors on one host
// thread, in double precision, and the triangular solves apply them on the execution space.
//
// New values are factored afresh, for which `update_values` allocates. A change in place reaches the factors through
// that call alone.
#pragma once

#include <lacuna/approximate_inverse.hpp>
#include <lacuna/preconditioner_options.hpp>

namespace lacuna {
namespace detail {

struct LuMethod {
  using Options = LuOptions;
  static constexpr MethodNames names{"lu", "Lu",
                                     "The sparse LU factors from SuperLU. Over ranks, the first holds them.", "", true};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

struct IlutMethod {
  using Options = IlutOptions;
  static constexpr MethodNames names{"ilut", "Ilut", "Incomplete factors from SuperLU, with a threshold and pivoting"};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

}  // namespace detail

/// The inverse of A, but for rounding. Before it factors, it counts the entries that the factors are likely to have,
/// and throws MemoryError if they would not fit. It throws PivotError if A is exactly singular or not finite, and
/// ArgumentError in a build without SuperLU.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Lu : public ApproximateInverse<Scalar, Space> {
 public:
  Lu(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A, const LuOptions& options = {})
      : Lu::ApproximateInverse(detail::LuMethod(), exec, A, options) {}
};

/// It throws as Lu does, except that it replaces a zero pivot unless a whole row or column of A is zero.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Ilut : public ApproximateInverse<Scalar, Space> {
 public:
  Ilut(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A, const IlutOptions& options = {})
      : Ilut::ApproximateInverse(detail::IlutMethod(), exec, A, options) {}
};

}  // namespace lacuna
