// A sweep in natural order is a series of passes, each of which solves with one triangle while the other multiplies the
// values from before the pass. Old and new values are kept apart, which is what makes it exact for any pattern.
#include "base/enumerations.hpp"
#include "base/message.hpp"
#include "base/options.hpp"
#include "device/instantiate.hpp"
#include "device/pool.hpp"
#include "device/scalar.hpp"
#include "kernels/sweep/row_product.hpp"
#include "kernels/sweep/triangles.hpp"
#include "kernels/sweep/unknowns.hpp"

#include <lacuna/error.hpp>
#include <lacuna/gauss_seidel.hpp>

#include <optional>

namespace lacuna {
namespace detail {

/// The passes of one call.
template <class Scalar, class Space>
struct Sweeps {
  AnyVectors<const Scalar, Space> b;
  AnyVectors<Scalar, Space> x;
  Direction direction;
  std::int64_t passes;
  RealOf<Scalar> relaxation;
  bool from_zero;
  bool in_place;

  bool alternates() const { return direction == Direction::symmetric; }
  /// The triangle that a pass solves with.
  Part part(std::int64_t pass) const {
    return direction == Direction::backward || (alternates() && pass % 2 == 1) ? Part::upper : Part::lower;
  }
  /// Whether a row's new value depends on its own old one.
  bool reads_own() const { return in_place || relaxation != 1; }
};

template <class Exec, class Scalar>
bool all_finite(const Exec& exec, const Scalar* values, std::int64_t count) {
  const auto others = tally_indices<Count>(
      "lacuna::gauss_seidel::all_finite", exec, count,
      KOKKOS_LAMBDA(std::int64_t k, Count & found) { found.value += has_nan(values[k] * Scalar(0)) ? 1 : 0; });
  return others.value == 0;
}

template <class Exec, class Scalar, class Index, class Offset>
void multiply_rows(const Exec& exec, const RowParts<Index, Offset>& parts, const Scalar* values, Part part,
                   const Scalar* x, Scalar* sums) {
  static const std::string label = "lacuna::sweep::multiply_rows";
  for_each_index(
      label, exec, parts.pattern.rows,
      KOKKOS_LAMBDA(std::int64_t row) { sums[row] = row_product(parts, values, part, static_cast<Index>(row), x); });
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct GaussSeidel<Scalar, Space, Index, Offset>::State : detail::PlanState<Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Sweeps = detail::Sweeps<Scalar, Space>;
  using Slices = detail::Slices<Scalar, Space>;
  using Part = detail::Part;

  GaussSeidelOptions options;
  GaussSeidelReport report;
  detail::Fingerprint fingerprint;
  detail::SplitMatrix<Scalar, Space, Index, Offset> A;
  /// Whether the first pass from zero may leave out its products with zero. It may not if one of them is a NaN.
  bool skips_zeros = false;

  /// Indexed by Part. Only those that the order needs are filled.
  detail::ScheduledPart<Scalar, Space, Index, Offset> parts[3];
  Vector<Index, Space> colors;
  /// Passes over slices take turns with two sets of unknowns and two tickets, and each prepares those of the next. The
  /// first of each is ready between calls.
  Vector<Scalar, Space> spare;
  Vector<std::int32_t, Space> tickets;
  /// Two vectors, since a GPU is slow to gather from one that it is scattering to.
  Vector<Scalar, Space> sums;
  std::optional<detail::ValueWatch<Scalar, Space>> watch;  ///< If the slices must follow the values.

  Slices& slices_of(Part part) { return parts[static_cast<int>(part)].slices; }
  auto& blocks_of(Part part) { return parts[static_cast<int>(part)].blocks; }

  void refill(const Exec& exec, detail::Change change) {
    for (auto& part : parts) part.slices.refill(exec, A, change);
  }

  void follow_values(const Exec& exec) override {
    if (watch && !this->held()) refill(exec, watch->look(exec, A.matrix.values()));
  }

  void note_values(const Exec& exec) {
    skips_zeros = options.order == Order::natural && detail::all_finite(exec, A.matrix.values().data(), A.matrix.nnz());
  }

  void analyse_colors(const Exec& exec) {
    const auto stages = detail::find_colors(exec, A.parts(), A.split.lower);
    colors = stages.of_row;
    slices_of(Part::both) = Slices::build(exec, A, Part::both, stages, 1);
    const LevelReport each = detail::report_levels(A.matrix.rows(), stages.count);
    report = {SweepVariant::by_level, "the rows of a colour are independent", each, each, stages.count};
  }

  void analyse_levels(const char* call, const Exec& exec) {
    const Part both[] = {Part::lower, Part::upper};
    const detail::SweepChoice choice =
        detail::schedule_triangles(call, exec, A, both, options.variant, 1, options.fixed_values, parts);
    report = {choice.variant, choice.reason, parts[0].levels, parts[1].levels};
    const std::int64_t rows = A.matrix.rows();
    const bool on_blocks = detail::works_on_blocks(choice.variant);
    spare = detail::allocate<Scalar>(exec, "lacuna::gauss_seidel::unknowns", on_blocks ? rows : 2 * rows);
    if (on_blocks || rows == 0) return;
    sums = detail::allocate<Scalar>(exec, "lacuna::gauss_seidel::sums", 2 * rows);
    tickets = detail::allocate<std::int32_t>(exec, "lacuna::gauss_seidel::tickets", 2);
    detail::mark_pending(exec, unknowns_of(0), tickets.data());
  }

  detail::AnyVectors<Scalar, Space> unknowns_of(std::int64_t pass) const {
    return detail::vectors_at<Space>(spare.data() + pass % 2 * A.matrix.rows(), A.matrix.rows());
  }

  /// The values go back and forth between x and the spare vector, unless one thread does it all.
  void sweep_blocks(const Exec& exec, const Sweeps& asked) {
    const auto rows = asked.x.length;
    const Scalar* old = asked.from_zero ? nullptr : asked.x.data;
    Scalar* const other =
        parts[0].blocks.is_sequential() && parts[1].blocks.is_sequential() ? asked.x.data : spare.data();
    Scalar* target = asked.from_zero && asked.passes % 2 == 1 ? asked.x.data : other;
    for (std::int64_t pass = 0; pass < asked.passes; ++pass) {
      const auto b = asked.in_place ? detail::vectors_at<Space>(old, rows) : asked.b;
      blocks_of(asked.part(pass)).solve(exec, A, {b, detail::vectors_at<Space>(target, rows), old, asked.relaxation});
      old = std::exchange(target, target == asked.x.data ? other : asked.x.data);
    }
    if (old != asked.x.data) detail::copy_unknowns(exec, detail::vectors_at<Space>(old, rows), asked.x);
  }

  /// Fills `sums` with a triangle times x.
  void multiply(const Exec& exec, Part part, const Scalar* x, const detail::AnyVectors<Scalar, Space>& work) {
    if (detail::multiplies_on_csr(A.matrix.rows(), A.matrix.nnz(), A.split.profile(part))) {
      return detail::multiply_rows(exec, A.parts(), A.matrix.values().data(), part, x, sums.data());
    }
    const Slices& sorted = slices_of(part);
    detail::copy_unknowns(exec, detail::vectors_at<Space>(x, work.length), work, sorted.layout.rows.data());
    sorted.take_all(exec, {.unknowns = work, .sums = sums.data()});
  }

  /// A pass leaves the sums over its triangle, which are those that a pass in the other direction starts from. For the
  /// last it leaves b less those, so that it gathers one vector and not two.
  void sweep_slices(const Exec& exec, const Sweeps& asked) {
    const std::int64_t rows = asked.x.length;
    Scalar* given = sums.data();
    Scalar* left = sums.data() + rows;
    bool is_subtracted = false;
    for (std::int64_t pass = 0; pass < asked.passes; ++pass) {
      const Part part = asked.part(pass);
      const bool from_zero = asked.from_zero && pass == 0;
      const bool turns = asked.alternates() && pass + 1 < asked.passes;
      const bool keeps_x = turns && !asked.reads_own();
      const bool multiplies = !from_zero && (pass == 0 || !asked.alternates());
      const bool overlaps = multiplies && keeps_x && slices_of(part).places.size() > 0 &&
                            detail::overlaps_product(report.variant, A.split.lower, A.split.upper);
      const bool subtracts = turns && pass + 2 == asked.passes && !asked.in_place;
      if (multiplies && !overlaps) multiply(exec, opposite(part), asked.x.data, unknowns_of(pass + 1));
      slices_of(part).solve(exec, report.variant,
                            {.unknowns = unknowns_of(pass),
                             .b = is_subtracted ? detail::vectors_at<Space, const Scalar>(given, rows) : asked.b,
                             .x = keeps_x ? decltype(asked.x){} : asked.x,
                             .old = from_zero ? nullptr : asked.x.data,
                             .other_sums = from_zero || overlaps || is_subtracted ? nullptr : given,
                             .sums = turns ? left : nullptr,
                             .subtracts = subtracts,
                             .relaxation = asked.relaxation,
                             .multiplied = overlaps ? asked.x.data : nullptr,
                             .next_unknowns = unknowns_of(pass + 1).data,
                             .next_ticket = tickets.data() + (pass + 1) % 2},
                            tickets.data() + pass % 2);
      if (turns) std::swap(given, left);
      is_subtracted = subtracts;
    }
    if (asked.passes % 2 == 1) detail::mark_pending(exec, unknowns_of(0), tickets.data());
  }

  void sweep_colors(const Exec& exec, const Sweeps& asked) {
    const Slices& all = slices_of(Part::both);
    const int last = all.layout.stages() - 1;
    for (std::int64_t pass = 0; pass < asked.passes; ++pass) {
      // Where the sweep turns, it would only repeat the colour that it has just taken.
      const int skipped = pass > 0 && asked.alternates() && !asked.reads_own() ? 1 : 0;
      if (skipped > last) return;
      const bool forward = asked.part(pass) == Part::lower;
      all.take_stages(
          exec, forward ? skipped : last - skipped, forward ? last : 0,
          {.unknowns = asked.x, .b = asked.b, .x = asked.x, .old = asked.x.data, .relaxation = asked.relaxation});
    }
  }

  void sweep(const char* call, const Exec& exec, const Vector<const Scalar, Space>& b, const Vector<Scalar, Space>& x,
             Direction direction, int count, bool from_zero) {
    detail::require_known(call, "direction", direction, Direction::symmetric);
    if (count < 0) throw ArgumentError(detail::message(call, ": sweeps is ", count, " but must not be negative"));
    Sweeps asked{detail::as_vectors(b),
                 detail::as_vectors(x),
                 direction,
                 std::int64_t{count} * (direction == Direction::symmetric ? 2 : 1),
                 static_cast<RealOf<Scalar>>(options.relaxation),
                 from_zero,
                 false};
    asked.in_place = detail::check_sweep_vectors(call, A.matrix.rows(), A.matrix.values(), asked.b, asked.x);
    if (asked.in_place && from_zero) {
      throw ShapeError(detail::message(call, ": x is b, so it cannot start from zero; sweep works in place"));
    }
    if (A.matrix.rows() == 0) return;
    follow_values(exec);
    if (from_zero && (count == 0 || !skips_zeros)) {
      detail::copy_unknowns(exec, {}, asked.x);
      asked.from_zero = false;
    }
    if (options.order == Order::multicolor) {
      sweep_colors(exec, asked);
    } else if (detail::works_on_blocks(report.variant)) {
      sweep_blocks(exec, asked);
    } else {
      sweep_slices(exec, asked);
    }
  }
};

template <class Scalar, class Space, class Index, class Offset>
GaussSeidel<Scalar, Space, Index, Offset>::GaussSeidel(const ExecutionSpaceOf<Space>& exec,
                                                       const Csr<Scalar, Space, Index, Offset>& A,
                                                       const GaussSeidelOptions& options)
    : state_(std::make_shared<State>()) {
  using namespace detail;
  constexpr const char* call = "GaussSeidel";
  using Split = SplitMatrix<Scalar, Space, Index, Offset>;
  State& state = *state_;
  check_options(call, GaussSeidelOptions(options).declared());
  if (options.order == Order::multicolor && options.variant != SweepVariant::automatic &&
      options.variant != SweepVariant::by_level) {
    throw ArgumentError(message(call, ": multicolour order runs by_level, not ", to_string(options.variant)));
  }
  const WorkspaceScope scope(exec);
  state.options = options;
  state.fingerprint = fingerprint(exec, checked_square(call, exec, A));
  state.A = Split::of(exec, A);
  state.A.check_pivots(call, exec, A);
  state.note_values(exec);
  if (options.order == Order::multicolor) {
    state.analyse_colors(exec);
  } else {
    state.analyse_levels(call, exec);
  }
  const auto copies = [](const auto& part) { return part.slices.copies_values(); };
  if (!options.fixed_values && std::ranges::any_of(state.parts, copies)) state.watch.emplace(exec, A.values());
  state.report.extra_bytes = bytes_of(state.A.split.splits, state.colors, state.spare, state.tickets, state.sums);
  for (const auto& part : state.parts) state.report.extra_bytes += part.bytes();
}

template <class Scalar, class Space, class Index, class Offset>
void GaussSeidel<Scalar, Space, Index, Offset>::sweep(const ExecutionSpaceOf<Space>& exec,
                                                      const InputVector<Scalar, Space>& b,
                                                      const OutputVector<Scalar, Space>& x) const {
  sweep(exec, b, x, state_->options.direction, state_->options.sweeps);
}

template <class Scalar, class Space, class Index, class Offset>
void GaussSeidel<Scalar, Space, Index, Offset>::sweep(const ExecutionSpaceOf<Space>& exec,
                                                      const InputVector<Scalar, Space>& b,
                                                      const OutputVector<Scalar, Space>& x, Direction direction,
                                                      int sweeps) const {
  state_->sweep("GaussSeidel::sweep", exec, b.view(), x.view(), direction, sweeps, false);
}

template <class Scalar, class Space, class Index, class Offset>
void GaussSeidel<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec,
                                                      const InputVector<Scalar, Space>& b,
                                                      const OutputVector<Scalar, Space>& x) const {
  apply(exec, b, x, state_->options.direction, state_->options.sweeps);
}

template <class Scalar, class Space, class Index, class Offset>
void GaussSeidel<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec,
                                                      const InputVector<Scalar, Space>& b,
                                                      const OutputVector<Scalar, Space>& x, Direction direction,
                                                      int sweeps) const {
  state_->sweep("GaussSeidel::apply", exec, b.view(), x.view(), direction, sweeps, true);
}

