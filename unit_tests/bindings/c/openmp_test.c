/* A C program with OpenMP regions and settings of its own. It is also run where OpenMP grants fewer threads. */
#include <lacuna/lacuna.h>

#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { rows = 5000 };

static int failures = 0;

static void expect(int holds, const char* what) {
  if (holds) return;
  printf("failed: %s (%s)\n", what, lacuna_error_message());
  ++failures;
}

static void expect_refusal(lacuna_status status, const char* what) {
  expect(status == LACUNA_ERROR_STATE && strstr(lacuna_error_message(), "OpenMP parallel region") != NULL, what);
}

static int offsets[rows + 1], columns[rows];
static double values[rows], b[rows], x[rows];

static lacuna_status create(lacuna_matrix** A) {
  return lacuna_matrix_create(rows, rows, 0, lacuna_host_array(LACUNA_INT32, offsets, rows + 1),
                              lacuna_host_array(LACUNA_INT32, columns, rows),
                              lacuna_host_array(LACUNA_DOUBLE, values, rows), LACUNA_HOST, A);
}

static lacuna_status solve(lacuna_solver* solver) {
  return lacuna_solver_solve(solver, lacuna_host_array(LACUNA_DOUBLE, b, rows),
                             lacuna_host_array(LACUNA_DOUBLE, x, rows), NULL);
}

int main(void) {
  const int threads = omp_get_max_threads();
  const int dynamic = omp_get_dynamic();
  lacuna_settings settings = {0};
  lacuna_matrix* A = NULL;
  lacuna_matrix* other = NULL;
  lacuna_solver* solver = NULL;
  settings.threads = threads + 2;
  omp_set_max_active_levels(1);
  for (int i = 0; i < rows; ++i) {
    offsets[i + 1] = i + 1;
    columns[i] = i;
    values[i] = 1;
    b[i] = 4 * i;
  }

#pragma omp parallel
#pragma omp single
  expect_refusal(lacuna_initialize(&settings), "initialize in a region");
  expect(lacuna_initialize(&settings) == LACUNA_SUCCESS, "initialize");
  expect(create(&A) == LACUNA_SUCCESS, "create");
  expect(lacuna_solver_create(A, LACUNA_CG, LACUNA_JACOBI, NULL, &solver) == LACUNA_SUCCESS, "create a solver");
  for (int i = 0; i < rows; ++i) values[i] = 4;
  expect(lacuna_matrix_update_values(A, lacuna_host_array(LACUNA_DOUBLE, values, rows)) == LACUNA_SUCCESS, "update");

#pragma omp parallel
#pragma omp critical
  {
    expect_refusal(create(&other), "create in a region");
    expect_refusal(solve(solver), "solve in a region");
  }
  expect(other == NULL && x[rows - 1] == 0, "the outputs are untouched");
  expect(solve(solver) == LACUNA_SUCCESS, "solve");
  for (int i = 0; i < rows; ++i) expect(x[i] > i - 1e-6 && x[i] < i + 1e-6, "the solution");

#pragma omp parallel
#pragma omp master
  {
    lacuna_solver_destroy(solver);
    lacuna_matrix_destroy(A);
    expect_refusal(lacuna_finalize(), "finalize in a region");
  }
  expect(lacuna_finalize() == LACUNA_SUCCESS, "finalize");
  expect(omp_get_max_threads() == threads && omp_get_dynamic() == dynamic, "the settings are as they were");
  return failures == 0 ? 0 : 1;
}
