#include "solve/multigrid/strength.hpp"

#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/row_lanes.hpp"

#include <lacuna/galerkin.hpp>
#include <lacuna/transpose.hpp>

namespace lacuna::detail {

template <class Scalar, class Index, class Offset>
struct Couplings {
  using Real = RealOf<Scalar>;

  Pattern<Index, Offset> pattern;
  const Scalar* values;
  const Real* scales;
  Index below;

  /// The same bits as for the mirrored entry.
  KOKKOS_FUNCTION Real operator()(std::int64_t row, std::int64_t k) const {
    return Kokkos::abs(values[k]) * (scales[row + below] * scales[pattern.columns[k]]);
  }
};

/// 1 / sqrt|a(i, i)| for each column.
template <class Scalar, class Space, class Index, class Offset>
Vector<RealOf<Scalar>, Space> coupling_scales(const ExecutionSpaceOf<Space>& exec,
                                              const LocalRows<Scalar, Space, Index, Offset>& A) {
  const auto pattern = pattern_of(A.matrix);
  const Scalar* const values = A.matrix.values().data();
  const Index below = A.columns.below();
  const auto scales = allocate<RealOf<Scalar>>(exec, "lacuna::multigrid::scales", pattern.cols);
  for_each_index(
      "lacuna::multigrid::scales", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const auto own = static_cast<Index>(row);
        scales(own + below) = 1 / Kokkos::sqrt(Kokkos::abs(values[pattern.first_from(own, own + below)]));
      });
  A.columns.fill_ghosts(exec, scales.data());
  return scales;
}

/// What the connections of a node are measured against.
template <class Real>
struct alignas(4 * sizeof(Real)) NodeBars {
  Real scale;     ///< A coupling times those of its two nodes is relative to their diagonals.
  Real greatest;  ///< Of such relative couplings. It is 0 for a node that is left to the smoother.
  Real most;      ///< The greatest coupling itself.
  Real raise;     ///< What couplings of the other sign add to the threshold.
};

/// Over the couplings of a row.
template <class Real>
struct CouplingTally {
  Real most = 0;
  Real most_opposed = 0;
  Real greatest = 0;
  Real sum = 0;  ///< Of their magnitudes.

  KOKKOS_FORCEINLINE_FUNCTION void merge(const CouplingTally& other) {
    most = Kokkos::max(most, other.most);
    most_opposed = Kokkos::max(most_opposed, other.most_opposed);
    greatest = Kokkos::max(greatest, other.greatest);
    sum += other.sum;
  }
};

/// A connection is strong if both its nodes find it so, or if it is among the best that one of them has, as for a soft
/// node beside stiff ones.
template <bool by_sign, class Scalar, class Index, class Offset>
struct StrengthRule {
  using Real = RealOf<Scalar>;

  Pattern<Index, Offset> pattern;
  const Scalar* values;
  OrOnes<Scalar> near_null;
  Index below;
  Real threshold;
  Real most_raise;
  const Real* scales;
  NodeBars<Real>* nodes;
  std::uint8_t* strengths;

  /// What turns the entries of a row into couplings, but for the near-null element of their columns.
  KOKKOS_FUNCTION Scalar row_factor(Index row) const {
    if (!by_sign) return Scalar(1);
    const Scalar diagonal = values[pattern.first_from(row, row + below)];
    return -conjugate(near_null[row + below] * (diagonal / Kokkos::abs(diagonal)));
  }
  KOKKOS_FUNCTION Real coupling(const Scalar& factor, Offset k) const {
    return by_sign ? Kokkos::real(factor * values[k] * near_null[pattern.columns[k]]) : Kokkos::abs(values[k]);
  }
  KOKKOS_FUNCTION Real scale(Index node) const {
    if (near_null.data == nullptr) return scales[node];
    return near_null[node] == Scalar(0) ? 0 : scales[node] / Kokkos::abs(near_null[node]);
  }

