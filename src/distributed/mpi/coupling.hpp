// The part of a product that involves other ranks:
//
//   y[targets] += alpha * after * exchange(before * x[picked])
//
// For A, the picked elements are sent as they are, and `after` is the ghost block. For its transpose, `before` is the
// transposed ghost block, its sums go to the owners, and `after` is a matrix of ones that adds them in the ranks'
// order.
#pragma once

#include "device/passes.hpp"
#include "distributed/mpi/halo.hpp"
#include "distributed/route.hpp"

#include <lacuna/detail/operator_model.hpp>
#include <lacuna/distributed/matrix.hpp>
#include <lacuna/spmv_plan.hpp>

#include <algorithm>
#include <numeric>
#include <optional>

namespace lacuna::detail {

template <class Exec, class Scalar, class Index>
void pick_elements(const Exec& exec, std::int64_t count, const Index* picked, const Scalar* x, Scalar* to) {
  Passes(exec, count)
      .update(
          "lacuna::distributed::pick", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
            stripe.each([&](std::int64_t k, Index element) { to[k] = x[element]; }, picked);
          });
}

/// The sums of a fusion, of which those of the local product are known.
template <class Scalar>
struct PendingDots {
  const Scalar* u = nullptr;
  const Scalar* local = nullptr;
  Scalar* totals = nullptr;
};

template <class Exec, class Scalar, class Index>
void add_to_targets(const Passes<Exec>& passes, Scalar alpha, const OrOnes<Scalar>& weights, const Index* targets,
                    const Scalar* sums, Scalar* y, const PendingDots<Scalar>& dots) {
  if (dots.totals == nullptr) {
    passes.update(
        "lacuna::distributed::add", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
          stripe.each([&](std::int64_t, Index row, Scalar sum) { y[row] += weights[row] * (alpha * sum); }, targets,
                      sums);
        });
    return;
  }
  passes.template sum<2>(
      "lacuna::distributed::add_and_dot", dots.totals,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 2>& totals) {
        if (stripe.leads) totals = {{dots.local[0], dots.local[1]}};
        stripe.each(
            [&](std::int64_t, Index row, Scalar sum) {
              const Scalar old = y[row];
              const Scalar added = weights[row] * (alpha * sum);
              y[row] = old + added;
              totals[0] += conjugate(dots.u[row]) * added;
              totals[1] += squared(y[row]) - squared(old);
            },
            targets, sums);
      });
}

/// The elements of several vectors lie side by side in `to` and in `sums`.
template <class Scalar, class Space, class Index>
void pick_rows(const ExecutionSpaceOf<Space>& exec, const Vector<const Index, Space>& picked,
               const AnyVectors<const Scalar, Space>& x, Scalar* to) {
  for_each_index(
      "lacuna::distributed::pick_rows", exec, picked.size() * x.count,
      KOKKOS_LAMBDA(std::int64_t k) { to[k] = x(picked(k / x.count), k % x.count); });
}

template <class Scalar, class Space, class Index>
void add_to_rows(const ExecutionSpaceOf<Space>& exec, Scalar alpha, const Vector<const Index, Space>& targets,
                 const OrOnes<Scalar>& weights, const Scalar* sums, const AnyVectors<Scalar, Space>& y) {
  for_each_index(
      "lacuna::distributed::add_rows", exec, targets.size() * y.count, KOKKOS_LAMBDA(std::int64_t k) {
        const Index row = targets(k / y.count);
        y(row, k % y.count) += weights[row] * (alpha * sums[k]);
      });
}

template <class Exec, class Scalar, class Index>
void merge_largest(const Passes<Exec>& passes, const Index* targets, const Scalar* found, Scalar* largest) {
  passes.update(
      "lacuna::distributed::merge_largest", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each(
            [&](std::int64_t, Index row, Scalar size) {
              if (Kokkos::real(size) > Kokkos::real(largest[row])) largest[row] = size;
            },
            targets, found);
      });
}

template <class Scalar, class Space, class Index, class Offset>
class Coupling {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = distributed::Matrix<Scalar, Space, Index, Offset>;

  /// It does not communicate.
  Coupling(const Exec& exec, const Matrix& A, const Neighbors& neighbors, const SpmvOptions& options,
           distributed::Transfer transfer)
      : transposed_(options.operation != Operation::none),
        halo_(exec, A.communicator(), transposed_ ? neighbors.owners : neighbors.users,
              transposed_ ? neighbors.users : neighbors.owners, transfer),
        ghost_plan_(exec, A.ghost_block(), options) {
    if (transposed_) {
      picked_ = A.boundary_rows();
      picked_values_ = allocate<Scalar>(exec, "lacuna::distributed::picked", picked_.size());
      sum_by_element(exec, neighbors.used);
    } else {
      picked_ = list_on_device<Space>(exec, neighbors.used);
      list_bytes_ = picked_.size() * sizeof(Index);
      picked_values_ = halo_.outgoing();
      targets_ = A.boundary_rows();
      largest_ = allocate<Scalar>(exec, "lacuna::distributed::largest", targets_.size());
    }
    sums_ = allocate<Scalar>(exec, "lacuna::distributed::sums", targets_.size());
  }

  /// What it holds beside the matrix, but for a few numbers.
  std::int64_t bytes() const {
    const std::int64_t scalars = sums_.size() + largest_.size() + (transposed_ ? picked_values_.size() : 0);
    return halo_.bytes() + ghost_plan_.report().extra_bytes + scalars * sizeof(Scalar) + list_bytes_;
  }
  bool changes_y() const { return targets_.size() > 0; }
  std::int64_t sent() const { return halo_.outgoing().size(); }
  std::int64_t received() const { return halo_.incoming().size(); }

