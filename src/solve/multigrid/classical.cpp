// Classical coarsening, for convection. Both transfers are products of two parts of D^-1 * A, so nothing depends on the
// units of the rows.
//
// P is the extended interpolation in the form of Li, Sjogreen and Yang: a fine row takes its strong neighbours, and a
// fine one among those stands for the mean of its own coarse ones. R is the approximate ideal restriction of
// Manteuffel, Ruge and Southworth, [-A_cf * A_ff^-1, I], with two terms of the Neumann series for the inverse. It looks
// upwind, where P^T would look downwind.
#include "device/instantiate.hpp"
#include "distributed/product_rows.hpp"
#include "solve/multigrid/coarsening.hpp"
#include "solve/multigrid/splitting.hpp"
#include "solve/multigrid/thinned.hpp"

namespace lacuna::detail {

/// The bits of a byte for each entry of A.
enum EntryRole : std::uint8_t {
  in_interpolation = 1,  ///< The first factor of P.
  in_mean = 2,           ///< The second.
  in_restriction = 4,    ///< The first factor of R.
  in_series = 8          ///< The second.
};

template <class Scalar, class Space, class Index, class Offset>
struct ClassicalCoarsening final : Coarsening<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Real = RealOf<Scalar>;
  using Rows = LocalRows<Scalar, Space, Index, Offset>;
  using Product = ProductRows<Scalar, Space, Index, Offset>;
  using Thinned = ThinnedRows<Scalar, Space, Index, Offset>;

  JoinedRows<Scalar, Space, Index, Offset> A;
  Vector<std::uint8_t, Space> roles;
  Vector<Scalar, Space> terms;                                     ///< Room for a value of each entry of A.
  std::vector<RowAssembly<Scalar, Space, Index, Offset>> factors;  ///< In the order of the roles.
  std::optional<Product> whole_p, whole_r, ap, rap;
  std::optional<Thinned> P, R, next;
  Vector<Scalar, Space> on_columns;  ///< Room for two values of each column of R.

  ClassicalCoarsening(const Exec& exec, const AnyMatrix<Scalar, Space>& fine) : A(exec, fine) {}

  bool build(const Exec& exec, ScaledMatrix<Scalar, Space>& fine, const Scalar* fine_magnitudes,
             const MultigridOptions& options) {
    const Scalar* const inverse = fine.diagonal.values.data();
    roles = allocate<std::uint8_t>(exec, "lacuna::multigrid::strengths", A.matrix.nnz());
    mark_strong(exec, inverse, static_cast<Real>(options.strength_threshold));
    const auto chosen = choose_coarse_rows(exec, pattern_of(A.matrix), roles.data(), A.columns);
    if (!coarsens(A.rows.global_size(), chosen.members.global_size())) return false;
    assign_roles(exec, chosen.numbers.data());
    const Partition coarse_rows = place_next_level(chosen.members, 1, options.coarse_rows);
    for (const EntryRole role : {in_interpolation, in_mean, in_restriction, in_series})
      factors.push_back(outline_factor(exec, role, chosen.numbers.data(), coarse_rows));
    terms = allocate<Scalar>(exec, "lacuna::multigrid::terms", A.matrix.nnz());
    fill_factors(exec, inverse);

    // These bounds halve the entries of the hierarchy, and cost next to no iterations.
    P.emplace(exec, whole_p.emplace(exec, factors[0].result, factors[1].result).result, Thinning::rescale, 0.25);
    R.emplace(exec, whole_r.emplace(exec, factors[2].result, factors[3].result).result, Thinning::drop, 0.02);
    on_columns = allocate<Scalar>(exec, "lacuna::multigrid::magnitudes", 2 * std::int64_t{R->result().columns.size()});
    this->magnitudes = allocate<Scalar>(exec, "lacuna::multigrid::magnitudes", coarse_rows.local_size());
    finish_restriction(exec, inverse, fine_magnitudes);
    ap.emplace(exec, A, P->result());
    next.emplace(exec, rap.emplace(exec, R->result(), ap->result).result, Thinning::lump, 0.01);
    if (const std::int64_t nnz = A.global_nnz(); fills_in(nnz, next->result().global_nnz())) return false;
    mend_diagonal(exec, next->result(), this->magnitudes.data());

    this->prolongator = A.split(exec, fine.diagonal.matrix, P->result());
    this->restriction = A.split(exec, fine.diagonal.matrix, R->result());
    this->coarse = A.split(exec, fine.diagonal.matrix, next->result());
    this->prolongator_nnz = P->result().global_nnz();
    exec.fence("lacuna::multigrid::coarsen");
    return true;
  }

