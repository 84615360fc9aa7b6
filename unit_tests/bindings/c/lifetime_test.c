// Starting and stopping from a C99 program that knows nothing of Kokkos.
#include <lacuna/lacuna.h>

#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int holds, int line) {
  if (holds) return;
  printf("line %d fails; the latest message is: %s\n", line, lacuna_error_message());
  ++failures;
}
#define EXPECT(condition) expect(condition, __LINE__)

static int says(const char* words) { return strstr(lacuna_error_message(), words) != NULL; }

static lacuna_status create(lacuna_matrix** matrix) {
  const int32_t indices[] = {0, 1};
  const double value = 2;
  return lacuna_matrix_create(1, 1, 0, lacuna_host_array(LACUNA_INT32, indices, 2),
                              lacuna_host_array(LACUNA_INT32, indices, 1), lacuna_host_array(LACUNA_DOUBLE, &value, 1),
                              LACUNA_DEVICE, matrix);
}

int main(void) {
  lacuna_matrix* matrix = NULL;
  EXPECT(lacuna_version_number() == LACUNA_VERSION && strcmp(lacuna_version_string(), LACUNA_VERSION_STRING) == 0);
  EXPECT(create(&matrix) == LACUNA_ERROR_STATE && says("call lacuna_initialize first"));
  EXPECT(lacuna_finalize() == LACUNA_ERROR_STATE);
  EXPECT(lacuna_initialize(&(lacuna_settings){.threads = -1}) == LACUNA_ERROR_ARGUMENT && says("threads"));
  EXPECT(lacuna_initialize(&(lacuna_settings){.choose_device = 1, .device = -1}) == LACUNA_ERROR_ARGUMENT);
#ifdef LACUNA_ENABLE_CUDA
  EXPECT(lacuna_initialize(&(lacuna_settings){.choose_device = 1, .device = 999}) == LACUNA_ERROR_ARGUMENT);
#endif

  // Two libraries of one application may each start and stop it.
  EXPECT(lacuna_initialize(&(lacuna_settings){.threads = 2, .choose_device = 1, .device = 0}) == LACUNA_SUCCESS);
  EXPECT(lacuna_initialize(NULL) == LACUNA_SUCCESS);
  EXPECT(lacuna_finalize() == LACUNA_SUCCESS);
  EXPECT(create(&matrix) == LACUNA_SUCCESS);

  EXPECT(lacuna_finalize() == LACUNA_ERROR_STATE && says("1 left"));
  lacuna_matrix_destroy(matrix);
  lacuna_matrix_destroy(NULL);
  EXPECT(lacuna_finalize() == LACUNA_SUCCESS);

  EXPECT(create(&matrix) == LACUNA_ERROR_STATE && says("finalised"));
  EXPECT(lacuna_initialize(NULL) == LACUNA_ERROR_STATE && says("cannot start again"));
  return failures != 0;
}
