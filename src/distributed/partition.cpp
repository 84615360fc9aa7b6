#include "base/limits.hpp"
#include "base/message.hpp"
#include "distributed/messages.hpp"

#include <lacuna/distributed/partition.hpp>
#include <lacuna/error.hpp>

#include <numeric>

namespace lacuna {

using distributed::Communicator;

Partition::Partition(const Communicator& comm, std::int64_t local_size) : ranks_(std::make_shared<Communicator>(comm)) {
  const auto starts = comm.together([&] {
    if (local_size < 0) throw ShapeError(detail::message("Partition: the size ", local_size, " is negative"));
    if (local_size > detail::max_dimension) {
      throw OverflowError(detail::message("Partition: a rank would own ", local_size, " indices, but ",
                                          detail::max_dimension, " is the most; use more ranks"));
    }
    return std::make_shared<std::vector<std::int64_t>>(comm.size() + 1);
  });
  detail::check_mpi(MPI_Allgather(&local_size, 1, MPI_INT64_T, starts->data() + 1, 1, MPI_INT64_T, comm.get()),
                    "MPI_Allgather");
  std::partial_sum(starts->begin(), starts->end(), starts->begin());
  starts_ = starts;
}

Partition Partition::even(const Communicator& comm, std::int64_t global_size, std::int64_t granule) {
  const auto check = [&] {
    if (global_size < 0) throw ShapeError(detail::message("Partition: the size ", global_size, " is negative"));
    if (granule < 1) throw ArgumentError(detail::message("Partition: granule is ", granule, " but must be positive"));
  };
  comm.together(check, detail::message("an even partition of ", global_size, " in groups of ", granule));
  const std::int64_t groups = global_size / granule;
  const std::int64_t own = groups / comm.size() + (comm.rank() < groups % comm.size() ? 1 : 0);
  return {comm, own * granule + (comm.rank() + 1 == comm.size() ? global_size % granule : 0)};
}

const Communicator& Partition::communicator() const {
  if (const auto* const comm = dynamic_cast<const Communicator*>(ranks_.get())) return *comm;
  throw ArgumentError("Partition::communicator: the partition is of one process, and has none");
}

}  // namespace lacuna
