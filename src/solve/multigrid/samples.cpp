#include "solve/multigrid/samples.hpp"

#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "distributed/neighbors.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/pattern.hpp"

#include <lacuna/nodes.hpp>

namespace lacuna::detail {

/// One row from each of a few thousand equal ranges, by its global number alone.
struct RowSample {
  static constexpr std::int64_t ranges = 4096;
  /// Of a longer row no more is read.
  static constexpr int longest_row = 256;

  std::int64_t first;
  std::int64_t rows;
  std::int64_t range;

  explicit RowSample(const Partition& of)
      : first(of.first()), rows(of.local_size()), range(std::max<std::int64_t>(1, of.global_size() / ranges)) {}

  std::int64_t count() const { return rows / range + 2; }
  /// The local number of a row, or -1 if another rank has it.
  KOKKOS_FUNCTION std::int64_t operator[](std::int64_t k) const {
    const std::int64_t place = first / range + k;
    const std::int64_t row = place * range + static_cast<std::int64_t>(scramble(place) >> 1U) % range - first;
    return row >= 0 && row < rows ? row : -1;
  }

  template <class Index, class Offset>
  KOKKOS_FUNCTION static Offset end_of(const Pattern<Index, Offset>& pattern, std::int64_t row) {
    return pattern.offsets[row] + Kokkos::min(pattern.length(row), Offset{longest_row});
  }
};

struct Votes {
  std::int64_t cast = 0;
  std::int64_t in_favor = 0;

