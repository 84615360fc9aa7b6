// The registry of preconditioners. One that is listed here can be named in a configuration from every interface, as a
// preconditioner or as a smoother, and appears in `lacuna options`.
#pragma once

#include <lacuna/chebyshev.hpp>
#include <lacuna/gauss_seidel.hpp>
#include <lacuna/iluk.hpp>
#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/lu.hpp>
#include <lacuna/multigrid.hpp>
#include <lacuna/schur.hpp>

#include <tuple>

namespace lacuna::detail {

using Preconditioners = std::tuple<JacobiMethod, ChebyshevMethod, GaussSeidelMethod, Ilu0Method, Ic0Method, IlukMethod,
                                   IlutMethod, LuMethod, MultigridMethod, SchurMethod>;

}  // namespace lacuna::detail
