// A copy of one part of a matrix in slices, and the passes over it that `polled`, `pipelined` and `by_level` make.
#pragma once

#include "kernels/sweep/split_matrix.hpp"
#include "kernels/sweep/strips.hpp"
#include "matrix/value_watch.hpp"

namespace lacuna::detail {

/// For each row, forms the sum s of its entries times the unknowns, and from it the new value
/// RowUpdate(b - other_sums - s). Whatever is null is left out.
template <class Scalar, class Space>
struct SlicePass {
  /// What the columns count in. The unknowns of a triangle are in its sorted order, and a pass fills them. Those of
  /// Part::both are x.
  AnyVectors<Scalar, Space> unknowns;
  AnyVectors<const Scalar, Space> b = {};  ///< Without it no new value is formed.
  AnyVectors<Scalar, Space> x = {};        ///< Takes the new values. It needs b.
  const Scalar* old = nullptr;
  const Scalar* other_sums = nullptr;
  Scalar* sums = nullptr;  ///< Takes s.
  bool subtracts = false;  ///< Then it takes b - s.
  RealOf<Scalar> relaxation = 1;
  /// In place of `other_sums`: the vector that each row multiplies by its other triangle before it waits. Only for
  /// `polled` with the values in place, and the pass must not write this vector.
  const Scalar* multiplied = nullptr;
  /// The unknowns and the ticket of the next pass, which this one leaves pending and zero.
  Scalar* next_unknowns = nullptr;
  std::int32_t* next_ticket = nullptr;
};

/// Where a row lies in the matrix's own arrays. Its triangle runs from `first` towards the diagonal.
struct alignas(16) RowPlace {
  std::int64_t first;
  std::int32_t count;
  std::int32_t others;  ///< Beyond the diagonal.
};

template <class Scalar, class Space>
struct Slices {
  using Exec = ExecutionSpaceOf<Space>;
  using Pass = SlicePass<Scalar, Space>;

  Part part = Part::lower;
  SliceLayout<Space> layout;
  Vector<std::int32_t, Space> columns;  ///< -1 in padding.
  Vector<Scalar, Space> values;
  Vector<Scalar, Space> diagonal;  ///< By position. Empty if it is all ones.
  /// By position, if the values are read in place. Then the two before are empty.
  Vector<RowPlace, Space> places;
  const Scalar* matrix_values = nullptr;
  const std::int32_t* matrix_columns = nullptr;
  bool unit_diagonal = false;
  /// For each slice if there are pieces: its sum for each vector, and for a first piece, how many of its row's are
  /// done.
  Vector<Scalar, Space> piece_sums;
  Vector<std::int32_t, Space> arrivals;
  int team_count = 1;           ///< For `polled`.
  StripSchedule<Space> strips;  ///< For `pipelined`.

  /// Waits for `exec`. The stages of a triangle are used up. A pass may have up to `vectors` vectors.
  /// With `strips`, the copy is for `pipelined`, and otherwise for the other variants.
  template <class Index, class Offset>
  static Slices build(const Exec& exec, const SplitMatrix<Scalar, Space, Index, Offset>& A, Part part,
                      const Stages<Space, Index>& stages, int vectors, bool in_place = false,
                      std::span<const StripProfile> strips = {});
  /// Enqueues the copy of A's values, which does nothing unless they have changed.
  template <class Index, class Offset>
  void refill(const Exec& exec, const SplitMatrix<Scalar, Space, Index, Offset>& A, Change change = {});

  // The passes only enqueue. There must be at least one row.

  /// Over a triangle. The unknowns must be pending and the ticket zero, unless the variant is `by_level`. Of
  /// the other two, it runs the one that it was built for.
  void solve(const Exec& exec, SweepVariant variant, const Pass& pass, std::int32_t* ticket) const;
  /// Over the stages from `first` to `last`, both included, in either direction.
  void take_stages(const Exec& exec, int first, int last, const Pass& pass) const;
  /// Over all rows at once.
  void take_all(const Exec& exec, const Pass& pass) const;

  bool copies_values() const { return values.size() + diagonal.size() > 0; }

  std::int64_t bytes() const {
    return bytes_of(layout.slices, layout.rows, layout.stage_starts, columns, values, diagonal, piece_sums, arrivals,
                    places, strips.turns, strips.first_slices);
  }
};

/// Enqueues a pass of `pipelined`, whose unknowns must be pending.
template <class Scalar, class Space>
void sweep_strips(const ExecutionSpaceOf<Space>& exec, const Slices<Scalar, Space>& copy,
                  const SlicePass<Scalar, Space>& pass, std::int32_t* ticket);

}  // namespace lacuna::detail
