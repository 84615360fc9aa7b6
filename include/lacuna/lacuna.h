// The C API, for programs that do not use Kokkos. It needs C99 and the CMake target Lacuna::c.
//
// A call has finished its work when it returns, and none but `lacuna_matrix_wrap` keeps a pointer to the caller's
// arrays. One that is refused leaves its outputs untouched. A plan or solver follows its matrix: it takes up new values
// when it is next used, and the two may be destroyed in either order. Calls that share an object must not run at the
// same time.
#pragma once

#include <lacuna/config.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming, readability-redundant-void-arg): this is C.

// No two constants are equal, so one in the wrong place is an error. In a struct of options, 0 asks for the default,
// and a null pointer to one asks for them all.

typedef int lacuna_status;
enum {
  LACUNA_SUCCESS = 0,
  LACUNA_NOT_CONVERGED = 1,    ///< A solve has ended above its tolerance. x and the result are written.
  LACUNA_ERROR_ARGUMENT = 2,   ///< A null pointer, a wrong type, or a value that the call cannot take.
  LACUNA_ERROR_SHAPE = 3,      ///< Sizes disagree, or an output overlaps an input.
  LACUNA_ERROR_STRUCTURE = 4,  ///< An offset or a column is out of range.
  LACUNA_ERROR_PIVOT = 5,      ///< A diagonal element to divide by is zero or is not stored.
  LACUNA_ERROR_OVERFLOW = 6,   ///< A count does not fit its integer type.
  LACUNA_ERROR_MEMORY = 7,
  LACUNA_ERROR_NOT_BUILT = 8,  ///< This build lacks the type or the feature.
  LACUNA_ERROR_STATE = 9,      ///< The call is out of turn with `lacuna_initialize` and `lacuna_finalize`.
  LACUNA_ERROR_OTHER = 10,     ///< Mostly from Kokkos or the device's runtime.
};

/// A complex number is a real part and then an imaginary one, as in C99 and Fortran.
typedef int lacuna_type;
enum {
  LACUNA_INT32 = 101,
  LACUNA_INT64 = 102,
  LACUNA_FLOAT = 103,
  LACUNA_DOUBLE = 104,
  LACUNA_COMPLEX_FLOAT = 105,
  LACUNA_COMPLEX_DOUBLE = 106,
};

/// In a build without a GPU, the device is the host.
typedef int lacuna_space;
enum {
  LACUNA_DEVICE = 111,
  LACUNA_HOST = 112,
};

typedef int lacuna_operation;
enum {
  LACUNA_NO_TRANSPOSE = 121,
  LACUNA_TRANSPOSE = 122,
  LACUNA_CONJUGATE_TRANSPOSE = 123,
};

typedef int lacuna_triangle;
enum {
  LACUNA_LOWER = 131,
  LACUNA_UPPER = 132,
};

typedef int lacuna_diagonal;
enum {
  LACUNA_STORED_DIAGONAL = 141,
  LACUNA_UNIT_DIAGONAL = 142,
};

typedef int lacuna_order;
enum {
  LACUNA_NATURAL = 151,
  LACUNA_MULTICOLOR = 152,
};

typedef int lacuna_direction;
enum {
  LACUNA_SYMMETRIC_SWEEP = 161,
  LACUNA_FORWARD_SWEEP = 162,
  LACUNA_BACKWARD_SWEEP = 163,
};

typedef int lacuna_method;
enum {
  LACUNA_CG = 171,  ///< For a matrix and a preconditioner that are symmetric (Hermitian) and definite.
  LACUNA_BICGSTAB = 172,
  LACUNA_GMRES = 173,
};

typedef int lacuna_preconditioner;
enum {
  LACUNA_NO_PRECONDITIONER = 181,
  LACUNA_JACOBI = 182,
  LACUNA_CHEBYSHEV = 183,
  LACUNA_GAUSS_SEIDEL = 184,
  LACUNA_ILU = 185,
  LACUNA_IC = 186,
  LACUNA_MULTIGRID = 187,
};

