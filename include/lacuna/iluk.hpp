// Incomplete LU factorisation with levels of fill. It exists if LACUNA_ENABLE_KOKKOS_KERNELS is defined.
#pragma once

#include <lacuna/error.hpp>
#include <lacuna/incomplete.hpp>

namespace lacuna {
namespace detail {

struct IlukMethod {
  using Options = IlukOptions;
  static constexpr MethodNames names{"iluk", "Iluk", "ILU(k), in a build with Kokkos Kernels"};
  template <class Scalar, class Space>
#ifdef LACUNA_ENABLE_KOKKOS_KERNELS
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
#else
  static Built<Scalar, Space> build(Setup<Scalar, Space>&, const Options&) {
    throw ArgumentError("iluk needs a build with LACUNA_ENABLE_KOKKOS_KERNELS");
  }
#endif
};

}  // namespace detail

#ifdef LACUNA_ENABLE_KOKKOS_KERNELS

/// The ILU(k) of Kokkos Kernels. Its symbolic phase finds the pattern, on one host thread, and the kernels of Ilu0
/// compute and apply the factors on `exec`. So a bad pivot is an error, and new values never leave the device.
///
/// The pattern always has the diagonal. The constructor waits for every instance, and also throws OverflowError if the
/// factors have too many entries for `Offset`.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Iluk : public IncompleteFactors<Scalar, Space, Index, Offset> {
 public:
  Iluk(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A, const IlukOptions& options = {})
      : Iluk::IncompleteFactors(detail::IlukMethod(), exec, A, options) {}
};

#endif

}  // namespace lacuna
