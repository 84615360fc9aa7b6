#include "solve/multigrid/prolongator.hpp"

#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/row_lanes.hpp"
#include "device/scan.hpp"
#include "solve/multigrid/rules.hpp"

#include <lacuna/detail/arguments.hpp>

namespace lacuna::detail {

/// The rows of T that make up a row of P.
template <class Index, class Offset>
struct SmoothingStencil {
  Pattern<Index, Offset> A;
  Index below;  ///< The column of the first row's diagonal.
  const std::uint8_t* strengths;
  const Index* pieces;
  int piece_length;
  std::int64_t longest_row;

  /// The row of T that an entry of A multiplies. A column with no aggregate is as good as a boundary, towards which P
  /// should fall off, so it is not added to the diagonal.
  KOKKOS_FORCEINLINE_FUNCTION Index source(Index self, Offset k) const {
    const Index column = A.columns[k];
    if (strengths == nullptr) return column;
    return ((strengths[k] == 0) & (pieces[column] >= 0)) ? self : column;
  }

  /// Writes the distinct pieces of a row in order, and returns their number. A row that is not smoothed has its own
  /// piece alone. The list needs no more room than the row of A, which has a diagonal.
  template <class Lanes>
  KOKKOS_FUNCTION int list_pieces(std::int64_t row, const Lanes& lanes, bool gathers, int most, Index* list) const {
    const auto self = static_cast<Index>(row + below);
    int count = most + 1;
    if (A.length(row) <= longest_row)
      count = gathers ? select_pieces(row, lanes, most, list) : insert_pieces(row, most, list);
    if (count <= most) return count;
    lanes.once([&] { list[0] = pieces[self]; });
    return pieces[self] < 0 ? 0 : 1;
  }

  /// One lane inserts the piece of each entry.
  KOKKOS_FORCEINLINE_FUNCTION int insert_pieces(std::int64_t row, int most, Index* list) const {
    const auto self = static_cast<Index>(row + below);
    int count = 0;
    for (Offset k = A.offsets[row], end = A.offsets[row + 1]; k < end && count <= most; ++k) {
      const Index piece = pieces[source(self, k)];
      int place = 0;
      for (int i = 0; i < count; ++i) place += list[i] < piece ? 1 : 0;
      if (piece < 0 || (place < count && list[place] == piece)) continue;
      for (int i = count++; i > place; --i) list[i] = list[i - 1];
      list[place] = piece;
    }
    return count;
  }

  /// All lanes look for the least piece that is left, and read nothing that they have written.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION int select_pieces(std::int64_t row, const Lanes& lanes, int most, Index* list) const {
    using Least = LeastIndex<Index>;
    const auto self = static_cast<Index>(row + below);
    int count = 0;
    for (Index latest = -1; count <= most; ++count) {
      const auto look = [&](Offset k, Least& least) {
        if (const Index piece = pieces[source(self, k)]; piece > latest) least.note(piece);
      };
      latest = lanes.template tally<Least>(A.offsets[row], A.offsets[row + 1], look).index;
      if (latest == Least::none) break;
      lanes.once([&] { list[count] = latest; });
    }
    return count;
  }
};

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> outline_prolongator(const ExecutionSpaceOf<Space>& exec,
                                                      const SmoothingStencil<Index, Offset>& stencil,
                                                      const Pattern<Index, Offset>& T, Index* pieces, int most_pieces,
                                                      bool gathers) {
  using Lanes = RowLanes<ExecutionSpaceOf<Space>>;
  for_each_index(
      "lacuna::multigrid::pieces", exec, T.rows,
      KOKKOS_LAMBDA(std::int64_t row) { pieces[row] = T.length(row) > 0 ? T.columns[T.offsets[row]] : -1; });
  const Index rows = stencil.A.rows;
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows + std::int64_t{1});
  const auto lists = allocate<Index>(exec, "lacuna::multigrid::listed_pieces", stencil.A.nnz);
  for_each_row_shared(
      "lacuna::multigrid::list_pieces", exec, rows, stencil.A.nnz, KOKKOS_LAMBDA(std::int64_t row, const Lanes& lanes) {
        const int count = stencil.list_pieces(row, lanes, is_gpu<ExecutionSpaceOf<Space>> || gathers, most_pieces,
                                              &lists(stencil.A.offsets[row]));
        lanes.once([&] { offsets(row) = stencil.piece_length * count; });
      });
  const std::int64_t nnz = counts_to_offsets(exec, offsets.data(), rows);
  require_offsets_hold("Multigrid", nnz, sizeof(Offset));
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
  for_each_index(
      "lacuna::multigrid::prolongator_columns", exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        const Index* piece = &lists(stencil.A.offsets[row]);
        for (Offset k = offsets(row), end = offsets(row + 1); k < end; ++piece) {
          for (int j = 0; j < stencil.piece_length; ++j) columns(k++) = *piece + j;
        }
      });
  exec.fence("lacuna::multigrid::prolongator");
  return {rows, T.cols, offsets, columns, allocate<Scalar>(exec, "lacuna::csr::values", nnz)};
}

