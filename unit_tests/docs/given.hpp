// The variables that the manual's C++ takes for granted. Each block becomes a member function of a derived class.
#pragma once

#include <lacuna/lacuna.hpp>
#ifdef LACUNA_ENABLE_KOKKOS_KERNELS
#include <lacuna/kokkos_kernels.hpp>
#endif
#ifdef LACUNA_ENABLE_MPI
#include <lacuna/distributed.hpp>
#endif

#include <iostream>

struct Given {
  Kokkos::DefaultExecutionSpace exec;
  int rows, cols;
  double alpha, beta;
  lacuna::Vector<int> offsets, columns, row_indices, fixed;
  lacuna::Vector<double> values, x, y, b, r, p, q, next, dots, inverse_diagonal;
  lacuna::Dense<double> X, Y;
  lacuna::Csr<double> A, B, A2, B2, L;
  lacuna::Coo<double> coo;
  lacuna::SpmvPlan<double> plan;
#ifdef LACUNA_ENABLE_KOKKOS_KERNELS
  KokkosSparse::CrsMatrix<double, int, Kokkos::DefaultExecutionSpace, void, int> local;
#endif
#ifdef LACUNA_ENABLE_MPI
  MPI_Comm comm;
  lacuna::Vector<std::int64_t> global_rows, global_columns, global_fixed;
#endif
};