/// Why a solve stopped.
typedef int lacuna_stop_reason;
enum {
  LACUNA_STOP_CONVERGED = 201,  ///< The true residual is within the tolerance.
  LACUNA_STOP_ITERATION_LIMIT = 202,
  LACUNA_STOP_BREAKDOWN = 203,  ///< For CG, the matrix or the preconditioner is not definite.
  LACUNA_STOP_NOT_FINITE = 204,
  LACUNA_STOP_STAGNATED = 205,  ///< The true residual no longer falls.
  LACUNA_STOP_DIVERGED = 206,
  LACUNA_STOP_NOT_SYMMETRIC = 207,  ///< CG has found that the matrix is not.
  LACUNA_STOP_INCONSISTENT = 208,   ///< The matrix is singular, and x leaves only the part of b outside its range.
};

/// @name Errors and versions
/// These work at any time.
/// @{

/// One line on this thread's latest call that did not succeed, or "". It lasts until the next such call.
const char* lacuna_error_message(void);
/// The row that the message names, counted from the matrix's base, or -1.
int64_t lacuna_error_row(void);
/// Those of the library that is running, as LACUNA_VERSION and LACUNA_VERSION_STRING are those of the headers.
int lacuna_version_number(void);
const char* lacuna_version_string(void);

/// @}
/// @name Starting and stopping
/// @{

typedef struct lacuna_settings {
  int threads;  ///< Of the host. By default OMP_NUM_THREADS, or one a core.
  /// If `choose_device` is not 0, the number of the GPU, from 0. By default the local MPI rank picks it.
  int choose_device;
  int device;
} lacuna_settings;

/// Initialises Kokkos unless it is running, in which case the settings are ignored and the call is optional.
lacuna_status lacuna_initialize(const lacuna_settings* settings);
/// Ends one `lacuna_initialize`. The last finalises Kokkos if the first initialised it, which is refused while an
/// object lives. Kokkos cannot start again after that.
lacuna_status lacuna_finalize(void);

/// Gives back the memory of freed arrays, which Lacuna keeps in a pool for its next ones.
lacuna_status lacuna_release_pool(void);
/// Caps the bytes that the pool keeps in each memory space. 0 turns it off.
lacuna_status lacuna_set_pool_limit(int64_t bytes);

/// @}
/// @name Arrays and matrices
/// @{

/// One of the caller's arrays. If it lies elsewhere than the matrix, the call copies it there or back. Work that the
/// caller has enqueued on a device array must have finished, unless that is on the default stream.
typedef struct lacuna_array {
  void* data;    ///< Written only if the array is an output.
  int64_t size;  ///< In elements.
  lacuna_type type;
  lacuna_space space;
} lacuna_array;

lacuna_array lacuna_host_array(lacuna_type type, const void* data, int64_t size);
lacuna_array lacuna_device_array(lacuna_type type, const void* data, int64_t size);

typedef struct lacuna_matrix lacuna_matrix;

/// Copies a CSR matrix to `space`, where all work on it then runs. Offsets and columns count from `base`, which is 0 or
/// 1, and have either integer type; over 2^31 - 1 entries, here or in a product, need 64-bit offsets. A row's columns
/// may come in any order, and entries at one position add up. The type of `values` is that of all vectors.
lacuna_status lacuna_matrix_create(int64_t rows, int64_t cols, int base, lacuna_array offsets, lacuna_array columns,
                                   lacuna_array values, lacuna_space space, lacuna_matrix** matrix);
/// The same without a copy, in the space of `values`. Every call computes with the values that are in that array when
/// it runs. The indices are shared too if they lie there, count from 0 and the columns have 32 bits; otherwise they are
/// converted. Each row's columns must ascend, and complex values be aligned to their whole size. The arrays must
/// outlast the matrix and its plans, and the indices must not change.
lacuna_status lacuna_matrix_wrap(int64_t rows, int64_t cols, int base, lacuna_array offsets, lacuna_array columns,
                                 lacuna_array values, lacuna_matrix** matrix);
