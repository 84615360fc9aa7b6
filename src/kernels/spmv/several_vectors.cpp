#include "kernels/spmv/several_vectors.hpp"

#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "kernels/spmv/split_rows.hpp"

#include <algorithm>

namespace lacuna::detail {

/// Rows that are longer are cut into pieces, since a few lanes walk each row alone.
constexpr int several_long_row = 256;

/// An element of y is `factor` times its row's sum, plus `rest`.
template <class Scalar>
struct RowEnding {
  Scalar factor;
  Scalar rest;
};

template <class Scalar, class Space>
KOKKOS_FORCEINLINE_FUNCTION RowEnding<Scalar> ending_of(const SeveralProducts<Scalar, Space>& products,
                                                        std::int64_t row, int vector) {
  const auto& fusion = products.fusion;
  const Scalar weight = fusion.weights != nullptr ? fusion.weights[row] : Scalar(1);
  const Scalar b = fusion.b.data != nullptr ? fusion.b(row, vector) : Scalar(0);
  const Scalar z = fusion.z.data != nullptr ? fusion.z(row, vector) : Scalar(0);
  const Scalar y = products.beta != Scalar(0) ? products.y(row, vector) : Scalar(0);
  return {weight * products.alpha, weight * (fusion.gamma * b) + fusion.delta * z + products.beta * y};
}

/// A unit of work is a piece or a short row. Its lanes read the same entries, and each keeps the sums of `width`
/// vectors.
template <class Value, class Scalar, class Space, class Index, class Offset>
struct SeveralVectorProduct {
  static constexpr bool gpu = is_gpu<ExecutionSpaceOf<Space>>;
  static constexpr int lanes = 256;
  static constexpr int resident = is_complex<Scalar> ? 2 : 4;
  static constexpr int width = gpu ? 2 : vectors_per_pass;
  static constexpr int lanes_per_unit = vectors_per_pass / width;
  static constexpr int batch = gpu ? 4 : 1;

  Pattern<Index, Offset> pattern;
  const Value* values;
  SeveralProducts<Scalar, Space> products;
  const Piece<Offset>* pieces;
  std::int64_t piece_count;
  Scalar* piece_sums;

  KOKKOS_FORCEINLINE_FUNCTION void sum_entries(std::int64_t first, int count, int lane, Scalar (&sums)[width]) const {
    // A lane with too few vectors repeats the last one, which keeps conditions out of the loop.
    const Scalar* vectors[width];
    LACUNA_UNROLL
    for (int own = 0; own < width; ++own) {
      vectors[own] = &products.x(0, Kokkos::min<std::int64_t>(lane + own * lanes_per_unit, products.x.count - 1));
    }
    LACUNA_NO_UNROLL
    for (int k = 0; k < count; k += batch) {
      Index columns[batch];
      Value stored[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        columns[step] = load_shared_if(k + step < count, pattern.columns + first + k, step);
        stored[step] = load_shared_if(k + step < count, values + first + k, step);
      }
      Scalar factors[batch][width];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        const std::int64_t element = columns[step] * products.x.element_stride;
        LACUNA_UNROLL
        for (int own = 0; own < width; ++own) {
          factors[step][own] = load_shared_if(k + step < count, vectors[own], element);
        }
      }
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        LACUNA_UNROLL
        for (int own = 0; own < width; ++own) sums[own] += Scalar(stored[step]) * factors[step][own];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void run_unit(std::int64_t unit, int lane) const {
    const std::int64_t row = unit - piece_count;
    if (row >= pattern.rows || lane >= products.x.count) return;
    const bool reads = products.alpha != Scalar(0);
    const std::int64_t first = row < 0 ? pieces[unit].first_entry : pattern.offsets[row];
    const std::int64_t count = row < 0 ? pieces[unit].entries : (reads ? pattern.length(row) : 0);
    if (count > several_long_row) return;
    // These loads go first, so that they are in flight together with those of the entries.
    RowEnding<Scalar> endings[width] = {};
    LACUNA_UNROLL
    for (int own = 0; own < width; ++own) {
      if (const int vector = lane + own * lanes_per_unit; row >= 0 && vector < products.x.count)
        endings[own] = ending_of(products, row, vector);
    }
    Scalar sums[width] = {};
    if (count > 0) sum_entries(first, static_cast<int>(count), lane, sums);
    LACUNA_UNROLL
    for (int own = 0; own < width; ++own) {
      const int vector = lane + own * lanes_per_unit;
      if (vector >= products.x.count) continue;
      if (row < 0) {
        piece_sums[std::int64_t{pieces[unit].slot} * vectors_per_pass + vector] = sums[own];
      } else {
        products.y(row, vector) = endings[0].factor * sums[own] + endings[own].rest;
      }
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for_each_lane<lanes>(team, [&](int lane) {
      run_unit(std::int64_t{team.league_rank()} * (lanes / lanes_per_unit) + lane / lanes_per_unit,
               lane % lanes_per_unit);
    });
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
        const RowEnding<Scalar> ending = ending_of(products, split.row, vector);
        products.y(split.row, vector) = ending.factor * total + ending.rest;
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
  using Kernel = SeveralVectorProduct<Value, Scalar, Space, Index, Offset>;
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
    const std::int64_t count = divide_up((pieces + A.rows()) * Kernel::lanes_per_unit, Kernel::lanes);
    Kokkos::parallel_for(label, teams<Kernel::lanes, Kernel::resident>(exec, count),
                         Kernel{pattern_of(A), A.values().data(), pass, long_rows.pieces.data(), pieces, piece_sums});
    if (pieces == 0) continue;
    Kokkos::parallel_for(split_label, teams<vectors_per_pass * Warp::lanes>(exec, long_rows.split_rows.size()),
                         SeveralSplitRowSum<Scalar, Space, Index>{pass, long_rows.split_rows.data(), piece_sums});
  }
}

#define INSTANTIATE(Value, Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(multiply_several<Value, Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