  /// Counts the rows with a notable coupling of the other sign.
  template <class Lanes>
  KOKKOS_FUNCTION void operator()(std::int64_t row, const Lanes& lanes, Count& opposed) const {
    const auto self = static_cast<Index>(row + below);
    const Scalar factor = row_factor(static_cast<Index>(row));
    const Real own = scale(self);
    const auto all = lanes.template tally<CouplingTally<Real>>(
        pattern.offsets[row], pattern.offsets[row + 1], [&](Offset k, CouplingTally<Real>& tally) {
          if (pattern.columns[k] == self) return;
          const Real found = coupling(factor, k);
          tally.merge({found, -found, found * (own * scale(pattern.columns[k])),
                       Kokkos::abs(values[k] * near_null[pattern.columns[k]])});
        });
    lanes.once([&] {
      const bool ruled_by_diagonal = all.sum * own * scales[self] <= Real(0.1);
      // A stretched element couples a node across its diagonal by a quarter of the strongest coupling, and cancels that
      // by one of the other sign. So the bar rises with those, up to a half.
      const Real raise = all.most > 0 ? Kokkos::min(all.most_opposed / all.most, most_raise) : 0;
      nodes[self] = {own, ruled_by_diagonal ? 0 : all.greatest, all.most, raise};
      opposed.value += 20 * all.most_opposed > all.most ? 1 : 0;
    });
  }

  KOKKOS_FUNCTION Real strong_bar(const NodeBars<Real>& node) const { return (threshold + node.raise) * node.most; }
  KOKKOS_FUNCTION Real middling_bar(const NodeBars<Real>& node) const {
    return Kokkos::max(threshold * node.most, Real(0.7) * strong_bar(node));
  }

  template <class Lanes>
  KOKKOS_FUNCTION void operator()(std::int64_t row, const Lanes& lanes) const {
    const auto self = static_cast<Index>(row + below);
    const Scalar factor = row_factor(static_cast<Index>(row));
    const NodeBars<Real> own = nodes[self];
    lanes.each(pattern.offsets[row], pattern.offsets[row + 1], [&](Offset k) {
      const NodeBars<Real> other = nodes[pattern.columns[k]];
      const Real found = coupling(factor, k);
      const Real relative = found * (own.scale * other.scale);
      const Real best = Kokkos::min(own.greatest, other.greatest);
      const bool counts = pattern.columns[k] != self && relative > 0 && best > 0;
      const Real share = threshold + Real(1.8) * Kokkos::max(own.raise, other.raise);
      const bool strong = relative >= Kokkos::min(share, Real(1)) * best ||
                          (by_sign && found >= Kokkos::max(strong_bar(own), strong_bar(other)));
      // A soft node does not join a far stiffer one, but must follow its value, as it would a boundary's.
      const bool is_mutual = by_sign && found >= middling_bar(other);
      const bool middling = found >= middling_bar(own) && (is_mutual || other.most > 10 * own.most);
      const Real rank = relative < own.greatest ? relative / own.greatest : 1;
      strengths[k] = counts && strong ? static_cast<std::uint8_t>(2 + 253 * rank)
                                      : (counts && middling ? std::uint8_t{middling_strength} : std::uint8_t{0});
    });
  }
};

