#include "base/enumerations.hpp"
#include "device/buffer.hpp"
#include "device/instantiate.hpp"
#include "device/pool.hpp"
#include "kernels/sweep/triangles.hpp"
#include "kernels/sweep/unknowns.hpp"
#include "matrix/algebra/transposed.hpp"

#include <lacuna/error.hpp>
#include <lacuna/triangular_solve.hpp>

#include <optional>

namespace lacuna {

template <class Scalar, class Space, class Index, class Offset>
struct TriangularSolve<Scalar, Space, Index, Offset>::State : detail::PlanState<Space> {
  detail::Fingerprint fingerprint;
  std::optional<detail::Transpose<Scalar, Space, Index, Offset>> transpose;
  detail::SplitMatrix<Scalar, Space, Index, Offset> given;
  detail::SplitMatrix<Scalar, Space, Index, Offset> operated;  ///< op(A).
  TriangularReport report;

  detail::ScheduledPart<Scalar, Space, Index, Offset> triangle;
  /// In level order, for the solves with more vectors than `pipelined` suits. It is made when the first needs it.
  std::optional<detail::ScheduledPart<Scalar, Space, Index, Offset>> for_several;
  bool may_poll_several = false;
  bool fixed_values = false;
  detail::Buffer<Space> workspace;
  Vector<std::int32_t, Space> ticket;
  std::optional<detail::ValueWatch<Scalar, Space>> watch;  ///< If a copy must follow the values.

  bool uses_blocks() const { return detail::works_on_blocks(report.variant); }

  void follow_values(const ExecutionSpaceOf<Space>& exec) override {
    if (!watch || this->held()) return;
    const detail::Change change = watch->look(exec, given.matrix.values());
    if (transpose) transpose->refill(exec, given.matrix.values().data(), change);
    refill(exec, change);
  }

  void refill(const ExecutionSpaceOf<Space>& exec, detail::Change change) {
    triangle.slices.refill(exec, operated, change);
    if (for_several) for_several->slices.refill(exec, operated, change);
  }

  const detail::Slices<Scalar, Space>& slices_for(const ExecutionSpaceOf<Space>& exec, std::int64_t vectors) {
    if (!may_poll_several || !detail::polls_several(std::ssize(triangle.slices.strips.first_slices) - 1, vectors,
                                                    detail::sweep_device(exec))) {
      return triangle.slices;
    }
    if (for_several) return for_several->slices;
    try {
      const detail::WorkspaceScope scope(exec);
      detail::ScheduledPart<Scalar, Space, Index, Offset> made;
      const detail::Part part[] = {triangle.slices.part};
      detail::schedule_triangles("TriangularSolve::apply", exec, operated, part, SweepVariant::polled,
                                 detail::most_solves_per_pass, fixed_values, &made);
      report.extra_bytes += for_several.emplace(std::move(made)).bytes();
      return for_several->slices;
    } catch (const MemoryError&) {
      may_poll_several = false;
      return triangle.slices;
    }
  }

  Scalar* hold_vectors(const ExecutionSpaceOf<Space>& exec, std::int64_t count) {
    return workspace.template hold<Scalar>(exec, "lacuna::triangular_solve::unknowns", count * operated.matrix.rows());
  }

