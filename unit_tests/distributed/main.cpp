// Every rank runs every test. They use no ASSERT, which would leave the other ranks waiting.
#include "distributed/ranks.hpp"

#include <lacuna/distributed/placement.hpp>

int lacuna::test::reductions = 0;
std::function<void(const char*)> lacuna::test::on_message;

// The standard lets a program put itself between a library and MPI.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                             MPI_Comm comm) {
  ++lacuna::test::reductions;
  return PMPI_Allreduce(from, to, count, type, operation, comm);
}

extern "C" int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  if (lacuna::test::on_message) lacuna::test::on_message("wait");
  return PMPI_Waitall(count, requests, statuses);
}

extern "C" int MPI_Isend(const void* from, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                         MPI_Request* request) {
  if (lacuna::test::on_message) lacuna::test::on_message("send");
  return PMPI_Isend(from, count, type, rank, tag, comm, request);
}
// NOLINTEND(readability-identifier-naming)

int main(int argc, char** argv) {
  using namespace lacuna;
  const auto refuses = [] {
    return test::throws<ArgumentError>([] { return distributed::Communicator(MPI_COMM_WORLD); }, {"MPI_Init"});
  };
  const bool refused_before = refuses();
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const distributed::Communicator outlives_mpi(MPI_COMM_WORLD);
  GTEST_FLAG_SET(brief, outlives_mpi.rank() > 0);
  testing::InitGoogleTest(&argc, argv);

  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  distributed::place_rank(MPI_COMM_WORLD, settings);
  Kokkos::initialize(settings);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return refused_before && refuses() ? status : 1;
}
