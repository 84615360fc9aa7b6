#include "distributed/ranks.hpp"

namespace lacuna::test {
namespace {

using Ranks = RanksTest<Csr<double>>;

template <class Thrown>
Thrown caught_from_last(const Communicator& comm, const Thrown& error) {
  try {
    comm.agree(comm.rank() + 1 == comm.size() ? std::make_exception_ptr(error) : nullptr, {}, 100 * comm.rank());
  } catch (const Thrown& caught) {
    EXPECT_EQ(typeid(caught), typeid(error));
    EXPECT_TRUE(std::string(caught.what()).starts_with(error.what())) << caught.what();
    return caught;
  }
  ADD_FAILURE() << "nothing was thrown";
  return error;
}

TEST_F(Ranks, AnErrorOfOneKeepsItsClassAndItsNumberOnAll) {
  const int first_row = 100 * (world.size() - 1);
  EXPECT_EQ(caught_from_last(world, PivotError("pivot", 7)).row(), first_row + 7);
  EXPECT_EQ(caught_from_last(world, StructureError("row", 0)).row(), first_row);
  EXPECT_EQ(caught_from_last(world, StructureError("no row")).row(), -1);
  EXPECT_EQ(caught_from_last(world, PaddingError("padding", 1LL << 40)).bytes(), 1LL << 40);
  EXPECT_STREQ(caught_from_last(world, ParseError("a.mtx", 3, "cause")).what(), "a.mtx:3: cause");
  EXPECT_EQ(caught_from_last(world, ParseError("a.mtx", 3, "cause")).line(), 3);
  caught_from_last(world, Error(""));
  caught_from_last(world, ArgumentError("argument"));
  caught_from_last(world, ShapeError("shape"));
  caught_from_last(world, OverflowError("overflow"));
  caught_from_last(world, MemoryError("memory"));
  caught_from_last(world, FileError("file"));
}

TEST_F(Ranks, TheLowestFailureWinsAndItsRankIsNamedOnce) {
  const auto fail = [&] {
    if (world.rank() > 0 || world.size() == 1) throw ShapeError("fault " + std::to_string(world.rank()));
  };
  try {
    world.together([&] { world.together(fail); });
    ADD_FAILURE();
  } catch (const ShapeError& error) {
    EXPECT_STREQ(error.what(), world.size() == 1 ? "fault 0" : "fault 1 (on rank 1)");
  }
  EXPECT_EQ(world.together([&] { return std::make_unique<int>(5); }).operator*(), 5);
}

TEST_F(Ranks, ACallersOwnExceptionStaysItselfOnItsRank) {
  const auto call = [&] {
    world.together([&] {
      if (is_last()) throw std::domain_error("mine");
    });
  };
  EXPECT_TRUE(is_last() ? throws<std::domain_error>(call, {"mine"}) : throws<Error>(call, {"mine", last_rank()}));
  try {
    world.together(call);
    ADD_FAILURE();
  } catch (const std::exception& error) {
    EXPECT_EQ(error.what(), is_last() ? "mine" : "mine (" + last_rank() + ')');
  }
}

TEST_F(Ranks, PartitionsCoverTheIndices) {
  for (const std::int64_t size : {0, 1, 2, 3, 20, 3001}) {
    const auto parts = Partition::even(world, size, 3);
    EXPECT_EQ(world.sum(parts.local_size()), size);
    EXPECT_EQ(parts.first() % 3, 0);
    EXPECT_LE(std::abs(parts.local_size() - size / world.size()), 3);
    for (std::int64_t i = parts.first(); i < parts.first() + parts.local_size(); ++i) {
      EXPECT_EQ(parts.owner(i), world.rank());
    }
    EXPECT_TRUE(throws<ArgumentError>([&] { return parts.owner(size); }, {"outside"}));
  }
  EXPECT_EQ(Partition(world, 2000000000).first(), 2000000000LL * world.rank());
  EXPECT_TRUE(throws<ShapeError>([&] { return Partition(world, is_last() ? -1 : 1); }, {"negative", last_rank()}));
  EXPECT_TRUE(throws<OverflowError>([&] { return Partition::even(world, 1LL << 40); }, {"more ranks"}));
  if (world.size() > 1) {
    EXPECT_TRUE(throws<ArgumentError>([&] { return Partition::even(world, is_last() ? 8 : 9); }, {"of 9", "of 8"}));
  }
  EXPECT_TRUE(throws<ArgumentError>([] { return Communicator(MPI_COMM_NULL); }, {"MPI_COMM_NULL"}));
}

TEST_F(Ranks, TheCallersCommunicatorCountsAndItsMessagesAreLeftAlone) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, -world.rank(), &half);
  double for_the_caller = 0;
  MPI_Request pending = MPI_REQUEST_NULL;
  MPI_Irecv(&for_the_caller, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &pending);

  const Communicator comm(half);
  const PlainCsr A = generated(world.rank() % 2 == 0 ? "poisson7:4" : "poisson27:5");
  const auto rows = Partition::even(comm, A.rows);
  const Numbers x = random(1).wholes(A.rows);
  const auto y = vector(Numbers(rows.local_size()));
  distributed::SpmvPlan(exec, spread(A, rows, rows)).apply(exec, vector(part_of(x, rows)), y);
  EXPECT_EQ(download(y), part_of(multiply(A, x), rows));

  const double sent = 42;
  MPI_Send(&sent, 1, MPI_DOUBLE, comm.rank(), 0, half);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  EXPECT_EQ(for_the_caller, sent);
  MPI_Comm_free(&half);
}

TEST_F(Ranks, AreToldWhereTheyRun) {
  const auto report = experimental::binding_report(world);
  EXPECT_EQ(std::ssize(report.ranks), world.rank() == 0 ? world.size() : 0);
  EXPECT_GE(report.nodes, 1);
  const auto placement = experimental::rank_placement(world);
  const auto own = experimental::current_resources();
  EXPECT_EQ(placement.gpu < 0, own.gpus.empty());
  EXPECT_LE(placement.threads, std::ssize(own.cpus));

  Kokkos::InitializationSettings chosen;
  chosen.set_num_threads(77);
  chosen.set_device_id(77);
  distributed::place_rank(world, chosen);
  EXPECT_EQ(std::pair(chosen.get_num_threads(), chosen.get_device_id()), std::pair(77, 77));
}

}  // namespace
}  // namespace lacuna::test
