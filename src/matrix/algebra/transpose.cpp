#include "matrix/algebra/transposed.hpp"

#include "base/enumerations.hpp"
#include "device/instantiate.hpp"
#include "matrix/algebra/rearranged.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/plan_members.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/transpose.hpp>

namespace lacuna {

template <class Scalar, class Space, class Index, class Offset>
struct TransposePlan<Scalar, Space, Index, Offset>::State : detail::Rearranged<Scalar, Space, Index, Offset> {};

template <class Scalar, class Space, class Index, class Offset>
TransposePlan<Scalar, Space, Index, Offset>::TransposePlan(const ExecutionSpaceOf<Space>& exec,
                                                           const Csr<Scalar, Space, Index, Offset>& A,
                                                           Operation operation)
    : state_(std::make_unique<State>()) {
  using namespace detail;
  constexpr const char* call = "transpose";
  require_known(call, "operation", operation, Operation::conjugate_transpose);
  if (operation == Operation::none) throw ArgumentError("transpose: the operation must be one of the two transposes");
  check_pattern(call, exec, A);
  State& state = *state_;
  state.update_call = "TransposePlan::update_values";
  state.original = fingerprint(exec, A);
  state.conjugated = operation == Operation::conjugate_transpose;
  const Transpose<Scalar, Space, Index, Offset> made(call, exec, A, state.conjugated, INT64_MAX);
  state.sources = made.sources();
  state.matrix = made.matrix();
  if (made.shares_pattern()) {
    state.matrix = {A.rows(), A.cols(), copy_to<Space>(exec, A.offsets()), copy_to<Space>(exec, A.columns()),
                    made.matrix().values()};
  }
}

template <class Scalar, class Space, class Index, class Offset>
const Csr<Scalar, Space, Index, Offset>& TransposePlan<Scalar, Space, Index, Offset>::matrix() const {
  return state_->matrix;
}

template <class Scalar, class Space, class Index, class Offset>
void TransposePlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                                const InputVector<Scalar, Space>& values) {
  state_->update_values(exec, values.view());
}

template <class Scalar, class Space, class Index, class Offset>
void TransposePlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                                const Csr<Scalar, Space, Index, Offset>& A) {
  state_->update_values(exec, A);
}

LACUNA_DEFINE_PLAN_MOVES(TransposePlan)

#define INSTANTIATE(Scalar, Space, Index, Offset) template class TransposePlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
