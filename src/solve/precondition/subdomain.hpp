// A preconditioner of one process, made to serve a distributed matrix.
#pragma once

#include "solve/setup.hpp"

namespace lacuna::detail {

template <class Scalar, class Space>
using BuildLocally = std::function<Built<Scalar, Space>(Setup<Scalar, Space>&)>;

/// Builds the method on each rank's rows with `overlap` layers of its neighbours', or for a smoother on its own rows
/// with a diagonal that makes up for the missing ghosts. In one process it is `build(setup)`.
template <class Scalar, class Space>
Built<Scalar, Space> on_subdomains(Setup<Scalar, Space>& setup, int overlap, const BuildLocally<Scalar, Space>& build);

}  // namespace lacuna::detail
