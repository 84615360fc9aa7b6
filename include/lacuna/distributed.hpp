// Matrices whose rows are spread over the ranks of an MPI communicator. Link Lacuna::mpi.
//
//   lacuna::distributed::Matrix<double> A(exec, comm, offsets, global_columns, values);
//   lacuna::distributed::SpmvPlan plan(exec, A);
//   lacuna::Solver solver(exec, A);
//
// Every rank makes the same calls in the same order; only those that merely return a size or a part are local. What a
// call throws on one rank, it throws on all. A vector is a plain View of the rank's own elements.
#pragma once

#include <lacuna/distributed/algebra.hpp>
#include <lacuna/distributed/assembly_plan.hpp>
#include <lacuna/distributed/block_jacobi.hpp>
#include <lacuna/distributed/communicator.hpp>
#include <lacuna/distributed/dirichlet.hpp>
#include <lacuna/distributed/extract.hpp>
#include <lacuna/distributed/files.hpp>
#include <lacuna/distributed/gather.hpp>
#include <lacuna/distributed/generate.hpp>
#include <lacuna/distributed/matrix.hpp>
#include <lacuna/distributed/operator.hpp>
#include <lacuna/distributed/partition.hpp>
#include <lacuna/distributed/partition_graph.hpp>
#include <lacuna/distributed/placement.hpp>
#include <lacuna/distributed/spmv_plan.hpp>
