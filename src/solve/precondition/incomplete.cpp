#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/scan.hpp"
#include "kernels/sweep/split_matrix.hpp"
#include "kernels/sweep/unknowns.hpp"
#include "matrix/plan_members.hpp"
#include "solve/multigrid/rules.hpp"
#include "solve/precondition/factor_rows.hpp"

#include <lacuna/error.hpp>
#include <lacuna/triangular_solve.hpp>

#include <optional>

namespace lacuna {
namespace detail {

/// What errors start with.
struct IncompleteCalls {
  const char* construct;
  const char* apply;
  const char* update_values;
};
constexpr IncompleteCalls ilu0_calls{"Ilu0", "Ilu0::apply", "Ilu0::update_values"};
constexpr IncompleteCalls ic0_calls{"Ic0", "Ic0::apply", "Ic0::update_values"};
constexpr IncompleteCalls iluk_calls{"Iluk", "Iluk::apply", "Iluk::update_values"};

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

template <class Scalar, class Space, class Index, class Offset>
struct Factorizer {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Split = SplitMatrix<Scalar, Space, Index, Offset>;
  using Filled = FilledPattern<Space, Index, Offset>;

  Factorization kind;
  bool has_fill;
  IncompleteOptions options;
  Fingerprint original;
  Vector<Offset, Space> splits;  ///< Of A.
  FirstIndex gap;
  Split factors;
  FactorSchedule<Space, Index, Offset> schedule;
  /// The factors are formed here first, so that a bad pivot leaves the old ones.
  Vector<Scalar, Space> draft;

  Factorizer(const char* call, const Exec& exec, const Matrix& A, Factorization asked, const IncompleteOptions& given,
             const std::optional<Filled>& filled)
      : kind(asked), has_fill(filled.has_value()), options(given), original(Split::admit(call, exec, A)) {
    const Split split = Split::of(exec, A);
    splits = split.split.splits;
    // Fill may well give a value to a diagonal entry that A lacks.
    if (!has_fill) gap = first_diagonal_gap(exec, split.parts());
    const Part part = kind == Factorization::lu ? Part::both : Part::lower;
    const auto [offsets, columns] = filled             ? *filled
                                    : shares_pattern() ? Filled{A.offsets(), A.columns()}
                                                       : pattern_of_factors<Space>(call, exec, split.parts(), part);
    const auto nnz = static_cast<std::int64_t>(columns.size());
    const Matrix matrix(A.rows(), A.cols(), offsets, columns, allocate<Scalar>(exec, "lacuna::csr::values", nnz));
    factors = shares_pattern() ? Split{matrix, split.split} : Split::of(exec, matrix);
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
          if (!is_finite(pivot) || pivot == Scalar(0) || (positive && Kokkos::real(pivot) < 0)) fault.note(row);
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
    if (pivot == Scalar(0)) refuse("a zero pivot", "; a shift may get past it");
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

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct IncompleteFactors<Scalar, Space, Index, Offset>::State : detail::PlanState<Space> {
  using Solve = TriangularSolve<Scalar, Space, Index, Offset>;

  detail::Factorizer<Scalar, Space, Index, Offset> factorizer;
  const detail::IncompleteCalls& calls;
  std::vector<Solve> solves = {};
  Vector<Scalar, Space> between = {};

  State(detail::Factorizer<Scalar, Space, Index, Offset>&& made, const detail::IncompleteCalls& names)
      : factorizer(std::move(made)), calls(names) {}
};

template <class Scalar, class Space, class Index, class Offset>
IncompleteFactors<Scalar, Space, Index, Offset>::IncompleteFactors(
    const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A, detail::Factorization kind,
    const IncompleteOptions& options, const std::optional<detail::FilledPattern<Space, Index, Offset>>& filled) {
  const bool lu = kind == detail::Factorization::lu;
  const auto& calls = filled ? detail::iluk_calls : lu ? detail::ilu0_calls : detail::ic0_calls;
  const char* const call = calls.construct;
  detail::check_solver_options(call, options);
  state_ = std::make_shared<State>(
      detail::Factorizer<Scalar, Space, Index, Offset>{call, exec, A, kind, options, filled}, calls);
  state_->factorizer.factor(call, exec, A);
  state_->solves.emplace_back(
      exec, factors(),
      TriangularOptions{
          .diagonal = lu ? Diagonal::unit : Diagonal::stored, .variant = options.variant, .fixed_values = true});
  state_->solves.emplace_back(exec, factors(),
                              TriangularOptions{.triangle = lu ? Triangle::upper : Triangle::lower,
                                                .operation = lu ? Operation::none : Operation::conjugate_transpose,
                                                .variant = options.variant,
                                                .fixed_values = true});
  state_->between = detail::allocate<Scalar>(exec, "lacuna::incomplete::between", A.rows());
}

template <class Scalar, class Space, class Index, class Offset>
void IncompleteFactors<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec,
                                                            const InputVector<Scalar, Space>& b,
                                                            const OutputVector<Scalar, Space>& x) const {
  detail::check_sweep_vectors(state_->calls.apply, rows(), factors().values(), detail::as_vectors(b.view()),
                              detail::as_vectors(x.view()));
  state_->solves[0].apply(exec, b.view(), state_->between);
  state_->solves[1].apply(exec, state_->between, x.view());
}

template <class Scalar, class Space, class Index, class Offset>
void IncompleteFactors<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                                    const Csr<Scalar, Space, Index, Offset>& A) {
  const char* const call = state_->calls.update_values;
  auto& factorizer = state_->factorizer;
  detail::require_same_pattern(call, detail::fingerprint(exec, detail::pattern_of(A)), factorizer.original);
  factorizer.factor(call, exec, A);
  // Like every plan, it lets go of the arrays that it shared before.
  auto& matrix = factorizer.factors.matrix;
  if (factorizer.shares_pattern()) matrix = {A.rows(), A.cols(), A.offsets(), A.columns(), matrix.values()};
  for (auto& solve : state_->solves) solve.update_values(exec, matrix);
}

template <class Scalar, class Space, class Index, class Offset>
Index IncompleteFactors<Scalar, Space, Index, Offset>::rows() const {
  return factors().rows();
}

template <class Scalar, class Space, class Index, class Offset>
const Csr<Scalar, Space, Index, Offset>& IncompleteFactors<Scalar, Space, Index, Offset>::factors() const {
  return state_->factorizer.factors.matrix;
}

LACUNA_DEFINE_PLAN_STATE(IncompleteFactors)

#define INSTANTIATE(Scalar, Space, Index, Offset) template class IncompleteFactors<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
