#include "kernels/spmv/several_vectors.hpp"

#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "device/warp_exchange.hpp"
#include "kernels/spmv/split_rows.hpp"

#include <algorithm>
#include <bit>

namespace lacuna::detail {

/// Rows that are longer are cut into pieces, since as few as two lanes may walk a row alone.
constexpr int several_long_row = 256;

/// Whether there are as many vectors as a pass takes, with the elements of each row side by side and aligned.
template <class Value, class Space>
bool fills_rows(const AnyVectors<Value, Space>& vectors) {
  return vectors.count == vectors_per_pass && vectors.element_stride == vectors_per_pass &&
         vectors.vector_stride == 1 && reinterpret_cast<std::uintptr_t>(vectors.data) % 16 == 0;
}

/// The elements of a row that one lane has, which a GPU moves with one instruction if they lie side by side.
template <class Scalar, int Width, bool gpu>
struct alignas(gpu ? std::min<std::size_t>(16, Width * sizeof(Scalar)) : alignof(Scalar)) LaneElements {
  Scalar of[Width];
};

template <class Scalar, class Space>
KOKKOS_FORCEINLINE_FUNCTION Scalar weight_of(const SeveralProducts<Scalar, Space>& products, std::int64_t row) {
  return products.fusion.weights != nullptr ? products.fusion.weights[row] : Scalar(1);
}

/// A unit of work is a piece or a short row. Each of its lanes keeps the sums of `width` vectors. They read the same
/// entries, or are a whole warp whose `parts` take the entries in turn. With `full`, x fills its rows, which halves the
/// time on a GPU.
template <bool full, int width, int parts, class Value, class Scalar, class Space, class Index, class Offset>
struct SeveralVectorProduct {
  static constexpr bool gpu = is_gpu<ExecutionSpaceOf<Space>>;
  static constexpr int team_lanes = 256;
  static constexpr int resident = is_complex<Scalar> ? 2 : 4;
  static constexpr int lanes_per_part = vectors_per_pass / width;
  static constexpr int lanes_per_unit = lanes_per_part * parts;
  static constexpr int part_shift = std::countr_zero(unsigned{lanes_per_part});
  static constexpr int batch = gpu ? 4 : 1;
  using Elements = LaneElements<Scalar, width, gpu>;

  Pattern<Index, Offset> pattern;
  const Value* values;
  SeveralProducts<Scalar, Space> products;
  const Piece<Offset>* pieces;
  std::int64_t piece_count;
  Scalar* piece_sums;
  bool y_is_full;  ///< And z too, if there is one.
  TileOrder order;

  /// A lane with too few vectors repeats the last one, which keeps conditions out of the loop.
  template <class Vectors>
  KOKKOS_FORCEINLINE_FUNCTION static Elements load(const Vectors& vectors, bool is_full, std::int64_t row, int lane) {
    Elements found;
    if (is_full && gpu) {
      found = reinterpret_cast<const Elements*>(vectors.data)[row * lanes_per_part + lane];
    } else {
      LACUNA_UNROLL
      for (int own = 0; own < width; ++own) {
        const auto vector =
            full ? lane * width + own : Kokkos::min<std::int64_t>(lane * width + own, vectors.count - 1);
        found.of[own] = is_full ? vectors.data[row * vectors_per_pass + own] : vectors(row, vector);
      }
    }
    return found;
  }

  KOKKOS_FORCEINLINE_FUNCTION Elements sum_entries(std::int64_t first, int count, int part, int lane) const {
    Elements sums = {};
    LACUNA_NO_UNROLL
    for (int k = part; k < count; k += batch * parts) {
      Index columns[batch];
      Value stored[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        columns[step] = load_if(k + step * parts < count, pattern.columns + first + k, step * parts);
        stored[step] = load_if(k + step * parts < count, values + first + k, step * parts);
      }
      // A step beyond the row reads the first element of x, and adds nothing.
      Elements factors[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) factors[step] = load(products.x, full, columns[step], lane);
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        LACUNA_UNROLL
        for (int own = 0; own < width; ++own) {
          if (k + step * parts < count) sums.of[own] += Scalar(stored[step]) * factors[step].of[own];
        }
      }
    }
    if constexpr (parts > 1) {
      const auto add = [](const Scalar& a, const Scalar& b) { return a + b; };
      LACUNA_UNROLL
      for (int own = 0; own < width; ++own) sums.of[own] = merge_group(sums.of[own], Warp::shift, add, part_shift);
    }
    return sums;
  }

