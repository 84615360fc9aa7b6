// Preloaded into a program, it gives MPI back a variable of the launcher that the test has hidden from the program. So
// MPI joins the ranks although nothing shows a launcher, as an MPI that reads Slurm's own variables does.
#include <mpi.h>

#include <cstdlib>

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  if (const char* const rank = std::getenv("HIDDEN_PMIX_RANK")) setenv("PMIX_RANK", rank, 1);
  return PMPI_Init_thread(argc, argv, required, provided);
}
