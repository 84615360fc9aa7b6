// Building the preconditioners and smoothers that trees name.
#pragma once

#include "solve/catalog.hpp"
#include "solve/setup.hpp"

namespace lacuna::detail {

/// The tree is valid, and names neither a solver nor "automatic". Null for "none".
template <class Scalar, class Space>
Built<Scalar, Space> build_preconditioner(Setup<Scalar, Space>& setup, const Config& tree);

/// For a block of a matrix, from a valid tree of any solver or preconditioner. "automatic" is schur if the diagonal has
/// zeros, and otherwise multigrid. Empty for "none".
template <class Scalar, class Space>
Operator<Scalar, Space> build_block(Setup<Scalar, Space>& setup, const Config& tree);

/// The result is also a Smoothing.
template <class Scalar, class Space>
Built<Scalar, Space> build_smoother(Setup<Scalar, Space>& setup, const Config& tree);

}  // namespace lacuna::detail
