// C++ that uses the C API, and so is compiled without Kokkos and in its own standard.
#include <lacuna/lacuna.h>

int main() {
  const bool runs = lacuna_initialize(nullptr) == LACUNA_SUCCESS && lacuna_finalize() == LACUNA_SUCCESS;
  return runs && lacuna_version_number() == LACUNA_VERSION ? 0 : 1;
}