/// New values for the same pattern, in the order of those that the matrix was created with. A matrix that wraps an
/// array copies them into that. Given that very array, it only makes the factorisations, which lag behind it, start
/// afresh.
lacuna_status lacuna_matrix_update_values(lacuna_matrix* matrix, lacuna_array values);
/// Like every function of its kind, it ignores a null pointer.
void lacuna_matrix_destroy(lacuna_matrix* matrix);

typedef struct lacuna_matrix_info {
  int64_t rows;
  int64_t cols;
  int64_t nnz;  ///< The positions that are stored.
  int base;
  lacuna_type type;
  lacuna_space space;
} lacuna_matrix_info;

lacuna_status lacuna_matrix_get_info(const lacuna_matrix* matrix, lacuna_matrix_info* info);
/// These write the matrix as it is stored: from its base, with ascending columns and no position twice.
lacuna_status lacuna_matrix_get_pattern(const lacuna_matrix* matrix, lacuna_array offsets, lacuna_array columns);
lacuna_status lacuna_matrix_get_values(const lacuna_matrix* matrix, lacuna_array values);

/// @}
/// @name Products with a vector
/// @{

typedef struct lacuna_spmv_options {
  lacuna_operation operation;  ///< LACUNA_NO_TRANSPOSE by default.
  int64_t expected_products;   ///< Another format is built only if this many repay it. 1000 by default.
} lacuna_spmv_options;

typedef struct lacuna_complex {
  double real;
  double imaginary;
} lacuna_complex;

typedef struct lacuna_spmv_plan lacuna_spmv_plan;

lacuna_status lacuna_spmv_plan_create(const lacuna_matrix* A, const lacuna_spmv_options* options,
                                      lacuna_spmv_plan** plan);
/// y = alpha * op(A) * x + beta * y. With beta == 0, y is never read.
lacuna_status lacuna_spmv_plan_apply(lacuna_spmv_plan* plan, double alpha, lacuna_array x, double beta, lacuna_array y);
lacuna_status lacuna_spmv_plan_apply_complex(lacuna_spmv_plan* plan, lacuna_complex alpha, lacuna_array x,
                                             lacuna_complex beta, lacuna_array y);
void lacuna_spmv_plan_destroy(lacuna_spmv_plan* plan);

/// @}
/// @name Gauss-Seidel sweeps and triangular solves
/// @{

typedef struct lacuna_gauss_seidel_options {
  lacuna_order order;          ///< LACUNA_NATURAL by default.
  lacuna_direction direction;  ///< LACUNA_SYMMETRIC_SWEEP by default.
  int sweeps;                  ///< 1 by default.
  double relaxation;           ///< Between 0 and 2, and 1 by default.
} lacuna_gauss_seidel_options;

typedef struct lacuna_gauss_seidel_plan lacuna_gauss_seidel_plan;

lacuna_status lacuna_gauss_seidel_plan_create(const lacuna_matrix* A, const lacuna_gauss_seidel_options* options,
                                              lacuna_gauss_seidel_plan** plan);
/// Sweeps on A * x = b, starting from x.
lacuna_status lacuna_gauss_seidel_plan_sweep(lacuna_gauss_seidel_plan* plan, lacuna_array b, lacuna_array x);
void lacuna_gauss_seidel_plan_destroy(lacuna_gauss_seidel_plan* plan);

typedef struct lacuna_triangular_options {
  lacuna_diagonal diagonal;    ///< LACUNA_STORED_DIAGONAL by default.
  lacuna_operation operation;  ///< LACUNA_NO_TRANSPOSE by default.
} lacuna_triangular_options;

typedef struct lacuna_triangular_plan lacuna_triangular_plan;