template <bool by_sign, class Scalar, class Space, class Index, class Offset>
Vector<std::uint8_t, Space> apply_strength_rule(const ExecutionSpaceOf<Space>& exec,
                                                const LocalRows<Scalar, Space, Index, Offset>& rows, double threshold,
                                                const Scalar* near_null, bool& has_opposed) {
  using Real = RealOf<Scalar>;
  using Rule = StrengthRule<by_sign, Scalar, Index, Offset>;
  const auto& A = rows.matrix;
  const auto scales = coupling_scales(exec, rows);
  const auto nodes = allocate<NodeBars<Real>>(exec, "lacuna::multigrid::strength_bars", A.cols());
  const auto strengths = allocate<std::uint8_t>(exec, "lacuna::multigrid::strengths", A.nnz());
  const Rule rule{pattern_of(A),
                  A.values().data(),
                  {near_null},
                  rows.columns.below(),
                  static_cast<Real>(threshold),
                  static_cast<Real>(has_opposed ? std::max(0.5 - threshold, 0.0) : 0),
                  scales.data(),
                  nodes.data(),
                  strengths.data()};
  const Count opposed = tally_rows_shared<Count>("lacuna::multigrid::strength_bars", exec, A.rows(), A.nnz(), rule);
  has_opposed = has_opposed && 100 * in_step(rows.rows).sum(opposed.value) > rows.rows.global_size();
  rows.columns.fill_ghosts(exec, nodes.data());
  for_each_row_shared("lacuna::multigrid::strengths", exec, A.rows(), A.nnz(), rule);
  exec.fence("lacuna::multigrid::strengths");
  return strengths;
}

template <class Scalar, class Space, class Index, class Offset>
Vector<std::uint8_t, Space> find_strengths(const ExecutionSpaceOf<Space>& exec,
                                           const LocalRows<Scalar, Space, Index, Offset>& A, double threshold,
                                           const Scalar* near_null, bool& has_opposed) {
  if (!has_opposed && near_null == nullptr) return find_strengths_by_magnitude(exec, A, threshold);
  return apply_strength_rule<true>(exec, A, threshold, near_null, has_opposed);
}

template <class Scalar, class Space, class Index, class Offset>
Vector<std::uint8_t, Space> find_strengths_by_magnitude(const ExecutionSpaceOf<Space>& exec,
                                                        const LocalRows<Scalar, Space, Index, Offset>& A,
                                                        double threshold) {
  bool has_opposed = false;
  return apply_strength_rule<false, Scalar>(exec, A, threshold, nullptr, has_opposed);
}

template <class Scalar, class Space, class Index, class Offset>
LocalRows<Scalar, Space, Index, Offset> couple_nodes(const ExecutionSpaceOf<Space>& exec,
                                                     const LocalRows<Scalar, Space, Index, Offset>& rows,
                                                     int unknowns) {
  const auto& A = rows.matrix;
  const auto scales = coupling_scales(exec, rows);
  const Couplings<Scalar, Index, Offset> coupling{pattern_of(A), A.values().data(), scales.data(),
                                                  rows.columns.below()};
  const auto couplings = allocate<Scalar>(exec, "lacuna::multigrid::couplings", A.nnz());
  for_each_entry(
      "lacuna::multigrid::couplings", exec, coupling.pattern,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { couplings(k) = coupling(row, k); });

  std::vector<std::int64_t> ghosts = rows.columns.ghosts();
  for (std::int64_t& ghost : ghosts) ghost /= unknowns;
  const IndexMap<Space> map(exec, rows.rows.resized(A.rows() / unknowns), std::move(ghosts));
  const Numbering columns = rows.columns.numbering();
  const Numbering nodes = map.numbering();
  const auto node_of = allocate<Index>(exec, "lacuna::multigrid::nodes", A.cols());
  for_each_index(
      "lacuna::multigrid::list_nodes", exec, A.cols(),
      KOKKOS_LAMBDA(std::int64_t column) { node_of(column) = nodes.local(columns.global(column) / unknowns); });
  const auto by_rows = selection<Scalar, Space, Index, Offset>(exec, count_up(exec, A.rows(), unknowns), nodes.own);
  return {map.owners(), map,
          galerkin(exec, made_here(transpose(exec, by_rows)), with_pattern_of(A, couplings),
                   selection<Scalar, Space, Index, Offset>(exec, node_of, map.size()))};
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                \
  LACUNA_INSTANTIATE(find_strengths<Scalar, Space, Index, Offset>);              \
  LACUNA_INSTANTIATE(find_strengths_by_magnitude<Scalar, Space, Index, Offset>); \
  LACUNA_INSTANTIATE(couple_nodes<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