  void update_values(const Exec& exec, ScaledMatrix<Scalar, Space>& fine, const Scalar* fine_magnitudes) override {
    A.update_values(exec, fine.diagonal.matrix);
    fill_factors(exec, fine.diagonal.values.data());
    whole_p->update_values(exec, factors[0].result, factors[1].result);
    P->update_values(exec, whole_p->result);
    whole_r->update_values(exec, factors[2].result, factors[3].result);
    R->update_values(exec, whole_r->result);
    finish_restriction(exec, fine.diagonal.values.data(), fine_magnitudes);
    ap->update_values(exec, A, P->result());
    rap->update_values(exec, R->result(), ap->result);
    next->update_values(exec, rap->result);
    mend_diagonal(exec, next->result(), this->magnitudes.data());
    for (const auto* const derived : {&this->prolongator, &this->restriction, &this->coarse})
      split_values(exec, *derived);
  }

  /// A row depends strongly on the entries that oppose its diagonal by `threshold` of the most that one does, unless
  /// that diagonal rules it. Entries of the other sign, as stretched elements and stabilisation bring, raise that share
  /// up to a half.
  void mark_strong(const Exec& exec, const Scalar* inverse, Real threshold) const {
    const auto pattern = pattern_of(A.matrix);
    const Scalar* const values = A.matrix.values().data();
    const Index below = A.columns.below();
    std::uint8_t* const strong = roles.data();
    for_each_index(
        "lacuna::multigrid::mark_strong", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
          Real most = 0;
          Real most_alike = 0;
          Real sum = 0;
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
            if (pattern.columns[k] == row + below) continue;
            most = Kokkos::max(most, -Kokkos::real(inverse[row] * values[k]));
            most_alike = Kokkos::max(most_alike, Kokkos::real(inverse[row] * values[k]));
            sum += Kokkos::abs(inverse[row] * values[k]);
          }
          const Real bar = Kokkos::max(threshold * most, Kokkos::min(threshold * most + most_alike, most / 2));
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
            const Real coupling = -Kokkos::real(inverse[row] * values[k]);
            strong[k] = sum > Real(0.1) && coupling > 0 && coupling >= bar ? 1 : 0;
          }
        });
  }

  /// Turns the marks of the strong entries into roles. `numbers` are those of the coarse columns, and -1 for a fine
  /// one.
  void assign_roles(const Exec& exec, const std::int64_t* numbers) const {
    const auto pattern = pattern_of(A.matrix);
    const Scalar* const values = A.matrix.values().data();
    const Index below = A.columns.below();
    const std::int64_t longest = longest_ordinary_row(A.rows.global_size(), A.global_nnz());
    std::uint8_t* const marks = roles.data();
    const auto has_mean = allocate<std::int32_t>(exec, "lacuna::multigrid::has_mean", pattern.cols);
    for_each_index(
        "lacuna::multigrid::find_means", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
          bool found = false;
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k)
            found = found || (marks[k] != 0 && numbers[pattern.columns[k]] >= 0);
          has_mean(row + below) = numbers[row + below] >= 0 || (found && pattern.length(row) <= longest) ? 1 : 0;
        });
    A.columns.fill_ghosts(exec, has_mean.data());
    for_each_index(
        "lacuna::multigrid::assign_roles", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
          const bool is_coarse = numbers[row + below] >= 0;
          // A hub would hand all its entries to each of its neighbours.
          const bool is_hub = pattern.length(row) > longest;
          Real largest = 0;
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
            if (pattern.columns[k] != row + below) largest = Kokkos::max(largest, Kokkos::abs(values[k]));
          }
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
            const Index column = pattern.columns[k];
            int role = 0;
            if (column == row + below) {
              role = is_coarse ? in_interpolation | in_mean | in_restriction | in_series : in_series;
            } else if (!is_hub) {
              const bool interpolates = !is_coarse && marks[k] != 0 && has_mean(column) != 0;
              if (interpolates) role = numbers[column] >= 0 ? in_interpolation | in_mean : in_interpolation;
              if (numbers[column] < 0 && 20 * Kokkos::abs(values[k]) >= largest && largest > 0)
                role |= is_coarse ? in_restriction : in_series;
            }
            marks[k] = static_cast<std::uint8_t>(role);
          }
        });
    exec.fence("lacuna::multigrid::assign_roles");
  }

  RowAssembly<Scalar, Space, Index, Offset> outline_factor(const Exec& exec, EntryRole role,
                                                           const std::int64_t* numbers,
                                                           const Partition& coarse_rows) const {
    const Index* const columns = A.matrix.columns().data();
    const Numbering fine = A.columns.numbering();
    const std::uint8_t* const marks = roles.data();
    const auto column_of = KOKKOS_LAMBDA(Index, std::int64_t k) {
      if ((marks[k] & role) == 0) return std::int64_t{-1};
      return role == in_mean ? numbers[columns[k]] : fine.global(columns[k]);
    };
    if (role != in_restriction)
      return select_entries(exec, A, A.rows, role == in_mean ? coarse_rows : A.rows, nullptr, column_of);
    if (!A.is_spread()) return select_entries(exec, A, coarse_rows, A.rows, numbers, column_of);
    // A coarse row may move to another rank.
    return place_entries(
        exec, A, coarse_rows, A.rows, KOKKOS_LAMBDA(Index row, std::int64_t k) {
          const std::int64_t column = column_of(row, k);
          return column < 0 ? Position{} : Position{numbers[row + fine.below], column};
        });
  }

  void fill_factors(const Exec& exec, const Scalar* inverse) {
    for (std::size_t k = 0; k < factors.size(); ++k) {
      fill_terms(exec, inverse, EntryRole(1U << k));
      factors[k].update_values(exec, terms.data());
    }
  }

  void fill_terms(const Exec& exec, const Scalar* inverse, EntryRole role) const {
    const auto pattern = pattern_of(A.matrix);
    const Scalar* const values = A.matrix.values().data();
    const Index below = A.columns.below();
    const std::uint8_t* const marks = roles.data();
    Scalar* const found = terms.data();
    for_each_index(
        "lacuna::multigrid::transfer_terms", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
          // The entries that do not interpolate are added to the diagonal, unless that would all but cancel it.
          Scalar lumped(0);
          Real taken = 0;
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
            lumped += (marks[k] & role) == 0 ? inverse[row] * values[k] : Scalar(0);
            taken += (marks[k] & role) == 0 ? 0 : Kokkos::abs(values[k]);
          }
          const bool lumps = role == in_interpolation && Kokkos::real(lumped) > Real(0.1);
          const Scalar factor = lumps ? -inverse[row] / lumped : -inverse[row];
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
            const Scalar term =
                role != in_mean ? factor * values[k] : Scalar(taken > 0 ? Kokkos::abs(values[k]) / taken : 0);
            found[k] = pattern.columns[k] == row + below ? Scalar(1) : term;
          }
        });
  }

  /// Turns the restriction of D^-1 * A into that of A, and finds the magnitudes of the coarse rows.
  void finish_restriction(const Exec& exec, const Scalar* inverse, const Scalar* fine_magnitudes) const {
    const Rows& rows = R->result();
    Scalar* const inverses = on_columns.data();
    Scalar* const sizes = inverses + rows.columns.size();
    const Index below = rows.columns.below();
    for_each_index(
        "lacuna::multigrid::fine_magnitudes", exec, A.matrix.rows(), KOKKOS_LAMBDA(std::int64_t row) {
          inverses[row + below] = inverse[row];
          sizes[row + below] = magnitude_of(row, fine_magnitudes, inverse);
        });
    for (Scalar* const each : {inverses, sizes}) rows.columns.fill_ghosts(exec, each);
    const auto pattern = pattern_of(rows.matrix);
    Scalar* const values = rows.matrix.values().data();
    Scalar* const found = this->magnitudes.data();
    for_each_index(
        "lacuna::multigrid::magnitudes", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
          Real sum = 0;
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
            values[k] *= inverses[pattern.columns[k]];
            sum += Kokkos::abs(values[k] * sizes[pattern.columns[k]]);
          }
          found[row] = sum;
        });
  }
};

template <class Scalar, class Space>
std::unique_ptr<Coarsening<Scalar, Space>> coarsen_classically(Setup<Scalar, Space>& fine,
                                                               const Scalar* fine_magnitudes,
                                                               const MultigridOptions& options) {
  return fine.matrix.visit([&]<class Matrix>(const Matrix&) -> std::unique_ptr<Coarsening<Scalar, Space>> {
    auto made = std::make_unique<PlanFor<ClassicalCoarsening, Matrix>>(fine.exec, fine.matrix);
    return made->build(fine.exec, *fine.scaled("Multigrid", true), fine_magnitudes, options) ? std::move(made)
                                                                                             : nullptr;
  });
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE(coarsen_classically<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