/// T is that triangle of A, whose other entries are ignored.
lacuna_status lacuna_triangular_plan_create(const lacuna_matrix* A, lacuna_triangle triangle,
                                            const lacuna_triangular_options* options, lacuna_triangular_plan** plan);
/// Solves op(T) * x = b. x may be b itself.
lacuna_status lacuna_triangular_plan_apply(lacuna_triangular_plan* plan, lacuna_array b, lacuna_array x);
void lacuna_triangular_plan_destroy(lacuna_triangular_plan* plan);

/// @}
/// @name Products of matrices
/// @{

typedef struct lacuna_spgemm_options {
  lacuna_operation operation_a;  ///< LACUNA_NO_TRANSPOSE by default.
  lacuna_operation operation_b;
} lacuna_spgemm_options;

typedef struct lacuna_spgemm_plan lacuna_spgemm_plan;

/// Creates C = op(A) * op(B), with A's base. A and B must have the same types of values and offsets, and the same
/// space.
lacuna_status lacuna_spgemm(const lacuna_matrix* A, const lacuna_matrix* B, const lacuna_spgemm_options* options,
                            lacuna_matrix** C);
/// The same, and a plan for doing it again. The caller destroys both.
lacuna_status lacuna_spgemm_plan_create(const lacuna_matrix* A, const lacuna_matrix* B,
                                        const lacuna_spgemm_options* options, lacuna_matrix** C,
                                        lacuna_spgemm_plan** plan);
/// Computes C's values from those that A and B have now.
lacuna_status lacuna_spgemm_plan_update_values(lacuna_spgemm_plan* plan);
void lacuna_spgemm_plan_destroy(lacuna_spgemm_plan* plan);

/// @}
/// @name Solvers
/// @{

/// The numbers and constants are short for the commonest keys of a configuration, and override those. A preconditioner
/// ignores the ones that are not its own.
typedef struct lacuna_solver_options {
  /// A solve has converged when it meets either tolerance. This one is for the result's `scaled_residual`, and for its
  /// `relative_residual` unless rounding puts that out of reach. If both are 0, it is 1e-8, or 1e-5 in single
  /// precision.
  double relative_tolerance;
  double absolute_tolerance;  ///< For `residual_norm`.
  int64_t max_iterations;     ///< 20000 by default.
  int restart;                ///< GMRES: 30 by default.
  int sweeps;                 ///< Gauss-Seidel: 1 by default. Multigrid: of its smoother.
  int degree;                 ///< Chebyshev: 3 by default.
  lacuna_order order;         ///< Gauss-Seidel, also as a smoother: LACUNA_NATURAL by default.
  int fill_level;             ///< ILU: above 0 it needs LACUNA_ENABLE_KOKKOS_KERNELS. IC: 0.
  double shift;               ///< ILU and IC factor A + shift * I + relative_shift * diag(A).
  double relative_shift;
  lacuna_preconditioner smoother;  ///< Multigrid: LACUNA_CHEBYSHEV, LACUNA_JACOBI or LACUNA_GAUSS_SEIDEL.
  int unknowns_per_node;  ///< Multigrid: the consecutive rows that are aggregated together. By default the pattern
                          ///< tells.
  /// Multigrid: 1 to 64 vectors, one after another, for the coarse levels to represent in place of the constants.
  lacuna_array near_null_space;
  /// Called before the first iteration and after each, with the method's estimate. It must not use the solver.
  void (*monitor)(void* context, int64_t iteration, double relative_residual);
  void* monitor_context;
  /// 1 to 64 vectors that a singular matrix annihilates, one after another. The constant one is found without this.
  lacuna_array null_space;
  /// Multigrid: in place of `near_null_space`, the 2 or 3 real coordinates of each node of an elastic body, a node
  /// after another. A node has as many unknowns.
  lacuna_array coordinates;
  int dimensions;       ///< Of those coordinates.
  lacuna_array fields;  ///< Schur: a LACUNA_INT32 from 0 for each row. By default the zeros on the diagonal tell.
} lacuna_solver_options;

