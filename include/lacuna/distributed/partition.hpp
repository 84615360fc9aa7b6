// Partitions over the ranks of a communicator.
#pragma once

#include <lacuna/distributed/communicator.hpp>

namespace lacuna::distributed {

using lacuna::Partition;

}  // namespace lacuna::distributed
