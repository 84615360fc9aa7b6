// Every rank holds the whole of a plain matrix, as the reference, and hands the library only its own rows.
#pragma once

#include "solve/systems.hpp"

#include <lacuna/distributed.hpp>

#include <functional>

namespace lacuna::test {

using distributed::Communicator;
using distributed::Partition;

/// The calls of MPI_Allreduce so far.
extern int reductions;
/// Told of each MPI_Isend and MPI_Waitall.
extern std::function<void(const char*)> on_message;

enum class Cut { even, uneven, first_empty, last_only };
inline constexpr std::array cuts = {Cut::even, Cut::uneven, Cut::first_empty, Cut::last_only};

inline Partition cut(const Communicator& comm, std::int64_t size, Cut how) {
  const auto start = [&](std::int64_t rank) -> std::int64_t {
    const std::int64_t ranks = comm.size();
    if (rank == ranks) return size;
    if (how == Cut::uneven) return size * rank * rank * rank / (ranks * ranks * ranks);
    if (how == Cut::first_empty) return rank == 0 ? 0 : size * (rank - 1) / (ranks - 1);
    return how == Cut::even ? size * rank / ranks : 0;
  };
  return {comm, start(comm.rank() + 1) - start(comm.rank())};
}

inline Numbers part_of(const Numbers& whole, const Partition& elements) {
  return {whole.begin() + elements.first(), whole.begin() + elements.first() + elements.local_size()};
}

inline PlainCsr rows_of(const PlainCsr& A, const Partition& rows) {
  PlainCsr own{static_cast<int>(rows.local_size()), A.cols};
  for (std::int64_t row = rows.first(); row < rows.first() + own.rows; ++row) {
    for (auto k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
      own.columns.push_back(A.columns[k]);
      own.values.push_back(A.values[k]);
    }
    own.offsets.push_back(std::ssize(own.columns));
  }
  return own;
}

template <class Local>
struct RanksTest : SolveTest<Local> {
  using Scalar = typename Local::scalar_type;
  using Space = typename Local::memory_space;
  using Offset = typename Local::offset_type;
  using Spread = distributed::Matrix<Scalar, Space, int, Offset>;

  Spread from_own_rows(const PlainCsr& own, const Partition& rows, const Partition& cols) const {
    return {this->exec,
            rows,
            cols,
            upload<Offset, Space>(own.offsets),
            upload<std::int64_t, Space>(own.columns),
            this->vector(own.values)};
  }
  Spread spread(const PlainCsr& A, const Partition& rows, const Partition& cols) const {
    return from_own_rows(rows_of(A, rows), rows, cols);
  }
  Spread spread(const PlainCsr& A, Cut how = Cut::uneven) const {
    return spread(A, cut(world, A.rows, how), cut(world, A.cols, how));
  }

  /// Puts the rank's blocks together again with plain loops.
  static PlainCsr own_rows(const Spread& A) {
    const PlainCsr local = to_plain(A.local_block());
    const PlainCsr ghost = to_plain(A.ghost_block());
    const auto boundary = download<int>(A.boundary_rows());
    std::vector<std::map<std::int64_t, Number>> rows(local.rows);
    for (int row = 0; row < local.rows; ++row) {
      for (const auto& [j, value] : row_of(local, row)) rows[row][A.column_partition().first() + j] = value;
    }
    for (int row = 0; row < ghost.rows; ++row) {
      for (const auto& [j, value] : row_of(ghost, row)) rows.at(boundary[row])[A.ghost_columns()[j]] = value;
    }
    PlainCsr own{local.rows, static_cast<int>(A.global_cols())};
    for (const auto& row : rows) {
      for (const auto& [column, value] : row) {
        own.columns.push_back(static_cast<int>(column));
        own.values.push_back(value);
      }
      own.offsets.push_back(std::ssize(own.columns));
    }
    return own;
  }

  bool is_last() const { return world.rank() + 1 == world.size(); }
  /// How an error of the last rank names it.
  std::string last_rank() const { return world.size() == 1 ? "" : "on rank " + std::to_string(world.size() - 1); }

  const Communicator world = MPI_COMM_WORLD;
};

}  // namespace lacuna::test
