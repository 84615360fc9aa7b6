// The spaces, Views and scalar types that the rest of the API is written in.
#pragma once

#include <lacuna/config.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

static_assert(KOKKOS_VERSION >= 40700, "Lacuna needs Kokkos 4.7 or later");

namespace lacuna {

/// The memory of Kokkos's default execution space: the GPU's in a GPU build, the host's otherwise.
/// Lacuna is compiled for this space and for `Kokkos::HostSpace`.
using DefaultSpace = Kokkos::DefaultExecutionSpace::memory_space;

/// The execution space that works on data in the memory space `Space`.
template <class Space>
using ExecutionSpaceOf = typename Space::execution_space;

/// A contiguous array.
template <class Value, class Space = DefaultSpace>
using Vector = Kokkos::View<Value*, Space>;

/// A dense matrix, stored column after column.
template <class Scalar, class Space = DefaultSpace>
using Dense = Kokkos::View<Scalar**, Kokkos::LayoutLeft, Space>;

/// The real type beneath a scalar: `double` for both `double` and `Kokkos::complex<double>`.
template <class Scalar>
using RealOf = decltype(Kokkos::abs(Scalar{}));

template <class Scalar>
inline constexpr bool is_complex = !std::is_same_v<Scalar, RealOf<Scalar>>;

#define LACUNA_DETAIL_MATCHES(S, Space, I, O) \
  (std::is_same_v<Scalar, S> && std::is_same_v<Index, I> && std::is_same_v<Offset, O>) ||

/// Whether this build holds kernels for the types; the CMake variable LACUNA_TYPES decides.
template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t>
inline constexpr bool is_compiled = LACUNA_DETAIL_CSR_TYPES(LACUNA_DETAIL_MATCHES, void) false;

#undef LACUNA_DETAIL_MATCHES

namespace detail {

template <class Scalar, class Index>
using WidestOffset = std::conditional_t<is_compiled<Scalar, Index, std::int64_t>, std::int64_t, std::int32_t>;

template <class Scalar, class Space, class Index, class Offset>
constexpr bool require_compiled() {
  static_assert(is_compiled<Scalar, Index, Offset>,
                "Lacuna was built without this scalar, index and offset type. The CMake variable LACUNA_TYPES lists "
                "them, and is " LACUNA_TYPES_STRING);
  static_assert(std::is_same_v<Space, DefaultSpace> || std::is_same_v<Space, Kokkos::HostSpace>,
                "Space must be a memory space: lacuna::DefaultSpace or Kokkos::HostSpace");
  return true;
}

template <class Value, class Space>
class AnyVector;

template <class View>
using ElementOf = typename View::non_const_value_type;

template <class MatrixScalar, class VectorScalar>
constexpr bool require_multipliable() {
  using Wide = std::conditional_t<is_complex<MatrixScalar>, Kokkos::complex<double>, double>;
  static_assert(std::is_same_v<VectorScalar, MatrixScalar> || std::is_same_v<VectorScalar, Wide>,
                "the vectors must have the matrix's scalar type, or its double-precision counterpart");
  return true;
}

KOKKOS_FORCEINLINE_FUNCTION constexpr std::int64_t divide_up(std::int64_t count, std::int64_t step) {
  return (count + step - 1) / step;
}

template <class Exec>
struct CheckedExecutionSpace {
  static_assert(std::is_same_v<Exec, Kokkos::DefaultExecutionSpace> ||
                    std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>,
                "Lacuna runs on instances of Kokkos::DefaultExecutionSpace and Kokkos::DefaultHostExecutionSpace");
  using memory_space = typename Exec::memory_space;
};

}  // namespace detail

/// The memory space in which a call on the execution space `Exec` puts its result.
template <class Exec>
using MemorySpaceOf = typename detail::CheckedExecutionSpace<Exec>::memory_space;

/// The type of a parameter that a call reads. Pass any contiguous rank-1 View; nothing is copied.
template <class Scalar, class Space>
using InputVector = std::type_identity_t<detail::AnyVector<const Scalar, Space>>;

/// The same for a parameter that a call writes.
template <class Scalar, class Space>
using OutputVector = std::type_identity_t<detail::AnyVector<Scalar, Space>>;

}  // namespace lacuna