  KOKKOS_FUNCTION void add(bool favors) { merge({1, favors ? 1 : 0}); }
  KOKKOS_FUNCTION void merge(const Votes& other) {
    cast += other.cast;
    in_favor += other.in_favor;
  }
  /// Over all ranks.
  bool exceed(double share, const Partition& rows) const {
    std::array sums = {static_cast<double>(in_favor), static_cast<double>(cast)};
    in_step(rows).sum_each(sums);
    return sums[0] > share * sums[1];
  }
};

inline constexpr int most_found_unknowns = 8;

/// Whether a row's sum is zero only over all the unknowns of the nodes together. Then they are one field, as the inner
/// unknowns of an element of high order are.
template <class Scalar, class Index, class Offset>
KOKKOS_FUNCTION bool is_one_field(const Pattern<Index, Offset>& pattern, const Scalar* values, std::int64_t row,
                                  Index size) {
  Scalar sums[most_found_unknowns] = {};
  RealOf<Scalar> magnitude = 0;
  for (Offset j = pattern.offsets[row]; j < pattern.offsets[row + 1]; ++j) {
    sums[pattern.columns[j] % size] += values[j];
    magnitude += Kokkos::abs(values[j]);
  }
  Scalar total(0);
  RealOf<Scalar> apart = 0;
  for (Index unknown = 0; unknown < size; ++unknown) {
    total += sums[unknown];
    apart += Kokkos::abs(sums[unknown]);
  }
  return 10 * apart > magnitude && 100 * Kokkos::abs(total) < apart;
}

/// The rows of a node reach the same nodes, and some of them more than one unknown of a node.
template <class Exec, class Scalar, class Index, class Offset>
Votes vote_on_nodes(const Exec& exec, const Pattern<Index, Offset>& pattern, const Scalar* values,
                    const RowSample& sample, Index size) {
  const auto skipped = static_cast<Index>((size - sample.first % size) % size);
  const Index nodes = (pattern.rows - skipped) / size;
  return tally_indices<Votes>(
      "lacuna::multigrid::find_nodes", exec, sample.count(), KOKKOS_LAMBDA(std::int64_t k, Votes & votes) {
        const auto node_of = [&](std::int64_t index) { return (index + size - skipped) / size - 1; };
        const std::int64_t node = sample[k] < 0 ? -1 : node_of(sample[k]);
        if (node < 0 || node >= nodes) return;
        std::uint64_t first_hash = 0;
        std::int64_t entries = 0;
        std::int64_t blocks = 0;
        for (Index unknown = 0; unknown < size; ++unknown) {
          const std::int64_t row = skipped + node * size + unknown;
          // One that a boundary condition holds says nothing.
          if (pattern.length(row) < 2 || pattern.length(row) > RowSample::longest_row * size) return;
          std::uint64_t hash = 0;
          std::int64_t latest = -1;
          for (Offset j = pattern.offsets[row]; j < pattern.offsets[row + 1]; ++j) {
            const std::int64_t reached = node_of(pattern.columns[j]);
            if (reached < 0 || reached >= nodes) continue;
            ++entries;
            if (reached == latest) continue;
            ++blocks;
            hash += scramble(latest = reached);
          }
          if (unknown == 0) first_hash = hash;
          if (hash != first_hash) return votes.add(false);
        }
        votes.add(2 * entries > size * blocks && !is_one_field(pattern, values, sample[k], size));
      });
}

template <class Exec, class Matrix>
Votes vote_on_convection(const Exec& exec, const Matrix& A, const RowSample& sample, int unknowns) {
  using Scalar = typename Matrix::scalar_type;
  using Index = typename Matrix::index_type;
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  return tally_indices<Votes>(
      "lacuna::multigrid::find_convection", exec, sample.count(), KOKKOS_LAMBDA(std::int64_t k, Votes & votes) {
        const auto row = static_cast<Index>(sample[k]);
        if (row < 0) return;
        const auto has_couplings = [&](Index other) {
          for (auto j = pattern.offsets[other]; j < RowSample::end_of(pattern, other); ++j) {
            if (pattern.columns[j] != other && values[j] != Scalar(0)) return true;
          }
          return false;
        };
        RealOf<Scalar> size = 0;
        RealOf<Scalar> difference = 0;
        RealOf<Scalar> across = 0;
        for (auto j = pattern.offsets[row]; j < RowSample::end_of(pattern, row); ++j) {
          const Index column = pattern.columns[j];
          const auto place = pattern.find(column, row);
          const Scalar mirror = place < 0 ? Scalar(0) : values[place];
          if (column == row || (mirror == Scalar(0) && !has_couplings(column))) continue;
          size += Kokkos::abs(values[j]);
          across += (column - row) % unknowns != 0 ? Kokkos::abs(values[j]) : 0;
          difference += Kokkos::min(Kokkos::abs(values[j] - mirror), Kokkos::abs(values[j] - conjugate(mirror)));
        }
        // It doubles from level to level, so this little matters on the coarse ones. Classical coarsening would mix
        // unknowns of different kinds if they are coupled strongly.
        if (size > 0) votes.add(1000 * difference > size && 20 * across < size);
      });
}

template <class Scalar, class Space>
bool is_convective(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A, int unknowns) {
  const Partition rows = A.row_partition();
  return A.visit([&](const auto& block) { return vote_on_convection(exec, block, RowSample(rows), unknowns); })
      .exceed(0.05, rows);
}

/// Of the sums of rows over their diagonals.
struct SignedSums {
  double rows = 0;
  double positive = 0;
  double negative = 0;
  double alike = 0;  ///< Of the entries beside the diagonal that have its sign.
  double opposite = 0;