  /// What a row of y gets beside its sums.
  KOKKOS_FORCEINLINE_FUNCTION Elements rest_of(std::int64_t row, int lane, Scalar weight) const {
    const auto& fusion = products.fusion;
    const auto& y = products.y;
    const Elements b = fusion.b.data != nullptr ? load(fusion.b, false, row, lane) : Elements{};
    const Elements z = fusion.z.data != nullptr ? load(fusion.z, y_is_full, row, lane) : Elements{};
    Elements rest = products.beta != Scalar(0) ? load(y, y_is_full, row, lane) : Elements{};
    LACUNA_UNROLL
    for (int own = 0; own < width; ++own)
      rest.of[own] = weight * (fusion.gamma * b.of[own]) + fusion.delta * z.of[own] + products.beta * rest.of[own];
    return rest;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for_each_lane<team_lanes>(team, [&](int in_team) {
      const auto own = static_cast<unsigned>(in_team);
      const std::int64_t unit =
          std::int64_t{order.place_of(team)} * (team_lanes / lanes_per_unit) + own / lanes_per_unit;
      if (unit < piece_count + pattern.rows) work_on(unit, own / lanes_per_part % parts, own % lanes_per_part);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void work_on(std::int64_t unit, int part, int lane) const {
    const std::int64_t row = unit - piece_count;
    if (!full && lane * width >= products.x.count) return;
    // Under a condition, a GPU would wait for the offsets before it asks for the weight.
    const Offset* const bounds = pattern.offsets + (row < 0 ? 0 : row);
    const Offset begin = bounds[0];
    const Offset end = bounds[1];
    const Scalar weight = weight_of(products, row < 0 ? 0 : row);
    const std::int64_t first = row < 0 ? pieces[unit].first_entry : begin;
    const std::int64_t count = row < 0 ? pieces[unit].entries : (products.alpha != Scalar(0) ? end - begin : 0);
    if (count > several_long_row) return;
    const Elements sums = sum_entries(first, static_cast<int>(count), part, lane);
    if (part > 0) return;
    Elements result = row < 0 ? Elements{} : rest_of(row, lane, weight);
    LACUNA_UNROLL
    for (int own = 0; own < width; ++own) result.of[own] += weight * products.alpha * sums.of[own];
    if (gpu && y_is_full && row >= 0) {
      reinterpret_cast<Elements*>(products.y.data)[row * lanes_per_part + lane] = result;
      return;
    }
    LACUNA_UNROLL
    for (int own = 0; own < width; ++own) {
      const int vector = lane * width + own;
      if (vector >= products.x.count) continue;
      if (row < 0) {
        piece_sums[std::int64_t{pieces[unit].slot} * vectors_per_pass + vector] = sums.of[own];
      } else {
        products.y(row, vector) = result.of[own];
      }
    }
  }
};

/// A team finishes one split row, with a warp for each of the vectors.
template <class Scalar, class Space, class Index>
struct SeveralSplitRowSum {
  SeveralProducts<Scalar, Space> products;
  const SplitRow<Index>* split_rows;
  const Scalar* piece_sums;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const SplitRow<Index> split = split_rows[team.league_rank()];
    const Scalar* const terms = piece_sums + std::int64_t{split.first_slot} * vectors_per_pass;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, static_cast<int>(products.x.count)), [&](int vector) {
      const Scalar total = sum_pieces(team, terms + vector, split.pieces, vectors_per_pass);
      Kokkos::single(Kokkos::PerThread(team), [&] {
        const auto& fusion = products.fusion;
        const Scalar b = fusion.b.data != nullptr ? fusion.b(split.row, vector) : Scalar(0);
        const Scalar z = fusion.z.data != nullptr ? fusion.z(split.row, vector) : Scalar(0);
        Scalar& y = products.y(split.row, vector);
        y = weight_of(products, split.row) * (products.alpha * total + fusion.gamma * b) + fusion.delta * z +
            (products.beta != Scalar(0) ? products.beta * y : Scalar(0));
      });
    });
  }
};

