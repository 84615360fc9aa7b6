#include "base/message.hpp"

#include <lacuna/distributed/partition.hpp>
#include <lacuna/error.hpp>

namespace lacuna {

using distributed::Communicator;

Partition::Partition(const Communicator& comm, std::int64_t local_size) : ranks_(std::make_shared<Communicator>(comm)) {
  *this = resized(local_size);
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