  void solve(const ExecutionSpaceOf<Space>& exec, const detail::AnyVectors<const Scalar, Space>& b,
             const detail::AnyVectors<Scalar, Space>& x, bool in_place) {
    if (uses_blocks() && !in_place) return triangle.blocks.solve(exec, operated, {b, x});
    const auto spare = detail::vectors_at<Space>(hold_vectors(exec, x.count), x.length, x.count);
    if (!uses_blocks()) {
      const auto& slices = slices_for(exec, x.count);
      if (report.variant != SweepVariant::by_level) detail::mark_pending(exec, spare, ticket.data());
      return slices.solve(exec, report.variant, {spare, b, x}, ticket.data());
    }
    detail::copy_unknowns(exec, b, spare);
    triangle.blocks.solve(exec, operated, {detail::vectors_at<Space, const Scalar>(spare.data, x.length, x.count), x});
  }
};

template <class Scalar, class Space, class Index, class Offset>
TriangularSolve<Scalar, Space, Index, Offset>::TriangularSolve(const ExecutionSpaceOf<Space>& exec,
                                                               const Csr<Scalar, Space, Index, Offset>& A,
                                                               const TriangularOptions& options)
    : state_(std::make_shared<State>()) {
  using namespace detail;
  constexpr const char* call = "TriangularSolve";
  using Split = SplitMatrix<Scalar, Space, Index, Offset>;
  State& state = *state_;
  require_known(call, "triangle", options.triangle, Triangle::upper);
  require_known(call, "diagonal", options.diagonal, Diagonal::unit);
  require_known(call, "operation", options.operation, Operation::conjugate_transpose);
  require_known(call, "variant", options.variant, SweepVariant::by_level);
  const WorkspaceScope scope(exec);
  state.fingerprint = fingerprint(exec, checked_square(call, exec, A));
  state.operated = state.given = Split::of(exec, A, options.diagonal);
  state.given.check_pivots(call, exec, A);
  Part part = options.triangle == Triangle::lower ? Part::lower : Part::upper;
  if (options.operation != Operation::none) {
    const auto& transpose = state.transpose.emplace(call, exec, A, options.operation == Operation::conjugate_transpose);
    state.operated = Split::of(exec, transpose.matrix(), options.diagonal);
    state.report.extra_bytes = transpose.bytes() + bytes_of(state.operated.split.splits);
    part = opposite(part);
  }

  const Part parts[] = {part};
  const SweepChoice choice = schedule_triangles(call, exec, state.operated, parts, options.variant,
                                                most_solves_per_pass, options.fixed_values, &state.triangle);
  state.may_poll_several = options.variant == SweepVariant::automatic && choice.variant == SweepVariant::pipelined;
  state.fixed_values = options.fixed_values;
  state.report.variant = choice.variant;
  state.report.reason = choice.reason;
  state.report.levels = state.triangle.levels.levels;
  state.report.parallelism = state.triangle.levels.parallelism;
  state.hold_vectors(exec, 1);
  state.ticket = allocate<std::int32_t>(exec, "lacuna::triangular_solve::ticket", 1);
  if (!options.fixed_values && (state.transpose || state.triangle.slices.copies_values()))
    state.watch.emplace(exec, A.values());
  state.report.extra_bytes += bytes_of(state.given.split.splits) + state.triangle.bytes() + state.workspace.bytes();
}

template <class Scalar, class Space, class Index, class Offset>
void TriangularSolve<Scalar, Space, Index, Offset>::apply_to_one(const ExecutionSpaceOf<Space>& exec,
                                                                 const InputVector<Scalar, Space>& b,
                                                                 const OutputVector<Scalar, Space>& x) const {
  apply_to_several(exec, detail::as_vectors(b.view()), detail::as_vectors(x.view()));
}

template <class Scalar, class Space, class Index, class Offset>
void TriangularSolve<Scalar, Space, Index, Offset>::apply_to_several(const ExecutionSpaceOf<Space>& exec,
                                                                     const detail::AnyVectors<const Scalar, Space>& b,
                                                                     const detail::AnyVectors<Scalar, Space>& x) const {
  const bool in_place =
      detail::check_sweep_vectors("TriangularSolve::apply", rows(), state_->given.matrix.values(), b, x);
  if (rows() == 0) return;
  state_->follow_values(exec);
  const int per_pass = detail::solves_per_pass(report(), b.vector_stride == 1 && x.vector_stride == 1);
  for (std::int64_t first = 0; first < x.count; first += per_pass) {
    const auto some = [&](auto vectors) {
      vectors.data = &vectors(0, first);
      vectors.count = std::min<std::int64_t>(per_pass, vectors.count - first);
      return vectors;
    };
    state_->solve(exec, some(b), some(x), in_place);
  }
}

template <class Scalar, class Space, class Index, class Offset>
void TriangularSolve<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                                  const Csr<Scalar, Space, Index, Offset>& A) {
  constexpr const char* call = "TriangularSolve::update_values";
  State& state = *state_;
  detail::require_same_pattern(call, detail::fingerprint(exec, A), state.fingerprint);
  state.given.check_pivots(call, exec, A);
  state.given.matrix = A;
  if (state.transpose) state.transpose->update_values(exec, A);
  state.operated.matrix = state.transpose ? state.transpose->matrix() : A;
  state.refill(exec, {});
  if (state.watch) state.watch->look(exec, A.values());
  exec.fence("lacuna::triangular_solve::update_values");
}

template <class Scalar, class Space, class Index, class Offset>
Index TriangularSolve<Scalar, Space, Index, Offset>::rows() const {
  return state_->given.matrix.rows();
}

template <class Scalar, class Space, class Index, class Offset>
const TriangularReport& TriangularSolve<Scalar, Space, Index, Offset>::report() const {
  return state_->report;
}

template <class Scalar, class Space, class Index, class Offset>
detail::PlanState<Space>& TriangularSolve<Scalar, Space, Index, Offset>::plan_state() const {
  return *state_;
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class TriangularSolve<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