  void begin(const Exec& exec, const Scalar* x) {
    if (picked_.size() > 0) pick_elements(exec, picked_.size(), picked_.data(), x, picked_values_.data());
    if (transposed_) ghost_plan_.apply(exec, picked_values_, halo_.outgoing());
    halo_.begin(exec);
  }

  void end(const Exec& exec, Scalar alpha, const Scalar* weights, Scalar* y, const PendingDots<Scalar>& dots) {
    halo_.end(exec);
    if (!changes_y() || alpha == Scalar(0)) return;
    (adder_ ? *adder_ : ghost_plan_).apply(exec, halo_.incoming(), sums_);
    add_to_targets(Passes(exec, targets_.size()), alpha, {weights}, targets_.data(), sums_.data(), y, dots);
  }

  /// Makes room for this many vectors at once. It keeps that for the count before too, since a solver's last group of
  /// columns may be narrower than the others. It does not communicate.
  void hold_vectors(const Exec& exec, std::int64_t count) {
    if (several_ && several_->count != count) std::swap(several_, earlier_);
    if (several_ && several_->count == count) return;
    exec.fence("lacuna::distributed::hold_vectors");
    several_.reset();
    several_.reset(
        new Widened{count, halo_.widened(exec, count),
                    allocate<Scalar>(exec, "lacuna::distributed::picked", transposed_ ? picked_.size() * count : 0),
                    allocate<Scalar>(exec, "lacuna::distributed::sums", targets_.size() * count)});
    // A plan may allocate for its first product with several vectors, which must not fail between two messages.
    clear_vector(Passes(exec, several_->picked.size()), several_->picked.data());
    clear_vector(Passes(exec, several_->halo.incoming().size()), several_->halo.incoming().data());
    multiply_before(exec);
    multiply_after(exec);
  }

  void begin(const Exec& exec, const AnyVectors<const Scalar, Space>& x) {
    pick_rows<Scalar, Space, Index>(exec, picked_, x,
                                    (transposed_ ? several_->picked : several_->halo.outgoing()).data());
    multiply_before(exec);
    several_->halo.begin(exec);
  }

  void end(const Exec& exec, Scalar alpha, const Scalar* weights, const AnyVectors<Scalar, Space>& y) {
    several_->halo.end(exec);
    if (alpha == Scalar(0)) return;
    multiply_after(exec);
    add_to_rows<Scalar, Space, Index>(exec, alpha, targets_, {weights}, several_->sums.data(), y);
  }

  /// Adds the ghost block to the survey of the local one. It is not for the transpose.
  void survey_rows(const Exec& exec, Scalar* largest, Scalar* sums) const {
    const Passes passes(exec, targets_.size());
    detail::survey_rows(exec, PlanAccess::matrix(ghost_plan_), largest_.data(), sums_.data());
    merge_largest(passes, targets_.data(), largest_.data(), largest);
    add_to_targets(passes, Scalar(1), {nullptr}, targets_.data(), sums_.data(), sums, {});
  }

  PlanState<Space>& plan_state() const { return PlanAccess::state(ghost_plan_); }

  void update_values(const Exec& exec, const Matrix& A) { ghost_plan_.update_values(exec, A.ghost_block()); }

 private:
  struct Widened {
    std::int64_t count;
    Halo<Scalar, Space> halo;
    Vector<Scalar, Space> picked;
    Vector<Scalar, Space> sums;

    Kokkos::View<Scalar**, Kokkos::LayoutRight, Space> rows_in(const Vector<Scalar, Space>& buffer) const {
      return Kokkos::View<Scalar**, Kokkos::LayoutRight, Space>(buffer.data(), buffer.size() / count, count);
    }
  };

  void multiply_before(const Exec& exec) const {
    if (transposed_)
      ghost_plan_.apply(exec, several_->rows_in(several_->picked), several_->rows_in(several_->halo.outgoing()));
  }
  void multiply_after(const Exec& exec) const {
    if (changes_y())
      (adder_ ? *adder_ : ghost_plan_)
          .apply(exec, several_->rows_in(several_->halo.incoming()), several_->rows_in(several_->sums));
  }

  void sum_by_element(const Exec& exec, const std::vector<Index>& used) {
    const std::int64_t count = std::ssize(used);
    require_dimensions("distributed::SpmvPlan: the incoming sums", 0, count);
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return used[a] < used[b]; });
    std::vector<Index> elements;
    std::vector<Offset> offsets;
    for (Offset k = 0; k < count; ++k) {
      if (k > 0 && used[order[k]] == elements.back()) continue;
      elements.push_back(used[order[k]]);
      offsets.push_back(k);
    }
    offsets.push_back(static_cast<Offset>(count));
    targets_ = list_on_device<Space>(exec, elements);
    const typename Matrix::Block ones(std::ssize(elements), count, list_on_device<Space>(exec, offsets),
                                      list_on_device<Space>(exec, order),
                                      list_on_device<Space>(exec, std::vector<Scalar>(count, Scalar(1))));
    adder_.emplace(exec, ones, SpmvOptions{.in_place = true});
    list_bytes_ = targets_.size() * sizeof(Index) + ones.bytes() + adder_->report().extra_bytes;
  }

  bool transposed_;
  Halo<Scalar, Space> halo_;
  SpmvPlan<Scalar, Space, Index, Offset> ghost_plan_;
  std::optional<SpmvPlan<Scalar, Space, Index, Offset>> adder_;
  Vector<const Index, Space> picked_;
  Vector<Scalar, Space> picked_values_;
  Vector<const Index, Space> targets_;
  Vector<Scalar, Space> sums_;
  Vector<Scalar, Space> largest_;
  std::int64_t list_bytes_ = 0;
  std::unique_ptr<Widened> several_;
  std::unique_ptr<Widened> earlier_;
};

}  // namespace lacuna::detail
