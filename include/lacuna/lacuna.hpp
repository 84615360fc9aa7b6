// The whole C++ API, but for <lacuna/kokkos_kernels.hpp> and <lacuna/distributed.hpp>, which bring in the headers of
// Kokkos Kernels and of MPI.
#pragma once

#include <lacuna/add.hpp>
#include <lacuna/assembly_plan.hpp>
#include <lacuna/convert.hpp>
#include <lacuna/copy.hpp>
#include <lacuna/dirichlet.hpp>
#include <lacuna/drop.hpp>
#include <lacuna/error.hpp>
#include <lacuna/extract.hpp>
#include <lacuna/filled_vector.hpp>
#include <lacuna/formats.hpp>
#include <lacuna/galerkin.hpp>
#include <lacuna/generate.hpp>
#include <lacuna/krylov.hpp>
#include <lacuna/nodes.hpp>
#include <lacuna/operator.hpp>
#include <lacuna/ordering.hpp>
#include <lacuna/permute.hpp>
#include <lacuna/placement.hpp>
#include <lacuna/pool.hpp>
#include <lacuna/preconditioners.hpp>
#include <lacuna/read.hpp>
#include <lacuna/scale.hpp>
#include <lacuna/solver.hpp>
#include <lacuna/spgemm.hpp>
#include <lacuna/spmv.hpp>
#include <lacuna/spmv_plan.hpp>
#include <lacuna/spy.hpp>
#include <lacuna/statistics.hpp>
#include <lacuna/topology.hpp>
#include <lacuna/transpose.hpp>
#include <lacuna/triangular_solve.hpp>
#include <lacuna/validate.hpp>
#include <lacuna/version.hpp>
#include <lacuna/write.hpp>
