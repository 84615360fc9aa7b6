#include "core/instantiate.hpp"
#include "formats/check_pattern.hpp"
#include "spmv/operands.hpp"
#include "spmv/partition.hpp"
#include "spmv/row_blocks.hpp"
#include "spmv/split_rows.hpp"
#include "spmv/tiled.hpp"
#include "tuning/spmv_rules.hpp"

#include <lacuna/spmv.hpp>

namespace lacuna {

template <class Scalar, class Space, class Index, class Offset>
struct SpmvPlan<Scalar, Space, Index, Offset>::State {
  Csr<Scalar, Space, Index, Offset> matrix;
  std::uint64_t fingerprint = 0;
  detail::SpmvChoice choice{};
  detail::Partition<Space, Index, Offset> partition;
  Vector<Scalar, Space> piece_sums;
  SpmvReport report;
};

template <class Scalar, class Space, class Index, class Offset>
SpmvPlan<Scalar, Space, Index, Offset>::SpmvPlan(const ExecutionSpaceOf<Space>& exec,
                                                 const Csr<Scalar, Space, Index, Offset>& A, const SpmvOptions& options)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  const auto pattern = detail::pattern_of(A);
  state.matrix = A;
  state.choice = detail::choose_spmv(
      {A.rows(), A.nnz(), sizeof(Scalar), detail::is_gpu<ExecutionSpaceOf<Space>>, exec.concurrency()}, options);
  state.fingerprint = detail::check_pattern("SpmvPlan", exec, pattern);
  state.partition = detail::partition_rows<Space>(exec, pattern, state.choice.shape);

  const auto pieces = static_cast<std::int64_t>(state.partition.pieces.size());
  state.piece_sums = detail::allocate<Scalar, Space>("lacuna::spmv::piece_sums", pieces);
  state.report = {.format = "csr",
                  .in_place = true,
                  .variant = state.choice.variant,
                  .reason = state.choice.reason,
                  .tiles = static_cast<std::int64_t>(state.partition.tiles.size()),
                  .split_rows = static_cast<std::int64_t>(state.partition.split_rows.size()),
                  .extra_bytes = state.partition.bytes() + pieces * static_cast<std::int64_t>(sizeof(Scalar))};
}

template <class Scalar, class Space, class Index, class Offset>
void SpmvPlan<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec, Scalar alpha,
                                                   const InputVector<Scalar, Space>& x, Scalar beta,
                                                   const OutputVector<Scalar, Space>& y) const {
  const State& state = *state_;
  const auto operands = detail::checked_operands("SpmvPlan::apply", alpha, state.matrix, x.view(), beta, y.view());
  if (detail::finish_if_trivial(exec, operands)) return;

  Scalar* const piece_sums = state.piece_sums.data();
  if (state.choice.variant == SpmvVariant::tiled) {
    detail::launch_tiled(exec, operands, state.partition, piece_sums);
  } else {
    detail::launch_row_blocks(exec, operands, state.partition, piece_sums, state.choice.streams_from_memory);
  }
  detail::finish_split_rows(exec, operands, state.partition, piece_sums);
}

template <class Scalar, class Space, class Index, class Offset>
void SpmvPlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                           const Csr<Scalar, Space, Index, Offset>& A) {
  constexpr const char* call = "SpmvPlan::update_values";
  const auto& old = state_->matrix;
  if (A.rows() != old.rows() || A.cols() != old.cols() || A.nnz() != old.nnz()) {
    throw StructureError(detail::message(call, ": the matrix is ", A.rows(), " x ", A.cols(), " with ", A.nnz(),
                                         " entries, but the plan is for ", old.rows(), " x ", old.cols(), " with ",
                                         old.nnz(), "; build a new plan"));
  }
  // A fingerprint, unlike a comparison with the old arrays, also notices a pattern that was overwritten in place.
  if (detail::check_pattern(call, exec, detail::pattern_of(A)) != state_->fingerprint) {
    throw StructureError(detail::message(call, ": the matrix has another pattern than the plan; build a new plan"));
  }
  state_->matrix = A;
}

template <class Scalar, class Space, class Index, class Offset>
Index SpmvPlan<Scalar, Space, Index, Offset>::rows() const {
  return state_->matrix.rows();
}

template <class Scalar, class Space, class Index, class Offset>
Index SpmvPlan<Scalar, Space, Index, Offset>::cols() const {
  return state_->matrix.cols();
}

template <class Scalar, class Space, class Index, class Offset>
const SpmvReport& SpmvPlan<Scalar, Space, Index, Offset>::report() const {
  return state_->report;
}

template <class Scalar, class Space, class Index, class Offset>
SpmvPlan<Scalar, Space, Index, Offset>::SpmvPlan(SpmvPlan&&) noexcept = default;

template <class Scalar, class Space, class Index, class Offset>
SpmvPlan<Scalar, Space, Index, Offset>& SpmvPlan<Scalar, Space, Index, Offset>::operator=(SpmvPlan&&) noexcept =
    default;

template <class Scalar, class Space, class Index, class Offset>
SpmvPlan<Scalar, Space, Index, Offset>::~SpmvPlan() = default;

#define INSTANTIATE(Scalar, Space, Index, Offset) template class SpmvPlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
