// Solves -u'' + c u = f on a line by multigrid CG, for three values of c. The arrays are the host's, and the work runs
// on the GPU if there is one.
#include <lacuna/lacuna.h>

#include <stdio.h>
#include <stdlib.h>

enum { n = 2000, nnz = 3 * n - 2 };

static void check(lacuna_status status) {
  if (status == LACUNA_SUCCESS) return;
  fprintf(stderr, "%s\n", lacuna_error_message());
  exit(1);
}

static int32_t offsets[n + 1], columns[nnz];
static double values[nnz], b[n], x[n];

// b is the sum of each row, so the solution is all ones.
static void assemble(double c) {
  int k = 0;
  for (int row = 0; row < n; ++row) {
    b[row] = x[row] = 0;
    for (int column = row - 1; column <= row + 1; ++column) {
      if (column < 0 || column == n) continue;
      columns[k] = column;
      values[k] = column == row ? 2 + c : -1;
      b[row] += values[k++];
    }
    offsets[row + 1] = k;
  }
}

int main(void) {
  check(lacuna_initialize(NULL));
  assemble(0);

  lacuna_matrix* A = NULL;
  lacuna_solver* solver = NULL;
  const lacuna_solver_options options = {.relative_tolerance = 1e-12};
  check(lacuna_matrix_create(n, n, 0, lacuna_host_array(LACUNA_INT32, offsets, n + 1),
                             lacuna_host_array(LACUNA_INT32, columns, nnz),
                             lacuna_host_array(LACUNA_DOUBLE, values, nnz), LACUNA_DEVICE, &A));
  check(lacuna_solver_create(A, LACUNA_CG, LACUNA_MULTIGRID, &options, &solver));

  int wrong = 0;
  for (int step = 0; step < 3; ++step) {
    assemble(0.001 * step);
    check(lacuna_matrix_update_values(A, lacuna_host_array(LACUNA_DOUBLE, values, nnz)));
    lacuna_solve_result result;
    check(lacuna_solver_solve(solver, lacuna_host_array(LACUNA_DOUBLE, b, n), lacuna_host_array(LACUNA_DOUBLE, x, n),
                              &result));
    printf("step %d: %d iterations, u in the middle %.6f\n", step, (int)result.iterations, x[n / 2]);
    wrong |= !(x[n / 2] > 0.999999 && x[n / 2] < 1.000001);
  }

  lacuna_solver_destroy(solver);
  lacuna_matrix_destroy(A);
  check(lacuna_finalize());
  return wrong;
}
