#include "solve/precondition/incomplete.hpp"

#include "device/passes.hpp"
#include "device/scan.hpp"
#include "kernels/sweep/split_matrix.hpp"
#include "kernels/sweep/unknowns.hpp"
#include "solve/precondition/factor_rows.hpp"

#include <lacuna/triangular_solve.hpp>

namespace lacuna::detail {

/// A row of the factors has the entries of A left of the diagonal, the diagonal, and for LU the rest. This gives the
/// entry of A in one of its places, or -1 for a diagonal that A lacks.
template <class Index, class Offset>
KOKKOS_FUNCTION std::int64_t source_of(const RowParts<Index, Offset>& A, Index row, std::int64_t place) {
  const std::int64_t k = A.pattern.offsets[row] + place;
  const Offset split = A.splits[row];
  if (split >= 0 || k < ~split) return k;
  return k == ~split ? -1 : k - 1;
}

template <class Space, class Index, class Offset>
FilledPattern<Space, Index, Offset> pattern_of_factors(const char* call, const ExecutionSpaceOf<Space>& exec,
                                                       const RowParts<Index, Offset>& A, Part part) {
  const Index rows = A.pattern.rows;
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows + std::int64_t{1});
  for_each_index(
      "lacuna::incomplete::count", exec, rows,
      KOKKOS_LAMBDA(std::int64_t row) { offsets(row) = A.count(part, static_cast<Index>(row)) + 1; });
  const std::int64_t nnz = counts_to_offsets(exec, offsets.data(), rows);
  require_offsets_hold(call, nnz, sizeof(Offset));
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", nnz);
  for_each_entry(
      "lacuna::incomplete::columns", exec,
      Pattern<Index, Offset>{rows, rows, static_cast<Offset>(nnz), offsets.data(), nullptr},
      KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const std::int64_t source = source_of(A, row, k - offsets(row));
        columns(k) = source < 0 ? row : A.pattern.columns[source];
      });
  return {offsets, columns};
}

template <class Exec, class Index, class Offset>
FirstIndex first_diagonal_gap(const Exec& exec, const RowParts<Index, Offset>& A) {
  return tally_indices<FirstIndex>(
      "lacuna::incomplete::find_gaps", exec, A.pattern.rows, KOKKOS_LAMBDA(std::int64_t row, FirstIndex & gap) {
        if (A.splits[row] < 0) gap.note(row);
      });
}

/// A pivot this small is zero, or all that is left of the least possible shift.
template <class Scalar>
KOKKOS_FUNCTION bool vanishes(const Scalar& pivot) {
  return Kokkos::abs(pivot) <= Kokkos::Experimental::norm_min_v<RealOf<Scalar>>;
}

template <class Scalar, class Space, class Index, class Offset>
struct Factorizer {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Split = SplitMatrix<Scalar, Space, Index, Offset>;
  using Filled = FilledPattern<Space, Index, Offset>;

  Factorization kind;
  bool has_fill;
  IncompleteOptions options;
  Vector<Offset, Space> splits;  ///< Of A.
  FirstIndex gap;
  Split factors;
  FactorSchedule<Space, Index, Offset> schedule;
  /// The factors are formed here first, so that a bad pivot leaves the old ones.
  Vector<Scalar, Space> draft;

  Factorizer(const char* call, const Exec& exec, const Matrix& A, Factorization asked, const IncompleteOptions& given,
             const Filled* filled)
      : kind(asked), has_fill(filled != nullptr), options(given) {
    const Split split = Split::of(exec, A);
    splits = split.split.splits;
    // Fill may well give a value to a diagonal entry that A lacks.
    if (!has_fill) gap = first_diagonal_gap(exec, split.parts());
    const Part part = kind == Factorization::lu ? Part::both : Part::lower;
    const auto [offsets, columns] = has_fill           ? *filled
                                    : shares_pattern() ? Filled{A.offsets(), A.columns()}
                                                       : pattern_of_factors<Space>(call, exec, split.parts(), part);
    const auto nnz = static_cast<std::int64_t>(columns.size());
    const Matrix matrix(A.rows(), A.cols(), offsets, columns, allocate<Scalar>(exec, "lacuna::csr::values", nnz));
    factors =
        shares_pattern() ? Split{with_pattern_of(A, matrix.values()), split.split} : Split::of(exec, made_here(matrix));
    schedule = FactorSchedule<Space, Index, Offset>::of(exec, factors.parts(), factors.split.lower);
    draft = allocate<Scalar>(exec, "lacuna::incomplete::draft", nnz);
  }

