// Matrices over the ranks of MPI, for the C API. It needs the CMake target Lacuna::c_mpi, and the caller's own MPI.
//
// Such a matrix is a lacuna_matrix, and serves `lacuna_matrix_update_values`, `lacuna_spmv_plan_create`, the solvers
// and the preconditioners. Their vectors are this rank's parts, and so are the sizes of `lacuna_matrix_get_info`.
// Every rank makes the same calls in the same order, and all get the same status, unless a handle is null. The other
// calls that take a matrix refuse it.
#pragma once

#include <lacuna/lacuna.h>

#ifndef LACUNA_ENABLE_MPI
#error "Lacuna was built without MPI; the CMake option is LACUNA_ENABLE_MPI, and the Spack variant +mpi"
#endif

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/// As `lacuna_matrix_create`, from this rank's rows with global columns. The ranks' rows follow one another. `cols` is
/// how many elements of x this rank has in y = A * x, which for a solver must equal `rows`.
lacuna_status lacuna_matrix_create_distributed(MPI_Comm comm, int64_t rows, int64_t cols, int base,
                                               lacuna_array offsets, lacuna_array columns, lacuna_array values,
                                               lacuna_space space, lacuna_matrix** matrix);

/// The same from a list of entries with global rows and columns, which may lie in the rows of any rank. Entries at one
/// position add up, and one with a negative index is skipped.
lacuna_status lacuna_matrix_assemble_distributed(MPI_Comm comm, int64_t rows, int64_t cols, int base,
                                                 lacuna_array row_indices, lacuna_array columns, lacuna_array values,
                                                 lacuna_space space, lacuna_matrix** matrix);

/// Both with Fortran's handle of the communicator.
lacuna_status lacuna_matrix_create_distributed_f(MPI_Fint comm, int64_t rows, int64_t cols, int base,
                                                 lacuna_array offsets, lacuna_array columns, lacuna_array values,
                                                 lacuna_space space, lacuna_matrix** matrix);
lacuna_status lacuna_matrix_assemble_distributed_f(MPI_Fint comm, int64_t rows, int64_t cols, int base,
                                                   lacuna_array row_indices, lacuna_array columns, lacuna_array values,
                                                   lacuna_space space, lacuna_matrix** matrix);

#ifdef __cplusplus
}
#endif