  KOKKOS_FUNCTION void merge(const SignedSums& other) {
    rows += other.rows;
    positive += other.positive;
    negative += other.negative;
    alike += other.alike;
    opposite += other.opposite;
  }
};

template <class Scalar, class Space, class Index, class Offset>
bool is_rescaled(const ExecutionSpaceOf<Space>& exec, const LocalRows<Scalar, Space, Index, Offset>& A,
                 const Scalar* inverse_diagonal) {
  const auto pattern = pattern_of(A.matrix);
  const Scalar* const values = A.matrix.values().data();
  const RowSample sample(A.rows);
  const auto own = tally_indices<SignedSums>(
      "lacuna::multigrid::find_scaling", exec, sample.count(), KOKKOS_LAMBDA(std::int64_t k, SignedSums & sums) {
        const std::int64_t row = sample[k];
        if (row < 0 || pattern.length(row) > RowSample::longest_row) return;
        double alike = -1;
        double opposite = 0;
        for (Offset j = pattern.offsets[row]; j < pattern.offsets[row + 1]; ++j) {
          const double share = Kokkos::real(inverse_diagonal[row] * values[j]);
          (share > 0 ? alike : opposite) += Kokkos::abs(share);
        }
        const double sum = 1 + alike - opposite;
        sums.merge(SignedSums{1, Kokkos::max(sum, 0.0), Kokkos::max(-sum, 0.0), alike, opposite});
      });
  std::array all = {own.rows, own.positive, own.negative, own.alike, own.opposite};
  in_step(A.rows).sum_each(all);
  const auto [rows, positive, negative, alike, opposite] = all;
  // Boundaries and a mass term make the sums positive, and scaling makes some negative. So does a boundary that takes
  // away entries of the diagonal's sign, as far as the matrix has such.
  const double explained = opposite > 0 ? std::min(2 * alike / opposite, 0.25) : 0;
  return negative > explained * positive + 1e-4 * rows;
}

#define INSTANTIATE_WITH_OFFSETS(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(is_rescaled<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE_WITH_OFFSETS)

/// The entries of a row are added into this many places in turn.
inline constexpr int coupling_places = 16;

/// It records the couplings, or votes on whether they differ from those that it has recorded.
template <class Exec, class Matrix, class Scalar>
Votes visit_couplings(const Exec& exec, const Matrix& A, const RowSample& sample, bool records, Scalar* recorded) {
  using Index = typename Matrix::index_type;
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  return tally_indices<Votes>(
      "lacuna::multigrid::sample_couplings", exec, sample.count(), KOKKOS_LAMBDA(std::int64_t k, Votes & votes) {
        const auto row = static_cast<Index>(sample[k]);
        if (row < 0) return;
        const auto diagonal = pattern.first_from(row, row);
        const Scalar inverse = Scalar(1) / values[diagonal];
        RealOf<Scalar> sizes[2] = {};
        RealOf<Scalar> change = 0;
        for (int place = 0; place < coupling_places; ++place) {
          Scalar now(0);
          for (std::int64_t j = pattern.offsets[row] + std::int64_t{place}; j < RowSample::end_of(pattern, row);
               j += coupling_places)
            now += j == diagonal ? Scalar(0) : values[j] * inverse;
          Scalar& before = recorded[k * coupling_places + place];
          if (records) before = now;
          sizes[0] += Kokkos::abs(before);
          sizes[1] += Kokkos::abs(now);
          change += Kokkos::abs(now - before);
        }
        votes.add(2 * change > Kokkos::max({sizes[0], sizes[1], RealOf<Scalar>(0.2)}));
      });
}

template <class Scalar, class Space>
CouplingSample<Scalar, Space>::CouplingSample(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A) {
  const RowSample sample(A.row_partition());
  couplings_ = allocate<Scalar>(exec, "lacuna::multigrid::coupling_sample", sample.count() * coupling_places);
  A.visit([&](const auto& block) { visit_couplings(exec, block, sample, true, couplings_.data()); });
}

template <class Scalar, class Space>
bool CouplingSample<Scalar, Space>::have_moved(const ExecutionSpaceOf<Space>& exec,
                                               const AnyMatrix<Scalar, Space>& A) const {
  const Partition rows = A.row_partition();
  return A
      .visit([&](const auto& block) { return visit_couplings(exec, block, RowSample(rows), false, couplings_.data()); })
      .exceed(0.05, rows);
}

template <class Scalar, class Space>
int find_unknowns_per_node(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A) {
  const Partition rows = A.row_partition();
  return rows.ranks().together([&] {
    A.visit([&](const auto& block) { check_pattern("unknowns_per_node", exec, block); });
    for (int size = most_found_unknowns; size > 1; --size) {
      // A small or dense matrix has the pattern of any size.
      if (rows.global_size() % size != 0 || rows.global_size() < 32 * size) continue;
      const Votes votes = A.visit([&](const auto& block) {
        return vote_on_nodes(exec, pattern_of(block), block.values().data(), RowSample(rows), size);
      });
      if (votes.exceed(0.8, rows)) return size;
    }
    return 1;
  });
}

#define INSTANTIATE(Scalar, Space, ...)             \
  template class CouplingSample<Scalar, Space>;     \
  LACUNA_INSTANTIATE(is_convective<Scalar, Space>); \
  LACUNA_INSTANTIATE(find_unknowns_per_node<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
