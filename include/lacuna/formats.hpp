// Every storage format.
#pragma once

#include <lacuna/bsr.hpp>
#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>
#include <lacuna/dia.hpp>
#include <lacuna/ell.hpp>
#include <lacuna/hyb.hpp>
#include <lacuna/sell.hpp>

#include <type_traits>

namespace lacuna {
namespace detail {

template <class Scalar, class Space, class Index, class Offset>
void takes_matrix(const MatrixBase<Scalar, Space, Index, Offset>&);

}  // namespace detail

/// Csr, Coo, Ell, Dia, Sell, Hyb or Bsr.
template <class Matrix>
concept SparseMatrix = requires(const Matrix& A) {
  detail::takes_matrix(A);
};

}  // namespace lacuna
