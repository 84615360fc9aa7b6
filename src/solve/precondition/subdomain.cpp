#include "solve/precondition/subdomain.hpp"

#include "base/message.hpp"
#include "device/passes.hpp"
#include "distributed/extended_rows.hpp"
#include "solve/columns.hpp"
#include "solve/multigrid/rules.hpp"

#include <lacuna/spgemm.hpp>

namespace lacuna::detail {

/// Sweeps that each rank makes by itself may diverge together. They cannot for a definite matrix if each diagonal entry
/// grows by half the magnitudes of its row's ghost entries, as in the l1 smoothers of Baker, Falgout, Kolev and Yang.
template <class Scalar, class Space, class Index, class Offset>
class DampedBlock final : public PreconditionerModel<Scalar, Space> {
 public:
  DampedBlock(Setup<Scalar, Space>& setup, const BuildLocally<Scalar, Space>& build)
      : PreconditionerModel<Scalar, Space>(setup.matrix),
        ghost_sums_(allocate<Scalar>(setup.exec, "lacuna::subdomain::ghost_sums", this->rows())),
        values_(allocate<Scalar>(setup.exec, "lacuna::csr::values", setup.matrix.nnz())) {
    Setup<Scalar, Space> local = setup.derived(damped(setup.exec, setup.matrix));
    M_ = build(local);
  }

  AnyMatrix<Scalar, Space> damped(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A) const {
    const auto& block = A.template block<Offset>();
    const auto pattern = pattern_of(block);
    const Scalar* const given = block.values().data();
    Scalar* const values = values_.data();
    Scalar* const sums = ghost_sums_.data();
    clear_vector(Passes(exec, pattern.rows), sums);
    A.spread()->sum_ghost_magnitudes(exec, sums);
    for_each_entry(
        "lacuna::subdomain::damp", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
          const bool grows = pattern.columns[k] == row && given[k] != Scalar(0);
          values[k] = grows ? given[k] * (1 + Kokkos::real(sums[row]) / 2 / Kokkos::abs(given[k])) : given[k];
        });
    return with_pattern_of(block, values_);
  }

  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    M_->apply(exec, b, x);
  }
  void apply_several(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& b,
                     const AnyVectors<Scalar, Space>& x) override {
    M_->apply_several(exec, b, x);
  }
  void take_values(Refresh<Scalar, Space>& refresh) override {
    Refresh<Scalar, Space>{refresh.call, refresh.exec, damped(refresh.exec, refresh.matrix)}.visit(M_.get());
  }

 private:
  Vector<Scalar, Space> ghost_sums_;
  Vector<Scalar, Space> values_;
  Built<Scalar, Space> M_;
};