template <class Scalar, class Space>
AnyVectors<const Scalar, Space> pack(const ExecutionSpaceOf<Space>& exec, AnyVectors<const Scalar, Space> x,
                                     Buffer<Space>& buffer) {
  static const std::string label = "lacuna::spmv::pack_vectors";
  const std::int64_t size = x.length * vectors_per_pass;
  auto* const packed = buffer.template hold<Scalar>(exec, "lacuna::spmv::packed_vectors", size);
  for_each_index(
      label, exec, size, KOKKOS_LAMBDA(std::int64_t i) {
        if (i % vectors_per_pass < x.count) packed[i] = x(i / vectors_per_pass, i % vectors_per_pass);
      });
  x.data = packed;
  x.element_stride = vectors_per_pass;
  x.vector_stride = 1;
  return x;
}

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply_several(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A,
                      const SeveralProducts<Scalar, Space>& products,
                      SeveralVectorsWorkspace<Space, Index, Offset>& workspace) {
  static const std::string label = "lacuna::spmv::several_vectors";
  static const std::string split_label = "lacuna::spmv::several_split_rows";
  if (!workspace.long_rows) {
    // No tile of this shape can hold a long row, so every one of them is split.
    constexpr TileShape shape{several_long_row, several_long_row, 1, several_long_row, several_long_row};
    workspace.long_rows = partition_rows<Space>(exec, pattern_of(A), shape);
    workspace.long_rows->tiles = {};
  }
  const auto& long_rows = *workspace.long_rows;
  const bool reads = products.alpha != Scalar(0);
  const auto pieces = static_cast<std::int64_t>(reads ? long_rows.pieces.size() : 0);
  auto* const piece_sums =
      workspace.piece_sums.template hold<Scalar>(exec, "lacuna::spmv::piece_sums", pieces * vectors_per_pass);

  for (std::int64_t first = 0; first < products.x.count; first += vectors_per_pass) {
    auto pass = products;
    const auto vectors = std::min<std::int64_t>(vectors_per_pass, products.x.count - first);
    for (auto* const input : {&pass.x, &pass.fusion.b, &pass.fusion.z}) *input = input->columns(first, vectors);
    pass.y = pass.y.columns(first, vectors);
    if (reads && products.pack) pass.x = pack(exec, pass.x, workspace.packed);
    const bool y_is_full = fills_rows(pass.y) && (pass.fusion.z.data == nullptr || fills_rows(pass.fusion.z));
    const auto launch = [&]<bool full, int width, int parts>() {
      using Kernel = SeveralVectorProduct<full, width, parts, Value, Scalar, Space, Index, Offset>;
      const std::int64_t count = divide_up((pieces + A.rows()) * Kernel::lanes_per_unit, Kernel::team_lanes);
      Kokkos::parallel_for(label, teams<Kernel::team_lanes, Kernel::resident>(exec, count),
                           Kernel{pattern_of(A), A.values().data(), pass, long_rows.pieces.data(), pieces, piece_sums,
                                  y_is_full, workspace.order.turn(Kernel::gpu)});
    };
    // The longer the rows, the more lanes it takes to hide the latency of their loads.
    constexpr int wide = is_gpu<ExecutionSpaceOf<Space>> ? 4 : vectors_per_pass;
    constexpr int parts = lanes_in_step<ExecutionSpaceOf<Space>> * 2 / vectors_per_pass;
    const bool has_lanes_to_spare = std::int64_t{A.rows()} * Warp::lanes <= exec.concurrency();
    if (!fills_rows(pass.x)) {
      launch.template operator()<false, wide, 1>();
    } else if (parts == 0 || A.nnz() <= std::int64_t{10} * A.rows()) {
      launch.template operator()<true, wide, 1>();
    } else if constexpr (parts > 0) {
      // Neighbouring rows of a square matrix read the same elements of x, and gain from sharing a warp.
      const bool by_warps = has_lanes_to_spare || (A.nnz() >= std::int64_t{48} * A.rows() && A.cols() / 2 > A.rows());
      by_warps ? launch.template operator()<true, 2, parts>() : launch.template operator()<true, 2, 1>();
    }
    if (pieces == 0) continue;
    Kokkos::parallel_for(split_label, teams<vectors_per_pass * Warp::lanes>(exec, long_rows.split_rows.size()),
                         SeveralSplitRowSum<Scalar, Space, Index>{pass, long_rows.split_rows.data(), piece_sums});
  }
}

#define INSTANTIATE(Value, Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(multiply_several<Value, Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
