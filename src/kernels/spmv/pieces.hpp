// How the `tiled` variant sums the pieces of a split row: each by one warp.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "device/sum_products.hpp"
#include "kernels/spmv/split_rows.hpp"

namespace lacuna::detail {

template <class Operands>
struct Pieces {
  using Value = typename Operands::Value;
  using Scalar = typename Operands::Scalar;
  using Index = typename Operands::Index;
  using Offset = typename Operands::Offset;
  static constexpr int batch = 4;

  const Piece<Offset>* pieces;
  std::int64_t count;
  SplitRows<Scalar, Index> splits;
  /// If not null, the pieces of each split row that are done; zero between products. Whichever comes last finishes the
  /// row, which saves a launch. The order of the sum does not depend on which that is.
  std::int32_t* arrivals;

  /// The entries `first`, `first + Warp::lanes` and so on from `base`, as far as they lie between `begin` and `end`.
  KOKKOS_FORCEINLINE_FUNCTION static Scalar sum_batch(const Operands& operands, Offset base, int begin, int end,
                                                      int first) {
    const Index* const columns = operands.pattern.columns + base + first;
    const Value* const values = operands.values + base + first;
    Index wanted[batch];
    Value stored[batch];
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) {
      const int k = first + step * Warp::lanes;
      wanted[step] = load_once_if(k >= begin && k < end, columns, step * Warp::lanes, -1);
      stored[step] = load_once_if(k >= begin && k < end, values, step * Warp::lanes);
    }
    return sum_products(stored, wanted, operands.x);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sum_piece(const Team& team, std::int64_t i, const Operands& operands) const {
    const Piece<Offset> piece = pieces[i];
    const auto begin = static_cast<int>(piece.first_entry & (TiledSizes::alignment - 1));
    const int end = begin + piece.entries;
    Scalar total(0);
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, +Warp::lanes),
        [&](int lane, Scalar& sum) {
          LACUNA_NO_UNROLL
          for (int k = lane; k < end; k += Warp::lanes * batch)
            sum += sum_batch(operands, piece.first_entry - begin, begin, end, k);
        },
        total);
    Kokkos::single(Kokkos::PerThread(team), [&] { splits.piece_sums[piece.slot] = total; });
    if (arrivals != nullptr) arrive(team, piece.split, operands.finish);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void arrive(const Team& team, std::int32_t split, const Finish<Scalar>& finish) const {
    const std::int32_t expected = splits.rows[split].pieces;
    int last = 0;
    Kokkos::single(
        Kokkos::PerThread(team),
        [&](int& is_last) {
          Kokkos::memory_fence();
          is_last = Kokkos::atomic_fetch_add(arrivals + split, 1) + 1 == expected ? 1 : 0;
          if (is_last != 0) arrivals[split] = 0;
        },
        last);
    if (last == 0) return;
    Kokkos::memory_fence();
    splits.finish_row(team, split, finish);
  }
};

}  // namespace lacuna::detail
