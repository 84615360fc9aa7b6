#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "distributed/messages.hpp"
#include "distributed/split.hpp"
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
struct Matrix<Scalar, Space, Index, Offset>::State {
  Partition rows;
  Partition cols;
  detail::Split<Space, Index, Offset> split;
  Vector<const Index, Space> boundary_rows = split.boundary_rows;
  Block local;
  Block ghost;
  std::int64_t global_nnz = 0;

  State(const ExecutionSpaceOf<Space>& exec, const Partition& by_rows, const Partition& by_columns,
        const detail::GlobalPattern<Offset>& given)
      : rows(by_rows),
        cols(by_columns),
        split(decltype(split)::of(exec, given, cols)),
        local(block(exec, rows.local_size(), cols.local_size(), split.local_offsets, split.local_columns)),
        ghost(block(exec, boundary_rows.size(), split.ghosts.size(), split.ghost_offsets, split.ghost_places)) {}

  static Block block(const ExecutionSpaceOf<Space>& exec, std::int64_t height, std::int64_t width,
                     const Vector<Offset, Space>& offsets, const Vector<Index, Space>& columns) {
    const auto values = detail::allocate<Scalar>(exec, "lacuna::csr::values", columns.size());
    return detail::identified(exec, Block(height, width, offsets, columns, values));
  }

  std::int64_t nnz() const { return std::int64_t{local.nnz()} + ghost.nnz(); }

  void take_values(const ExecutionSpaceOf<Space>& exec, const Scalar* given) const {
    detail::take_local_values(exec, given, split.shifts.data(), local);
    detail::gather_values<Scalar, Space, Offset>(exec, split.ghost_sources.data(), nullptr, given, ghost.values());
    exec.fence("lacuna::distributed::Matrix");
  }
};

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
    state_ = std::make_shared<State>(exec, rows, cols, given);
    state_->take_values(exec, values.view().data());
  };
  rows.communicator().together(
      build, message("a matrix of ", rows.global_size(), " x ", cols.global_size(), " with ", sizeof(Scalar), "-byte ",
                     is_complex<Scalar> ? "complex" : "real", " values"));
  state_->global_nnz = communicator().sum(state_->nnz());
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
    detail::require_extent(call, "values", given.size(), state_->nnz(), "one for each entry of this rank");
    if (detail::overlap(given, local_block().values()) || detail::overlap(given, ghost_block().values())) {
      throw ShapeError(detail::message(call, ": values overlaps those of a block"));
    }
  });
  state_->take_values(exec, values.view().data());
}

template <class Scalar, class Space, class Index, class Offset>
const Partition& Matrix<Scalar, Space, Index, Offset>::row_partition() const {
  return state_->rows;
}

template <class Scalar, class Space, class Index, class Offset>
const Partition& Matrix<Scalar, Space, Index, Offset>::column_partition() const {
  return state_->cols;
}

template <class Scalar, class Space, class Index, class Offset>
std::int64_t Matrix<Scalar, Space, Index, Offset>::global_nnz() const {
  return state_->global_nnz;
}

template <class Scalar, class Space, class Index, class Offset>
auto Matrix<Scalar, Space, Index, Offset>::local_block() const -> const Block& {
  return state_->local;
}

template <class Scalar, class Space, class Index, class Offset>
auto Matrix<Scalar, Space, Index, Offset>::ghost_block() const -> const Block& {
  return state_->ghost;
}

template <class Scalar, class Space, class Index, class Offset>
const Vector<const Index, Space>& Matrix<Scalar, Space, Index, Offset>::boundary_rows() const {
  return state_->boundary_rows;
}

template <class Scalar, class Space, class Index, class Offset>
std::span<const std::int64_t> Matrix<Scalar, Space, Index, Offset>::ghost_columns() const {
  return state_->split.ghosts;
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class Matrix<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace distributed
}  // namespace lacuna
