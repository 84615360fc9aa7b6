// The hybrid format: ELL for what most rows have, and coordinates for the rest.
#pragma once

#include <lacuna/coo.hpp>
#include <lacuna/ell.hpp>

#include <cstdint>

namespace lacuna {

/// The sum of two matrices of one size. A conversion puts the first entries of each row in `ell()`.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t>
class Hyb : public detail::MatrixBase<Scalar, Space, Index> {
 public:
  Hyb() = default;

  /// Shares the arrays of both parts. Throws ShapeError if their sizes differ.
  Hyb(const Ell<Scalar, Space, Index>& ell, const Coo<Scalar, Space, Index>& remainder)
      : Hyb::MatrixBase("Hyb", ell.rows(), ell.cols()), ell_(ell), remainder_(remainder) {
    detail::require_size("Hyb", "the remainder", remainder.rows(), remainder.cols(), ell.rows(), ell.cols());
  }

  KOKKOS_FUNCTION const Ell<Scalar, Space, Index>& ell() const { return ell_; }
  KOKKOS_FUNCTION const Coo<Scalar, Space, Index>& remainder() const { return remainder_; }

  /// The size of the arrays.
  std::int64_t bytes() const { return ell_.bytes() + remainder_.bytes(); }

 private:
  Ell<Scalar, Space, Index> ell_;
  Coo<Scalar, Space, Index> remainder_;
};

}  // namespace lacuna