/// With `constant`, each piece of T is a single element of the profile.
template <bool constant, class Scalar, class Index, class Offset>
struct FillProlongator {
  SmoothingStencil<Index, Offset> stencil;
  const Scalar* a;
  const Scalar* inverse_diagonal;
  RealOf<Scalar> omega;
  const Offset* t_offsets;
  const Scalar* t;
  Pattern<Index, Offset> P;
  Scalar* p;
  OrOnes<Scalar> profile;

  /// Adds a multiple of a row of T to the entries from `begin` to `end`. Returns false if they lack its piece.
  KOKKOS_FORCEINLINE_FUNCTION bool add(Offset begin, Offset end, Index source, Scalar weight) const {
    const Index piece = stencil.pieces[source];
    if (piece < 0) return true;
    const int length = constant ? 1 : stencil.piece_length;
    Offset place = begin;
    for (Offset k = begin; k < end; k += length) place += P.columns[k] < piece ? length : 0;
    if (place == end || P.columns[place] != piece) return false;
    for (int j = 0; j < length; ++j) p[place + j] += constant ? weight : weight * t[t_offsets[source] + j];
    return true;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    const auto self = static_cast<Index>(row + stencil.below);
    const Offset begin = P.offsets[row];
    const Offset end = P.offsets[row + 1];
    const auto clear = [&] {
      for (Offset k = begin; k < end; ++k) p[k] = Scalar(0);
    };
    clear();
    bool smoothed = stencil.A.length(row) <= stencil.longest_row;
    Scalar diagonal(0);
    RealOf<Scalar> others = 0;
    for (Offset k = stencil.A.offsets[row], last = stencil.A.offsets[row + 1]; smoothed && k < last; ++k) {
      const Index source = stencil.source(self, k);
      const Scalar term = inverse_diagonal[row] * a[k] * profile[stencil.A.columns[k]];
      diagonal += source == self ? term : Scalar(0);
      others += source == self ? 0 : Kokkos::abs(term);
      smoothed = add(begin, end, source, term);
    }
    if (!smoothed) clear();
    const auto step = step_for(self, diagonal, others);
    for (Offset k = begin; k < end; ++k) p[k] *= -step;
    add(begin, end, self, profile[self]);
  }

  /// The same, but each lane sums an entry of P over the whole row of A, and so reads nothing that it has written.
  template <class Lanes>
  KOKKOS_FUNCTION void operator()(std::int64_t row, const Lanes& lanes) const {
    const auto self = static_cast<Index>(row + stencil.below);
    const Offset begin = P.offsets[row];
    const int length = constant ? 1 : stencil.piece_length;
    const auto entries = static_cast<int>(P.offsets[row + 1] - begin);
    const Offset first = stencil.A.offsets[row];
    const Offset last = stencil.A.length(row) <= stencil.longest_row ? stencil.A.offsets[row + 1] : first;
    const Scalar inverse = inverse_diagonal[row];
    lanes.each(0, entries, [&](int entry) {
      const int j = entry % length;
      const Index piece = P.columns[begin + entry] - j;
      Scalar sum(0);
      Scalar diagonal(0);
      RealOf<Scalar> others = 0;
      bool meets_others = false;
      for (Offset k = first; k < last; ++k) {
        const Index source = stencil.source(self, k);
        const Index met = stencil.pieces[source];
        const Scalar term = inverse * a[k] * profile[stencil.A.columns[k]];
        diagonal += source == self ? term : Scalar(0);
        others += source == self ? 0 : Kokkos::abs(term);
        meets_others |= met >= 0 && met != piece;
        if (met == piece) sum += constant ? term : term * t[t_offsets[source] + j];
      }
      const bool smoothed = entries > length || !meets_others;
      Scalar value = smoothed ? sum * -step_for(self, diagonal, others) : Scalar(0);
      if (stencil.pieces[self] == piece) value += constant ? profile[self] : profile[self] * t[t_offsets[self] + j];
      p[begin + entry] = value;
    });
  }