  bool shares_pattern() const { return kind == Factorization::lu && !has_fill && !gap.found(); }

  void load(const Exec& exec, const Matrix& A) const {
    const RowParts<Index, Offset> from{pattern_of(A), splits.data()};
    const RowParts<Index, Offset> to = factors.parts();
    const Scalar* const given = A.values().data();
    Scalar* const values = draft.data();
    const auto shift = static_cast<RealOf<Scalar>>(options.shift);
    const auto growth = static_cast<RealOf<Scalar>>(1 + options.relative_shift);
    const bool search = has_fill;
    for_each_entry(
        "lacuna::incomplete::load", exec, to.pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
          const std::int64_t source = search ? from.pattern.find(row, to.pattern.columns[k])
                                             : source_of(from, row, k - to.pattern.offsets[row]);
          const Scalar value = source < 0 ? Scalar(0) : given[source];
          values[k] = k == to.splits[row] ? growth * value + shift : value;
        });
  }

  void check_pivots(const char* call, const Exec& exec, const Matrix& A) const {
    const Offset* const places = factors.split.splits.data();
    const Scalar* const values = draft.data();
    const bool positive = kind == Factorization::cholesky;
    auto first = tally_indices<FirstIndex>(
        "lacuna::incomplete::check_pivots", exec, factors.matrix.rows(),
        KOKKOS_LAMBDA(std::int64_t row, FirstIndex & fault) {
          const Scalar pivot = values[places[row]];
          if (!is_finite(pivot) || vanishes(pivot) || (positive && Kokkos::real(pivot) < 0)) fault.note(row);
        });
    if (options.shift == 0) first.merge(gap);
    if (!first.found()) return;

    const Scalar pivot = fetch(exec, values + fetch(exec, places + first.index));
    const auto refuse = [&](const std::string& fault, const char* remedy) {
      throw PivotError(message(call, ": row ", first.index, " has ", fault, " (rows count from 0)", remedy),
                       first.index);
    };
    if (options.shift == 0 && first.index == gap.index) refuse("no diagonal entry", "; a shift would add one");
    if (!is_finite(pivot)) refuse("a pivot that is not finite", "");
    if (vanishes(pivot)) refuse("a zero pivot", "; a shift may get past it");
    const Offset place = fetch(exec, splits.data() + first.index);
    if (const auto entry = Kokkos::real(place < 0 ? Scalar(0) : fetch(exec, A.values().data() + place)); entry < 0) {
      refuse(message("the negative diagonal entry ", entry),
             "; the matrix must be positive definite, so negate a negative definite one and its b, or use Ilu0");
    }
    refuse(message("the negative pivot ", Kokkos::real(pivot)), "; a relative shift may get past it");
  }

  void factor(const char* call, const Exec& exec, const Matrix& A) {
    load(exec, A);
    factor_rows(exec, kind, schedule, factors.parts(), draft.data());
    check_pivots(call, exec, A);
    copy_bytes<Space, Space>(exec, factors.matrix.values().data(), draft.data(), draft.size() * sizeof(Scalar));
  }
};

