// See test_same_tree.py.
#include <lacuna/lacuna.h>

#include <stdio.h>
#include <string.h>

enum { side = 40, rows = side * side };
static int32_t offsets[rows + 1], columns[5 * rows];
static double values[5 * rows], b[rows], x[rows], modes[2 * rows];

int main(int argc, char** argv) {
  int nnz = 0;
  for (int i = 0; i < rows; ++i) {
    const int neighbors[] = {i - side, i % side > 0 ? i - 1 : -1, i, i % side < side - 1 ? i + 1 : -1, i + side};
    const double weights[] = {-0.25, -1, 2.5, -1, -0.25};
    for (int k = 0; k < 5; ++k) {
      if (neighbors[k] < 0 || neighbors[k] >= rows) continue;
      columns[nnz] = neighbors[k];
      values[nnz++] = weights[k];
    }
    offsets[i + 1] = nnz;
    b[i] = modes[i] = 1;
    modes[rows + i] = i % side;
  }

  lacuna_matrix* A = NULL;
  lacuna_solver* solver = NULL;
  lacuna_solve_result result;
  const lacuna_solver_options options = {.near_null_space = lacuna_host_array(LACUNA_DOUBLE, modes, 2 * rows)};
  if (argc != 2 || lacuna_initialize(NULL) ||
      lacuna_matrix_create(rows, rows, 0, lacuna_host_array(LACUNA_INT32, offsets, rows + 1),
                           lacuna_host_array(LACUNA_INT32, columns, nnz), lacuna_host_array(LACUNA_DOUBLE, values, nnz),
                           LACUNA_DEVICE, &A) ||
      lacuna_solver_create_from_config(A, "{\"restart\": 0}", NULL, &solver) != LACUNA_ERROR_ARGUMENT ||
      lacuna_solver_create_from_config(A, argv[1], &options, &solver) ||
      lacuna_solver_solve(solver, lacuna_host_array(LACUNA_DOUBLE, b, rows), lacuna_host_array(LACUNA_DOUBLE, x, rows),
                          &result) ||
      strstr(lacuna_solver_explanation(solver), ", since ") == NULL) {
    fprintf(stderr, "%s\n", lacuna_error_message());
    return 1;
  }
  printf("%d\n%s\n", (int)result.iterations, lacuna_solver_config(solver));
  lacuna_solver_destroy(solver);
  lacuna_matrix_destroy(A);
  return lacuna_finalize();
}
