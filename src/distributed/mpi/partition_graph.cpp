#include "base/message.hpp"
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "distributed/route.hpp"
#include "matrix/formats/pattern.hpp"

#include <lacuna/distributed/assembly_plan.hpp>
#include <lacuna/distributed/gather.hpp>
#include <lacuna/distributed/partition_graph.hpp>
#include <lacuna/error.hpp>

#include <algorithm>
#include <numeric>

#ifdef LACUNA_ENABLE_METIS
#include <metis.h>
#endif

namespace lacuna {
namespace detail {

#ifdef LACUNA_ENABLE_METIS
inline constexpr bool has_metis = true;

/// The rank of each node, or nothing if METIS fails. Its graph has each edge in both directions, once, and no loops.
template <class Index, class Offset>
std::vector<int> cut_with_metis(const Pattern<Index, Offset>& A, int granule, int ranks) {
  // METIS asks nobody for its memory. This allows for the graph and for all its coarser copies.
  constexpr std::int64_t bytes_per_entry = 64;
  const std::int64_t bytes = A.nnz * bytes_per_entry;
  if (bytes > free_bytes(Kokkos::DefaultHostExecutionSpace(), static_cast<double>(bytes))) return {};
  idx_t nodes = A.rows / granule;
  const auto for_each_edge = [&](const auto& visit) {
    for (Index row = 0; row < A.rows; ++row) {
      for (Offset k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
        if (row / granule == A.columns[k] / granule) continue;
        visit(row / granule, A.columns[k] / granule);
        visit(A.columns[k] / granule, row / granule);
      }
    }
  };
  std::vector<idx_t> starts(nodes + 1);
  for_each_edge([&](idx_t from, idx_t) { ++starts[from]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<idx_t> ends(starts.back());
  for_each_edge([&](idx_t from, idx_t to) { ends[--starts[from]] = to; });
  idx_t kept = 0;
  for (idx_t node = 0; node < nodes; ++node) {
    const auto first = ends.begin() + std::exchange(starts[node], kept);
    const auto last = ends.begin() + starts[node + 1];
    std::sort(first, last);
    std::for_each(first, std::unique(first, last), [&](idx_t to) { ends[kept++] = to; });
  }
  starts.back() = kept;

  idx_t constraints = 1;
  idx_t parts = ranks;
  idx_t cut = 0;
  std::vector<idx_t> owners(nodes);
  const int status = METIS_PartGraphKway(&nodes, &constraints, starts.data(), ends.data(), nullptr, nullptr, nullptr,
                                         &parts, nullptr, nullptr, nullptr, &cut, owners.data());
  return status == METIS_OK ? std::vector<int>(owners.begin(), owners.end()) : std::vector<int>();
}
#else
inline constexpr bool has_metis = false;

template <class Index, class Offset>
std::vector<int> cut_with_metis(const Pattern<Index, Offset>&, int, int) {
  return {};
}
#endif

/// The new number of each row, or nothing unless the ghost entries fall to `most_ghosts`. Sets the rows of each rank.
template <class Index, class Offset>
std::vector<std::int64_t> number_by_parts(const Pattern<Index, Offset>& A, int granule, std::int64_t most_ghosts,
                                          std::vector<std::int64_t>& sizes) {
  const std::vector<int> owners = cut_with_metis(A, granule, static_cast<int>(sizes.size()));
  if (owners.empty()) return {};
  std::int64_t ghosts = 0;
  for (Index row = 0; row < A.rows; ++row) {
    for (Offset k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
      ghosts += owners[row / granule] != owners[A.columns[k] / granule] ? 1 : 0;
  }
  if (ghosts > most_ghosts) return {};
  for (const int owner : owners) sizes[owner] += granule;
  std::vector<std::int64_t> next(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), next.begin(), std::int64_t{0});
  std::vector<std::int64_t> numbers(A.rows);
  for (Index row = 0; row < A.rows; ++row) numbers[row] = next[owners[row / granule]]++;
  return numbers;
}

}  // namespace detail

namespace distributed {

template <class Scalar, class Space, class Index, class Offset>
std::optional<Matrix<Scalar, Space, Index, Offset>> partition_graph(const ExecutionSpaceOf<Space>& exec,
                                                                    const Matrix<Scalar, Space, Index, Offset>& A,
                                                                    int granule) {
  using namespace detail;
  const Communicator& comm = A.communicator();
  const Partition& rows = A.row_partition();
  const auto check = [&] {
    if (granule < 1) throw ArgumentError(message("partition_graph: granule is ", granule, " but must be positive"));
  };
  comm.together(check, message("a partition in groups of ", granule));
  const std::int64_t ghosts = comm.sum(std::int64_t{A.ghost_block().nnz()});
  // With fewer rows, an exchange takes the time of its latency whatever it carries.
  const bool is_large = rows.global_size() / granule >= std::int64_t{1000} * comm.size();
  // It bounds what rank 0 holds, and the time for which the others wait.
  constexpr std::int64_t most_entries = 100'000'000;
  if (!has_metis || A.global_nnz() > most_entries || rows != A.column_partition() ||
      rows.global_size() % granule != 0 || !is_large || 5 * ghosts <= A.global_nnz())
    return std::nullopt;

  std::vector<std::int64_t> sizes(comm.size());
  std::vector<std::int64_t> numbers;
  try {
    const auto whole = gather(exec, A);
    comm.together([&] {
      if (comm.rank() == 0) numbers = number_by_parts(pattern_of(whole), granule, ghosts / 2, sizes);
    });
  } catch (const OverflowError&) {
    return std::nullopt;
  } catch (const MemoryError&) {
    return std::nullopt;
  }
  if (comm.sum(std::ssize(numbers)) == 0) return std::nullopt;
  return comm.together([&] {
    std::vector<std::int64_t> from_each(sizes.size());
    comm.all_to_all(sizes, from_each);
    const Partition parts = rows.resized(from_each[0]);
    std::vector<std::int64_t> old_numbers(numbers.size());
    std::iota(old_numbers.begin(), old_numbers.end(), 0);
    const AssemblyPlan<Scalar, Space, Index, Offset> plan(
        exec, rows, parts, list_on_device<Space>(exec, old_numbers), list_on_device<Space>(exec, numbers),
        list_on_device<Space>(exec, std::vector<Scalar>(numbers.size(), Scalar(1))));
    return plan.matrix();
  });
}

#define INSTANTIATE(Scalar, Space, Index, Offset) LACUNA_INSTANTIATE(partition_graph<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace distributed
}  // namespace lacuna