/// Restricted additive Schwarz, after Cai and Sarkis: a rank solves on its rows and the overlap, and keeps its own part
/// of that solution. That is not symmetric. So for CG and MINRES all solutions are summed, and an unknown that k ranks
/// share is weighted by 1 / sqrt(k) on its way to them and on its way back.
template <class Scalar, class Space, class Index, class Offset>
class Schwarz final : public PreconditionerModel<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;

 public:
  Schwarz(Setup<Scalar, Space>& setup, int overlap, const BuildLocally<Scalar, Space>& build)
      : PreconditionerModel<Scalar, Space>(setup.matrix),
        A_(setup.exec, setup.matrix),
        longest_row_(longest_ordinary_row(A_.rows.global_size(), A_.global_nnz())),
        map_(reached_from(setup.exec, pattern_of(A_.matrix), A_.columns)),
        rows_(setup.exec, A_, map_) {
    const Exec& exec = setup.exec;
    for (int layer = 1; layer < overlap; ++layer) {
      map_ = reached_from(exec, pattern_of(rows_.matrix), rows_.columns);
      rows_ = {exec, A_, map_};
    }
    const auto kept = count_up(exec, rows_.columns.size());
    renumber(exec, rows_.columns.numbering(), kept.data(), kept.size(), map_.numbering(), kept.data());
    kept_columns_ = selection<Scalar, Space, Index, Offset>(exec, kept, map_.size());
    subdomain_.emplace(exec, rows_.matrix, kept_columns_, SpgemmOptions{.expected_updates = 1});
    Setup<Scalar, Space> local = setup.derived(made_here(subdomain_->matrix()));
    with_global_rows([&] { M_ = build(local); });
    const Partition extended = A_.rows.resized(map_.size());
    for (auto& vectors : work_) vectors = {exec, "lacuna::subdomain::work", extended};

    const auto identity = selection<Scalar, Space, Index, Offset>(exec, count_up(exec, map_.size()), map_.size());
    if (setup.keeps_symmetry) weigh_by_sharers(exec, identity.values().data());
    const auto spreading = A_.split(exec, setup.matrix, {extended, map_, identity});
    ProductFacts facts;
    SpmvOptions options{.fixed_values = true};
    spread_ = plan_product(exec, spreading, options, setup.transfer, facts);
    options.operation = Operation::transpose;
    if (setup.keeps_symmetry) sum_ = plan_product(exec, spreading, options, setup.transfer, facts);
  }

  /// The rank's rows with those that `rows` refer to. A hub is not taken, and leads to no others.
  IndexMap<Space> reached_from(const Exec& exec, const Pattern<Index, Offset>& rows,
                               const IndexMap<Space>& columns) const {
    const auto lengths = allocate<std::int64_t>(exec, "lacuna::subdomain::lengths", columns.size());
    const auto reached = allocate<std::int64_t>(exec, "lacuna::subdomain::reached", columns.size());
    const auto own = pattern_of(A_.matrix);
    const Numbering numbering = columns.numbering();
    const std::int64_t longest = longest_row_;
    for_each_index(
        "lacuna::subdomain::lengths", exec, columns.size(), KOKKOS_LAMBDA(std::int64_t column) {
          const std::int64_t row = column - numbering.below;
          lengths(column) = row >= 0 && row < own.rows ? own.length(row) : 0;
          reached(column) = -1;
        });
    columns.fill_ghosts(exec, lengths.data());
    for_each_entry(
        "lacuna::subdomain::reach", exec, rows, KOKKOS_LAMBDA(Index row, std::int64_t k) {
          const Index column = rows.columns[k];
          if (rows.length(row) <= longest && lengths(column) <= longest) reached(column) = numbering.global(column);
        });
    return {exec, A_.rows, find_ghosts(exec, A_.rows, reached.data(), columns.size())};
  }

  /// They are ones on entry.
  void weigh_by_sharers(const Exec& exec, Scalar* weights) const {
    map_.fold_ghosts(exec, weights, AddGhost());
    map_.fill_ghosts(exec, weights);
    for_each_index(
        "lacuna::subdomain::weights", exec, map_.size(),
        KOKKOS_LAMBDA(std::int64_t k) { weights[k] = 1 / Kokkos::sqrt(Kokkos::real(weights[k])); });
  }

  void apply(const Exec& exec, const Vector<const Scalar, Space>& b, const Vector<Scalar, Space>& x) override {
    apply_several(exec, as_vectors(b), as_vectors(x));
  }

  void apply_several(const Exec& exec, const AnyVectors<const Scalar, Space>& b,
                     const AnyVectors<Scalar, Space>& x) override {
    const auto given = work_[0].contiguous(exec, x.count);
    const auto found = work_[1].contiguous(exec, x.count);
    multiply_columns(exec, spread_, 1, b, 0, given);
    M_->apply_several(exec, given, found);
    if (sum_) return multiply_columns(exec, sum_, 1, found, 0, x);
    copy_columns(exec, {found.data + map_.below(), x.length, x.count, 1, found.length}, x);
  }

  void take_values(Refresh<Scalar, Space>& refresh) override {
    A_.update_values(refresh.exec, refresh.matrix);
    rows_.update_values(refresh.exec, A_);
    subdomain_->update_values(refresh.exec, rows_.matrix.values(), kept_columns_.values());
    Refresh<Scalar, Space> local{refresh.call, refresh.exec, made_here(subdomain_->matrix())};
    with_global_rows([&] { local.visit(M_.get()); });
  }

 private:
  template <class Work>
  void with_global_rows(const Work& work) const {
    try {
      work();
    } catch (const PivotError& error) {
      Numbering on_host = map_.numbering();
      on_host.ghosts = map_.ghosts().data();
      const std::int64_t row = on_host.global(error.row());
      throw PivotError(message(error.what(), " (on rank ", A_.rows.ranks().rank(), ", whose row ", error.row(),
                               " with the overlap is row ", row, " of the whole matrix)"),
                       row);
    }
  }

  JoinedRows<Scalar, Space, Index, Offset> A_;
  std::int64_t longest_row_;
  IndexMap<Space> map_;  ///< Of the rank's rows with the overlap.
  ExtendedRows<Scalar, Space, Index, Offset> rows_;
  Csr<Scalar, Space, Index, Offset> kept_columns_;
  std::optional<SpgemmPlan<Scalar, Space, Index, Offset>> subdomain_;
  Built<Scalar, Space> M_;
  Operator<Scalar, Space> spread_;
  Operator<Scalar, Space> sum_;
  WorkVectors<Scalar, Space> work_[2];
};

template <class Scalar, class Space>
Built<Scalar, Space> on_subdomains(Setup<Scalar, Space>& setup, int overlap, const BuildLocally<Scalar, Space>& build) {
  if (!setup.matrix.spread()) return build(setup);
  if (overlap == 0 && !setup.is_smoother) {
    Setup<Scalar, Space> local = setup.local();
    return build(local);
  }
  return setup.matrix.visit([&]<class Matrix>(const Matrix&) -> Built<Scalar, Space> {
    if (setup.is_smoother) return std::make_shared<PlanFor<DampedBlock, Matrix>>(setup, build);
    return std::make_shared<PlanFor<Schwarz, Matrix>>(setup, overlap, build);
  });
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE(on_subdomains<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
