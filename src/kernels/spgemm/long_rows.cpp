// Values for long rows whose pattern is known. A warp takes a piece of a row of C, keeps its sums in
// scratch, and looks each product's column up: in a bitmap if the piece's columns lie close, and else by bisection. A
// row of any length is so cut into pieces that fit scratch and run side by side.
//
// One warp would take too long over a very long row of A. There the warps of a GPU's team take its entries in turn,
// each with sums of its own, and those are added in the warps' order. Pieces that are too long for scratch are summed
// by one warp where they lie in C.
#include "device/instantiate.hpp"
#include "kernels/spgemm/kernels.hpp"
#include "kernels/spgemm/locators.hpp"
#include "kernels/spgemm/sums.hpp"

namespace lacuna::detail {

/// The warps that share a piece: this one alone.
struct OneVector {
  static constexpr bool shares = false;

  KOKKOS_FORCEINLINE_FUNCTION static int rank() { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static int size() { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION static void meet() { sync_lanes(); }
};

template <class Team>
struct TeamOfVectors {
  static constexpr bool shares = true;
  const Team& team;

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return team.team_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION int size() const { return team.team_size(); }
  KOKKOS_FORCEINLINE_FUNCTION void meet() const { team.team_barrier(); }
};

template <int Lanes, class Scalar, class Index, class Offset>
struct LongRowValues {
  ProductValues<Scalar, Index, Offset> product;
  BinRows<Index> rows;
  int capacity;
  bool masked;

  struct Term {
    Scalar weight;
  };
  using Products = Batch<Lanes, Offset, Term>;

  KOKKOS_FUNCTION int warp_bytes() const { return Products::scratch_bytes + ScratchArrays::bytes<Scalar>(capacity); }
  KOKKOS_FUNCTION int scratch_bytes(int warps) const {
    return warps * warp_bytes() + ScratchArrays::bytes<Index>(capacity);
  }

  template <class Crew, class Locator>
  KOKKOS_FORCEINLINE_FUNCTION void sum_piece(const Crew& crew, Index row, const ColumnRange<Index>& range, bool clips,
                                             const Locator& locator, Products& batch, Scalar* sums) const {
    const Factors<Index, Offset>& factors = product.factors;
    const std::int64_t end = factors.A.offsets[row + 1];
    const auto locate = [&](const auto& columns, const auto& /*terms*/, auto& places) {
      locator.locate(columns, places);
    };
    crew.meet();
    const std::int64_t first = std::int64_t{factors.A.offsets[row]} + crew.rank() * Lanes;
    const auto row_for = [&](std::int64_t k) { return k < end ? factors.row_for(k) : Stretch<Offset>{}; };
    Stretch<Offset> next = row_for(first + lane_in_step());
    for (std::int64_t k = first + lane_in_step(); k - lane_in_step() < end; k += crew.size() * Lanes) {
      const Scalar weight = load_if(k < end, product.a, k);
      const Stretch<Offset> stretch = next;
      // The next rows of B are on their way while these are summed.
      next = row_for(k + crew.size() * Lanes);
      batch.load(clips ? factors.clip(stretch, range) : stretch, Term{weight});
      add_products(product, batch, locate, sums);
    }
  }

  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION void sum_item(const Crew& crew, unsigned item, ScratchArrays scratch) const {
    const RowCuts<Offset> cuts{product.factors.A.offsets, product.C.offsets, capacity};
    const Index row = rows.row(item);
    if (row < 0) return;
    Scalar* const all_sums = scratch.take<Scalar>(crew.size() * capacity);
    Scalar* const sums = all_sums + crew.rank() * capacity;
    Index* const table = scratch.take<Index>(capacity);
    scratch.take<char>(crew.rank() * Products::scratch_bytes);
    Products batch(scratch);

    const Offset begin = product.C.offsets[row];
    const auto length = static_cast<Index>(product.C.offsets[row + 1] - begin);
    const bool listed = rows.list != nullptr;
    const int step = cuts.piece_length(row);
    std::int64_t first = listed ? std::int64_t{rows.list[item].piece} * step : 0;
    for (const std::int64_t end = listed ? first + 1 : length; first < end; first += step) {
      const auto count = static_cast<int>(Kokkos::min<std::int64_t>(step, length - first));
      const Index* const columns = product.C.columns + begin + first;
      Scalar* const values = product.c + begin + first;
      const ColumnRange<Index> range = {columns[0], columns[count - 1]};
      const bool clips = masked || count < length;
      if (Crew::shares && count > capacity) {
        if (crew.rank() > 0) continue;
        for (int i = lane_in_step(); i < count; i += Lanes) values[i] = Scalar(0);
        sum_piece(OneVector(), row, range, clips, SearchLocator<Lanes, Index>(columns, count), batch, values);
        continue;
      }
      for (int i = lane_in_step(); i < count; i += Lanes) sums[i] = Scalar(0);
      if (BitmapLocator<Lanes, Index>::fits(range, capacity)) {
        const BitmapLocator<Lanes, Index> locator(table, range);
        if (crew.rank() == 0) locator.fill(columns, count, range);
        sum_piece(crew, row, range, clips, locator, batch, sums);
      } else {
        if (crew.rank() == 0) copy_columns<Lanes>(columns, count, table);
        sum_piece(crew, row, range, clips, SearchLocator<Lanes, Index>(table, count), batch, sums);
      }
      crew.meet();
      for (int i = crew.rank() * Lanes + lane_in_step(); i < count; i += crew.size() * Lanes) {
        Scalar total = all_sums[i];
        for (int part = 1; part < crew.size(); ++part) total += all_sums[part * capacity + i];
        values[i] = total;
      }
      crew.meet();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    for (unsigned item = share.first; item < share.end; item += share.step) sum_item(OneVector(), item, scratch);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    void* const memory = team.team_shmem().get_shmem_aligned(scratch_bytes(team.team_size()), ScratchArrays::alignment);
    sum_item(TeamOfVectors<Team>{team}, team.league_rank(), ScratchArrays(memory));
  }
};

template <class Exec, class Scalar, class Index, class Offset>
void long_row_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                     int capacity, bool masked) {
  constexpr int registers = 80;
  const LongRowValues<lanes_in_step<Exec>, Scalar, Index, Offset> kernel{product, rows, capacity, masked};
  if (rows.bin == Bin::long_row) {
    return for_each_share<registers>("lacuna::spgemm::long_rows", exec, rows.items, is_gpu<Exec> ? 1 : 256,
                                     kernel.scratch_bytes(1), kernel);
  }
  const int fitting = (most_team_scratch - kernel.scratch_bytes(0)) / kernel.warp_bytes();
  const int warps = is_gpu<Exec> ? std::min(fitting, most_team_lanes<registers> / Warp::lanes) : 1;
  Kokkos::parallel_for("lacuna::spgemm::shared_rows",
                       warp_teams<registers>(exec, rows.items, warps, kernel.scratch_bytes(warps)), kernel);
}

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(long_row_values<ExecutionSpaceOf<Space>, Scalar, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
