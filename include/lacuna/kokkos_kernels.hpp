// The matrices of Kokkos Kernels, and so the local matrices of Trilinos, as Lacuna's, and the reverse.
//
// Nothing is copied, read or launched. The result shares the arrays and keeps managed ones alive, so values written
// through either matrix show in both. Lacuna's plans need sorted rows, and check that; Kokkos Kernels does not promise
// them, and has `sort_crs_matrix`.
#pragma once

#include <lacuna/bsr.hpp>
#include <lacuna/csr.hpp>
#include <lacuna/detail/shared_view.hpp>
#include <lacuna/iluk.hpp>

#ifndef LACUNA_ENABLE_KOKKOS_KERNELS
#error "Lacuna was built without Kokkos Kernels; set the CMake variable LACUNA_ENABLE_KOKKOS_KERNELS"
#endif

#include <KokkosSparse_BsrMatrix.hpp>
#include <KokkosSparse_CrsMatrix.hpp>

#include <cstdint>
#include <type_traits>

namespace lacuna {
namespace detail {

/// Lacuna's counterparts of the types in a matrix of Kokkos Kernels.
template <class Foreign>
struct NativeTypes {
  using Scalar = typename Foreign::value_type;
  using Index = typename Foreign::non_const_ordinal_type;
  using Offset = std::conditional_t<sizeof(typename Foreign::size_type) == 4, std::int32_t, std::int64_t>;
  // Memory that the device shares with the host counts as the device's.
  using Space = std::conditional_t<Kokkos::SpaceAccessibility<DefaultSpace, typename Foreign::memory_space>::assignable,
                                   DefaultSpace, Kokkos::HostSpace>;
  static_assert(!std::is_const_v<Scalar>, "a Lacuna matrix needs values that are not const");

  static auto offsets(const Foreign& A) { return reinterpret_view<Vector<const Offset, Space>>(A.graph.row_map); }
  static auto columns(const Foreign& A) { return reinterpret_view<Vector<const Index, Space>>(A.graph.entries); }
  static auto values(const Foreign& A) { return reinterpret_view<Vector<Scalar, Space>>(A.values); }
};

/// `Asked` is a whole matrix type, the type of its offsets, or void.
template <template <class, class, class, class, class> class Foreign, class Asked, class Matrix>
using ForeignMatrix =
    std::conditional_t<std::is_class_v<Asked>, Asked,
                       Foreign<typename Matrix::scalar_type, typename Matrix::index_type,
                               Kokkos::Device<typename Matrix::execution_space, typename Matrix::memory_space>, void,
                               std::conditional_t<std::is_integral_v<Asked>, Asked, typename Matrix::offset_type>>>;

/// The remaining arguments are those that `Foreign`'s constructor takes after the arrays.
template <class Foreign, class Matrix, class... Rest>
Foreign share_arrays(const Matrix& A, typename Matrix::index_type rows, typename Matrix::index_type cols,
                     Rest... rest) {
  static_assert(std::is_same_v<typename Foreign::non_const_value_type, typename Matrix::scalar_type> &&
                    std::is_same_v<typename Foreign::non_const_ordinal_type, typename Matrix::index_type>,
                "the two matrix types must have the same scalar and the same index type");
  static_assert(sizeof(typename Foreign::size_type) == sizeof(typename Matrix::offset_type),
                "the offsets must have the same width; std::size_t needs a Lacuna matrix with std::int64_t offsets");
  return Foreign("lacuna", rows, cols, A.columns().size(), reinterpret_view<typename Foreign::values_type>(A.values()),
                 reinterpret_view<typename Foreign::row_map_type>(A.offsets()),
                 reinterpret_view<typename Foreign::index_type>(A.columns()), rest...);
}

}  // namespace detail

/// Offsets of type `std::size_t` become `std::int64_t`. Throws as the constructor of Csr does.
template <class Scalar, class Ordinal, class Device, class Traits, class Size>
[[nodiscard]] auto as_csr(const KokkosSparse::CrsMatrix<Scalar, Ordinal, Device, Traits, Size>& A) {
  using T = detail::NativeTypes<std::remove_cvref_t<decltype(A)>>;
  return Csr<typename T::Scalar, typename T::Space, typename T::Index, typename T::Offset>(
      A.numRows(), A.numCols(), T::offsets(A), T::columns(A), T::values(A));
}

/// The same for blocks. The result has no `entry_bits`, so `to_csr` leaves out the zeros in a block.
template <class Scalar, class Ordinal, class Device, class Traits, class Size>
[[nodiscard]] auto as_bsr(const KokkosSparse::Experimental::BsrMatrix<Scalar, Ordinal, Device, Traits, Size>& A) {
  using T = detail::NativeTypes<std::remove_cvref_t<decltype(A)>>;
  const std::int64_t size = A.blockDim();
  return Bsr<typename T::Scalar, typename T::Space, typename T::Index, typename T::Offset>(
      size * A.numRows(), size * A.numCols(), A.blockDim(), T::offsets(A), T::columns(A), T::values(A));
}

/// A CrsMatrix. `Asked` is the type that is wanted, or only the type of its offsets, such as `std::size_t`. Its columns
/// are writable, but must not change while a plan of A lives.
template <class Asked = void, class Scalar, class Space, class Index, class Offset>
[[nodiscard]] auto as_kokkos_kernels(const Csr<Scalar, Space, Index, Offset>& A) {
  using Foreign = detail::ForeignMatrix<KokkosSparse::CrsMatrix, Asked, Csr<Scalar, Space, Index, Offset>>;
  return detail::share_arrays<Foreign>(A, A.rows(), A.cols());
}

/// The same, as a BsrMatrix. Throws ShapeError unless the block size divides both dimensions.
template <class Asked = void, class Scalar, class Space, class Index, class Offset>
[[nodiscard]] auto as_kokkos_kernels(const Bsr<Scalar, Space, Index, Offset>& A) {
  using Foreign =
      detail::ForeignMatrix<KokkosSparse::Experimental::BsrMatrix, Asked, Bsr<Scalar, Space, Index, Offset>>;
  const std::int64_t size = A.block_size();
  detail::require_size("as_kokkos_kernels", "a matrix of whole blocks", A.rows(), A.cols(), size * A.block_rows(),
                       size * A.block_cols());
  return detail::share_arrays<Foreign>(A, A.block_rows(), A.block_cols(), A.block_size());
}

}  // namespace lacuna
