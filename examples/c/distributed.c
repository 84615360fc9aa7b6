// Solves -u'' = f on a line of linear elements over the ranks of MPI. A rank lists the entries of its own elements, and
// so adds to a row of its neighbour. The two ends are held at zero and have no unknown.
//
//   mpirun -n 4 distributed
#include <lacuna/lacuna_mpi.h>

#include <stdio.h>
#include <stdlib.h>

enum { n = 9999 };  // Unknowns. Element e joins the unknowns e - 1 and e.

// All ranks get the same status, so they end together.
static void check(lacuna_status status) {
  if (status == LACUNA_SUCCESS) return;
  fprintf(stderr, "%s\n", lacuna_error_message());
  MPI_Finalize();
  exit(1);
}

static int64_t rows[4 * (n + 1)], columns[4 * (n + 1)];
static double values[4 * (n + 1)], b[n], x[n];

int main(int argc, char** argv) {
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const lacuna_settings settings = {.threads = 1};
  check(lacuna_initialize(&settings));

  const int64_t first = (int64_t)n * rank / ranks, own = (int64_t)n * (rank + 1) / ranks - first;
  int64_t count = 0;
  for (int64_t element = first; element < first + own + (rank + 1 == ranks); ++element) {
    const int64_t unknowns[2] = {element - 1, element < n ? element : -1};
    for (int k = 0; k < 4; ++k, ++count) {
      rows[count] = unknowns[k / 2];
      columns[count] = unknowns[k % 2];
      values[count] = k / 2 == k % 2 ? 1 : -1;
    }
  }
  for (int64_t i = 0; i < own; ++i) b[i] = 2;

  lacuna_matrix* A = NULL;
  lacuna_solver* solver = NULL;
  lacuna_solve_result result;
  check(lacuna_matrix_assemble_distributed(MPI_COMM_WORLD, own, own, 0, lacuna_host_array(LACUNA_INT64, rows, count),
                                           lacuna_host_array(LACUNA_INT64, columns, count),
                                           lacuna_host_array(LACUNA_DOUBLE, values, count), LACUNA_DEVICE, &A));
  check(lacuna_solver_create_from_config(A, NULL, NULL, &solver));
  check(lacuna_solver_solve(solver, lacuna_host_array(LACUNA_DOUBLE, b, own), lacuna_host_array(LACUNA_DOUBLE, x, own),
                            &result));
  if (rank == 0) printf("%d iterations of %s", (int)result.iterations, lacuna_solver_explanation(solver));

  int wrong = 0;
  for (int64_t i = 0; i < own; ++i) {
    const double ratio = x[i] / (double)((first + i + 1) * (n - first - i));
    wrong |= !(ratio > 0.999999 && ratio < 1.000001);
  }
  lacuna_solver_destroy(solver);
  lacuna_matrix_destroy(A);
  check(lacuna_finalize());
  MPI_Finalize();
  return wrong;
}
