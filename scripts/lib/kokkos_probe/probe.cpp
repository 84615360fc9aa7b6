#include <Kokkos_Core.hpp>

// Calls into the library without initialising it, which would need a GPU on a GPU build.
int main() { return Kokkos::is_initialized() ? 1 : 0; }
