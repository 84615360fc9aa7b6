#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "distributed/mpi/messages.hpp"
#include "distributed/mpi/split.hpp"
#include "matrix/assemble/gather.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <lacuna/distributed/matrix.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space, class Index, class Offset>
void take_local_values(const ExecutionSpaceOf<Space>& exec, const Scalar* given, const Offset* shifts,
                       const Csr<Scalar, Space, Index, Offset>& local) {
  Scalar* const values = local.values().data();
  for_each_entry(
      "lacuna::distributed::local_values", exec, pattern_of(local),
      KOKKOS_LAMBDA(Index row, std::int64_t k) { values[k] = given[k + shifts[row]]; });
}

}  // namespace detail

namespace distributed {

template <class Scalar, class Space, class Index, class Offset>
void Matrix<Scalar, Space, Index, Offset>::take_values(const ExecutionSpaceOf<Space>& exec, const Scalar* given) {
  detail::take_local_values(exec, given, state_->shifts.data(), local_block());
  detail::gather_values<Scalar, Space, Offset>(exec, state_->ghost_sources.data(), nullptr, given,
                                               ghost_block().values());
  exec.fence("lacuna::distributed::Matrix");
}

template <class Scalar, class Space, class Index, class Offset>
Matrix<Scalar, Space, Index, Offset>::Matrix(const ExecutionSpaceOf<Space>& exec, const Partition& rows,
                                             const Partition& cols, const InputVector<Offset, Space>& offsets,
                                             const InputVector<std::int64_t, Space>& columns,
                                             const InputVector<Scalar, Space>& values) {
  using namespace detail;
  const auto build = [&] {
    constexpr const char* call = "distributed::Matrix";
    require_same_ranks(call, rows.communicator(), cols.communicator());
    const auto nnz = static_cast<std::int64_t>(columns.view().size());
    require_extent(call, "values", values.view().size(), nnz, "the length of columns");
    require_offsets_hold(call, nnz, sizeof(Offset));
    Vector<const Offset, Space> starts = offsets.view();
    if (nnz == 0 && starts.size() == 0) {
      starts = allocate_zeros<Offset, Space>(exec, "lacuna::csr::offsets", rows.local_size() + 1);
    }
    require_extent(call, "offsets", starts.size(), rows.local_size() + 1, "one more than this rank's rows");
    const GlobalPattern<Offset> given{rows.local_size(), cols.global_size(), static_cast<Offset>(nnz), starts.data(),
                                      columns.view().data()};
    check_own_rows(exec, given, rows.first());

    auto split = Split<Space, Index, Offset>::of(exec, given, cols);
    const auto block = [&](std::int64_t height, std::int64_t width, const Vector<Offset, Space>& row_starts,
                           const Vector<Index, Space>& places) {
      const auto room = allocate<Scalar>(exec, "lacuna::csr::values", places.size());
      return identified(exec, Block(height, width, row_starts, places, room));
    };
    const Block local = block(rows.local_size(), cols.local_size(), split.local_offsets, split.local_columns);
    const Block ghost = block(split.boundary_rows.size(), split.ghosts.size(), split.ghost_offsets, split.ghost_places);
    state_ = std::make_shared<State>(State{rows, cols, local, ghost, split.boundary_rows, std::move(split.ghosts),
                                           split.shifts, split.ghost_sources});
    const Index* const boundary = split.boundary_rows.data();
    std::uint64_t& identity = state_->identity;
    identity = fingerprint(exec, Coordinates<Index>{0, 0, ghost.rows(), boundary, boundary}).hash;
    for (const Block& each : {local, ghost}) identity = scramble(identity) + PatternIdentity::of(each);
    for (const std::int64_t column : ghost_columns()) identity = scramble(identity) + column;
    take_values(exec, values.view().data());
  };
  rows.communicator().together(
      build, message("a matrix of ", rows.global_size(), " x ", cols.global_size(), " with ", sizeof(Scalar), "-byte ",
                     is_complex<Scalar> ? "complex" : "real", " values"));
  state_->global_nnz = communicator().sum(local_nnz());
}

template <class Scalar, class Space, class Index, class Offset>
Matrix<Scalar, Space, Index, Offset>::Matrix(const ExecutionSpaceOf<Space>& exec, const Communicator& comm,
                                             const InputVector<Offset, Space>& offsets,
                                             const InputVector<std::int64_t, Space>& columns,
                                             const InputVector<Scalar, Space>& values) {
  const auto starts = static_cast<std::int64_t>(comm.together([&] { return offsets.view().size(); }));
  const Partition rows(comm, std::max<std::int64_t>(starts - 1, 0));
  *this = Matrix(exec, rows, rows, offsets, columns, values);
}

template <class Scalar, class Space, class Index, class Offset>
void Matrix<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                         const InputVector<Scalar, Space>& values) {
  communicator().together([&] {
    constexpr const char* call = "distributed::Matrix::update_values";
    const auto& given = values.view();
    detail::require_extent(call, "values", given.size(), local_nnz(), "one for each entry of this rank");
    if (detail::overlap(given, local_block().values()) || detail::overlap(given, ghost_block().values())) {
      throw ShapeError(detail::message(call, ": values overlaps those of a block"));
    }
  });
  take_values(exec, values.view().data());
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class Matrix<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace distributed
}  // namespace lacuna