  /// What is left of a row without its weak entries may bear a longer step than A does, up to that of Gershgorin. It
  /// takes that only if it is a third longer, since on an isotropic problem a slight change does more harm than good.
  KOKKOS_FORCEINLINE_FUNCTION RealOf<Scalar> step_for(Index self, const Scalar& diagonal, RealOf<Scalar> others) const {
    const auto own = Kokkos::abs(profile[self]);
    const auto bound = Kokkos::max(own, Kokkos::abs(diagonal) + others);
    return constant && own > omega * bound ? 4 * own / (3 * bound) : omega;
  }
};

template <class Scalar, class Space, class Index, class Offset>
SmoothedProlongator<Scalar, Space, Index, Offset>::SmoothedProlongator(const Exec& exec, const Rows& A,
                                                                       const Rows& tentative,
                                                                       const NearNullSpace<Scalar, Space>& near_null,
                                                                       const Vector<std::uint8_t, Space>& strengths,
                                                                       bool gathers)
    : tentative_(exec, tentative, A.columns),
      pieces_(allocate<Index>(exec, "lacuna::multigrid::pieces", A.columns.size())),
      strengths_(near_null.is_scalar() ? strengths : Vector<std::uint8_t, Space>()),
      profile_(near_null.profile),
      piece_length_(near_null.piece_length()),
      longest_row_(longest_ordinary_row(A.rows.global_size(), A.global_nnz())),
      gathers_(gathers) {
  const SmoothingStencil<Index, Offset> stencil{pattern_of(A.matrix), A.columns.below(), strengths_.data(),
                                                pieces_.data(),       piece_length_,     longest_row_};
  result = {A.rows, tentative_.columns,
            made_here(outline_prolongator<Scalar, Space>(exec, stencil, pattern_of(tentative_.matrix), pieces_.data(),
                                                         most_aggregates_in_row * near_null.count() / piece_length_,
                                                         gathers))};
}

template <class Scalar, class Space, class Index, class Offset>
void SmoothedProlongator<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Rows& A,
                                                                      const Scalar* inverse_diagonal,
                                                                      double largest_eigenvalue) {
  const auto& T = tentative_.matrix;
  const auto fill = [&]<bool constant>(std::bool_constant<constant>) {
    const FillProlongator<constant, Scalar, Index, Offset> kernel{
        {pattern_of(A.matrix), A.columns.below(), strengths_.data(), pieces_.data(), piece_length_, longest_row_},
        A.matrix.values().data(),
        inverse_diagonal,
        static_cast<RealOf<Scalar>>(4.0 / 3 / largest_eigenvalue),
        T.offsets().data(),
        T.values().data(),
        pattern_of(result.matrix),
        result.matrix.values().data(),
        {profile_.data()}};
    constexpr const char* label = "lacuna::multigrid::fill_prolongator";
    if constexpr (!is_gpu<Exec>) {
      if (!gathers_) return for_each_index(label, exec, A.matrix.rows(), kernel);
    }
    // An entry of P is as much work as a row of A, so a lane should have no more than one or two.
    for_each_row_shared(label, exec, A.matrix.rows(), 6 * std::int64_t{result.matrix.nnz()}, kernel);
  };
  strengths_.size() > 0 ? fill(std::true_type()) : fill(std::false_type());
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class SmoothedProlongator<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
