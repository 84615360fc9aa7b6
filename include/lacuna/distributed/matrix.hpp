// A sparse matrix of which each rank holds some consecutive rows.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/any_matrix.hpp>
#include <lacuna/distributed/partition.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace lacuna::detail {
template <class Scalar, class Space, class Index, class Offset>
struct SpreadBlocks;
}

namespace lacuna::distributed {

/// A rank keeps its rows as two blocks with local indices: the entries in its own columns, and those in the columns of
/// other ranks, which are its ghosts. `Offset` needs to count the entries of one rank only.
///
/// It is a handle: copies share the blocks.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Matrix {
 public:
  using scalar_type = Scalar;
  using offset_type = Offset;
  using memory_space = Space;
  using execution_space = ExecutionSpaceOf<Space>;
  using Block = Csr<Scalar, Space, Index, Offset>;

  /// Copies this rank's rows, given as for a Csr but with global columns. `cols` says how x is spread. A rank without
  /// entries may leave all three arrays empty. Waits for `exec`. Throws ShapeError if the extents disagree;
  /// StructureError, with the global row, unless the offsets are valid and the columns of each row are in range and
  /// ascend; ArgumentError if the partitions are over different ranks; OverflowError; and MemoryError.
  Matrix(const ExecutionSpaceOf<Space>& exec, const Partition& rows, const Partition& cols,
         const InputVector<Offset, Space>& offsets, const InputVector<std::int64_t, Space>& columns,
         const InputVector<Scalar, Space>& values);

  /// A square matrix, whose columns are spread as its rows are. The ranks' rows follow one another.
  Matrix(const ExecutionSpaceOf<Space>& exec, const Communicator& comm, const InputVector<Offset, Space>& offsets,
         const InputVector<std::int64_t, Space>& columns, const InputVector<Scalar, Space>& values);

  /// Overwrites the values of both blocks with these, which are in the order of the constructor's. Plans and solvers
  /// take them up, unless they were promised `fixed_values`. Waits for `exec`. Throws ShapeError, changing nothing on
  /// any rank.
  void update_values(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& values);

  const Communicator& communicator() const { return row_partition().communicator(); }
  const Partition& row_partition() const { return state_->rows; }
  const Partition& column_partition() const { return state_->cols; }

  std::int64_t global_rows() const { return row_partition().global_size(); }
  std::int64_t global_cols() const { return column_partition().global_size(); }
  std::int64_t global_nnz() const { return state_->global_nnz; }
  /// The elements that this rank has of y and of x in y = A * x.
  Index local_rows() const { return local_block().rows(); }
  Index local_cols() const { return local_block().cols(); }

  /// This rank's rows and columns, both counted from its first. It is what a local preconditioner is built from.
  const Block& local_block() const { return state_->local; }
  /// Its row k is the local row `boundary_rows()[k]`, and its column k the global column `ghost_columns()[k]`. Both
  /// lists ascend, and leave out what has no entry. The second is in host memory.
  const Block& ghost_block() const { return state_->ghost; }
  const Vector<const Index, Space>& boundary_rows() const { return state_->boundary_rows; }
  std::span<const std::int64_t> ghost_columns() const { return state_->ghost_columns; }

 private:
  static_assert(detail::require_compiled<Scalar, Space, Index, Offset>());
  friend struct detail::SpreadBlocks<Scalar, Space, Index, Offset>;

  struct State {
    Partition rows;
    Partition cols;
    Block local;
    Block ghost;
    Vector<const Index, Space> boundary_rows;
    std::vector<std::int64_t> ghost_columns;
    Vector<Offset, Space> shifts;  ///< These two find the values of the blocks among the given ones.
    Vector<Offset, Space> ghost_sources;
    std::uint64_t identity = 0;  ///< Of this rank's pattern.
    std::int64_t global_nnz = 0;
  };

  std::int64_t local_nnz() const { return std::int64_t{local_block().nnz()} + ghost_block().nnz(); }
  void take_values(const ExecutionSpaceOf<Space>& exec, const Scalar* given);

  std::shared_ptr<State> state_;
};

}  // namespace lacuna::distributed