template <class Scalar, class Space, class Index, class Offset>
void GaussSeidel<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                              const Csr<Scalar, Space, Index, Offset>& A) {
  constexpr const char* call = "GaussSeidel::update_values";
  State& state = *state_;
  detail::require_same_pattern(call, detail::fingerprint(exec, A), state.fingerprint);
  state.A.check_pivots(call, exec, A);
  state.A.matrix = A;
  state.note_values(exec);
  if (state.watch) state.watch->look(exec, A.values());
  state.refill(exec, {});
  exec.fence("lacuna::gauss_seidel::update_values");
}

template <class Scalar, class Space, class Index, class Offset>
Index GaussSeidel<Scalar, Space, Index, Offset>::rows() const {
  return state_->A.matrix.rows();
}

template <class Scalar, class Space, class Index, class Offset>
const GaussSeidelReport& GaussSeidel<Scalar, Space, Index, Offset>::report() const {
  return state_->report;
}

template <class Scalar, class Space, class Index, class Offset>
Vector<const Index, Space> GaussSeidel<Scalar, Space, Index, Offset>::colors() const {
  return state_->colors;
}

template <class Scalar, class Space, class Index, class Offset>
detail::PlanState<Space>& GaussSeidel<Scalar, Space, Index, Offset>::plan_state() const {
  return *state_;
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class GaussSeidel<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
