// Incomplete LU factorisation with levels of fill. It exists if LACUNA_ENABLE_KOKKOS_KERNELS is defined.
#pragma once

#include <lacuna/incomplete.hpp>

#ifdef LACUNA_ENABLE_KOKKOS_KERNELS

namespace lacuna {

/// The ILU(k) of Kokkos Kernels. Its symbolic phase finds the pattern, on one host thread, and the kernels of Ilu0
/// compute and apply the factors on `exec`. So a bad pivot is an error, and new values never leave the device.
///
/// The pattern always has the diagonal. The constructor waits for every instance, and also throws OverflowError if the
/// factors have too many entries for `Offset`.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Iluk : public IncompleteFactors<Scalar, Space, Index, Offset> {
 public:
  Iluk(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
       const IlukOptions& options = {});
};

LACUNA_DETAIL_SHARED_PLAN(Iluk);

}  // namespace lacuna

#endif