template <class Scalar, class Space, class Index, class Offset>
class Factored final : public FactorsModel<Scalar, Space> {
 public:
  Factored(const char* call, const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
           Factorizer<Scalar, Space, Index, Offset>&& made)
      : FactorsModel<Scalar, Space>(A), apply_call_(message(call, "::apply")), factorizer_(std::move(made)) {
    factorizer_.factor(call, exec, A);
    const bool lu = factorizer_.kind == Factorization::lu;
    const auto& matrix = factorizer_.factors.matrix;
    const SweepVariant variant = factorizer_.options.variant;
    solves_.emplace_back(
        exec, matrix,
        TriangularOptions{
            .diagonal = lu ? Diagonal::unit : Diagonal::stored, .variant = variant, .fixed_values = true});
    solves_.emplace_back(exec, matrix,
                         TriangularOptions{.triangle = lu ? Triangle::upper : Triangle::lower,
                                           .operation = lu ? Operation::none : Operation::conjugate_transpose,
                                           .variant = variant,
                                           .fixed_values = true});
    between_ = allocate<Scalar>(exec, "lacuna::incomplete::between", A.rows());
    this->factors = matrix;
  }

  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    check_sweep_vectors(apply_call_.c_str(), this->rows(), factorizer_.factors.matrix.values(), as_vectors(b),
                        as_vectors(x));
    solves_[0].apply(exec, b, between_);
    solves_[1].apply(exec, between_, x);
  }

  void apply_several(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& b,
                     const AnyVectors<Scalar, Space>& x) override {
    if (x.count == 1) return apply(exec, b.column(0), x.column(0));
    solves_[0].apply(exec, b.view(), x.view());
    solves_[1].apply(exec, x.view(), x.view());
  }

  void take_values(Refresh<Scalar, Space>& refresh) override {
    const auto& A = refresh.matrix.template block<Offset>();
    factorizer_.factor(refresh.call, refresh.exec, A);
    // Like every plan, it lets go of the arrays that it shared before.
    auto& matrix = factorizer_.factors.matrix;
    if (factorizer_.shares_pattern()) this->factors = matrix = with_pattern_of(A, matrix.values());
    for (auto& solve : solves_) solve.update_values(refresh.exec, matrix);
  }

 private:
  std::string apply_call_;
  Factorizer<Scalar, Space, Index, Offset> factorizer_;
  std::vector<TriangularSolve<Scalar, Space, Index, Offset>> solves_;
  Vector<Scalar, Space> between_;
};

template <class Scalar, class Space, class Index, class Offset>
Built<Scalar, Space> factorize(const char* call, const ExecutionSpaceOf<Space>& exec,
                               const Csr<Scalar, Space, Index, Offset>& A, Factorization kind,
                               const IncompleteOptions& options, const FilledPattern<Space, Index, Offset>* filled) {
  return std::make_shared<Factored<Scalar, Space, Index, Offset>>(
      call, exec, A, Factorizer<Scalar, Space, Index, Offset>(call, exec, A, kind, options, filled));
}

template <class Scalar, class Space>
Built<Scalar, Space> Ilu0Method::build(Setup<Scalar, Space>& setup, const Options& options) {
  return setup.matrix.visit(
      [&](const auto& A) { return factorize(names.call, setup.exec, A, Factorization::lu, options); });
}

template <class Scalar, class Space>
Built<Scalar, Space> Ic0Method::build(Setup<Scalar, Space>& setup, const Options& options) {
  return setup.matrix.visit(
      [&](const auto& A) { return factorize(names.call, setup.exec, A, Factorization::cholesky, options); });
}

#define INSTANTIATE_WITH_OFFSETS(Scalar, Space, Index, Offset)                                     \
  template Built<Scalar, Space> factorize(const char*, const ExecutionSpaceOf<Space>&,             \
                                          const Csr<Scalar, Space, Index, Offset>&, Factorization, \
                                          const IncompleteOptions&, const FilledPattern<Space, Index, Offset>*);
LACUNA_FOR_EACH_CSR(INSTANTIATE_WITH_OFFSETS)

#define INSTANTIATE(Scalar, Space, ...) \
  LACUNA_INSTANTIATE_BUILD(Ilu0Method, Scalar, Space) LACUNA_INSTANTIATE_BUILD(Ic0Method, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