typedef struct lacuna_solve_result {
  lacuna_stop_reason stop_reason;
  int64_t iterations;
  double residual_norm;      ///< Of b - A * x, computed afresh from the x that is returned.
  double relative_residual;  ///< Over the norm of b, or 0 if b is zero.
  double scaled_residual;    ///< The same with each row divided by its largest entry in A.
} lacuna_solve_result;

typedef struct lacuna_solver lacuna_solver;

lacuna_status lacuna_solver_create(const lacuna_matrix* A, lacuna_method method, lacuna_preconditioner preconditioner,
                                   const lacuna_solver_options* options, lacuna_solver** solver);
/// `config` is the JSON text of a configuration, which reaches every method and option. Whatever it leaves open is
/// chosen from the matrix, and so is everything if it is null or empty.
lacuna_status lacuna_solver_create_from_config(const lacuna_matrix* A, const char* config,
                                               const lacuna_solver_options* options, lacuna_solver** solver);

/// A square matrix that is known only by its products.
typedef struct lacuna_operator {
  int64_t rows;  ///< Over MPI, those of this rank.
  lacuna_type type;
  lacuna_space space;  ///< Where the solver runs, and so where x and y lie.
  /// Must finish y = A * x and return 0. Anything else ends the solve with LACUNA_ERROR_OTHER. It may make any call
  /// that does not use the solver.
  int (*apply)(void* context, lacuna_array x, lacuna_array y);
  void* context;
} lacuna_operator;

/// A solver for A whose method is chosen, and whose preconditioner is built, from P. That approximates A, has its type
/// and space, and over MPI says how the rows are spread. If P is null there is no preconditioner, and the method is
/// GMRES unless `config` names another.
lacuna_status lacuna_solver_create_matrix_free(const lacuna_operator* A, const lacuna_matrix* P, const char* config,
                                               const lacuna_solver_options* options, lacuna_solver** solver);

/// The configuration that replays the latest solve, and why it was chosen. Each text is valid until the same call is
/// made again or the solver is destroyed, and is empty for a null solver.
const char* lacuna_solver_config(lacuna_solver* solver);
const char* lacuna_solver_explanation(lacuna_solver* solver);
/// Improves the guess in x, or leaves the best x that it has checked. `result` may be null. After new values it first
/// refreshes the preconditioner, so it can meet a bad pivot; the solver then still serves for later values.
lacuna_status lacuna_solver_solve(lacuna_solver* solver, lacuna_array b, lacuna_array x, lacuna_solve_result* result);
/// The same for `count` right-hand sides, which share each reading of the matrix. b and x hold their vectors one after
/// another, and `results` is null or has room for `count`. Returns `LACUNA_NOT_CONVERGED` if any has not.
lacuna_status lacuna_solver_solve_several(lacuna_solver* solver, int count, lacuna_array b, lacuna_array x,
                                          lacuna_solve_result* results);
void lacuna_solver_destroy(lacuna_solver* solver);

typedef struct lacuna_preconditioner_plan lacuna_preconditioner_plan;

/// For a solver of the caller's. `config` is the JSON text or the name of a preconditioner. If it is null or empty,
/// that is chosen from the matrix. The options that are not a preconditioner's are ignored.
lacuna_status lacuna_preconditioner_plan_create(const lacuna_matrix* A, const char* config,
                                                const lacuna_solver_options* options,
                                                lacuna_preconditioner_plan** plan);
/// Applies it once to b, such as by one cycle of multigrid. x is never read.
lacuna_status lacuna_preconditioner_plan_apply(lacuna_preconditioner_plan* plan, lacuna_array b, lacuna_array x);
void lacuna_preconditioner_plan_destroy(lacuna_preconditioner_plan* plan);

/// @}

// NOLINTEND(modernize-use-using, readability-identifier-naming, readability-redundant-void-arg)

#ifdef __cplusplus
}
#endif
