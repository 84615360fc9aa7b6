#include "base/enumerations.hpp"
#include "device/instantiate.hpp"
#include "kernels/spgemm/product.hpp"
#include "matrix/assemble/assembly.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "matrix/new_values.hpp"

#include <lacuna/drop.hpp>
#include <lacuna/spgemm.hpp>

namespace lacuna {
namespace detail {

static void check_spgemm_options(const char* call, const SpgemmOptions& options, bool for_plan) {
  require_known(call, "operation", options.operation_a, Operation::conjugate_transpose);
  require_known(call, "operation", options.operation_b, Operation::conjugate_transpose);
  require_known(call, "variant", options.variant, SpgemmVariant::listed);
  if (!(options.drop_below >= 0)) {
    throw ArgumentError(message(call, ": drop_below is ", options.drop_below, " but must be 0 or more"));
  }
  if (options.max_extra_bytes < 0) {
    throw ArgumentError(message(call, ": max_extra_bytes is ", options.max_extra_bytes, " but must not be negative"));
  }
  if (options.expected_updates < 0) {
    throw ArgumentError(message(call, ": expected_updates is ", options.expected_updates, " but must not be negative"));
  }
  if (for_plan && (options.drop_zeros || options.drop_below > 0)) {
    throw ArgumentError(message(call, ": a plan's pattern is fixed, so it cannot drop entries by their values; ",
                                "drop them with spgemm, and give the plan that result as its mask"));
  }
}

template <class Scalar, class Space, class Index, class Offset>
MatrixProduct<Scalar, Space, Index, Offset>::MatrixProduct(const ProductCall& call, const Exec& exec, const Matrix& A,
                                                           const Matrix& B, const Mask<Space, Index, Offset>* mask,
                                                           const SpgemmOptions& options)
    : left{A, options.operation_a}, right{B, options.operation_b} {
  check_spgemm_options(call.name, options, call.for_plan);
  const WorkspaceScope scope(exec);
  check_operands(call, exec, mask);
  Allowance<Space> allowance(call.name, options.max_extra_bytes);
  left.operate(call.name, exec, allowance);
  right.operate(call.name, exec, allowance);
  analysis.emplace(exec, factors(), mask,
                   ProductRequest{call.name, options.variant, sizeof(Scalar), call.for_plan, options.expected_updates},
                   allowance);
  C = {left.rows(), right.cols(), analysis->offsets(), analysis->columns(),
       allocate<Scalar>(exec, "lacuna::csr::values", analysis->columns().size())};
  analysis->compute_values(exec, factors(), left.operated().values().data(), right.operated().values().data(),
                           C.values().data());
  exec.fence("lacuna::spgemm");
  report = analysis->report();
  report.extra_bytes = allowance.held();
  report.peak_extra_bytes = allowance.peak();
}

template <class Scalar, class Space, class Index, class Offset>
void MatrixProduct<Scalar, Space, Index, Offset>::update_values(const Exec& exec, const Scalar* a, const Scalar* b) {
  const Scalar* const operated_a = left.refresh(exec, a);
  const Scalar* const operated_b = right.refresh(exec, b);
  analysis->compute_values(exec, factors(), operated_a, operated_b, C.values().data());
}

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> multiply_once(const ExecutionSpaceOf<Space>& exec,
                                                const Csr<Scalar, Space, Index, Offset>& A,
                                                const Csr<Scalar, Space, Index, Offset>& B,
                                                const Mask<Space, Index, Offset>* mask, const SpgemmOptions& options) {
  const auto C = MatrixProduct<Scalar, Space, Index, Offset>(ProductCall{"spgemm", false}, exec, A, B, mask, options).C;
  return options.drop_zeros || options.drop_below > 0 ? drop_small(exec, C, options.drop_below) : C;
}

template <class Scalar, class Space, class Index, class Offset>
Coo<Scalar, Space, Index> share_as_coo(const ExecutionSpaceOf<Space>& exec,
                                       const Csr<Scalar, Space, Index, Offset>& C) {
  require_memory(exec, MemoryRequest{"spgemm", "the row indices", static_cast<double>(bytes_of(C.columns()))});
  return {C.rows(), C.cols(), expand_rows(exec, pattern_of(C)), C.columns(), C.values(), CooOrder::sorted};
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct SpgemmPlan<Scalar, Space, Index, Offset>::State {
  static constexpr const char* update_call = "SpgemmPlan::update_values";

  detail::MatrixProduct<Scalar, Space, Index, Offset> product;
  detail::Fingerprints fingerprints;

  State(const execution_space& exec, const matrix_type& A, const matrix_type& B, const Mask<Space, Index, Offset>* mask,
        const SpgemmOptions& options)
      : product(detail::ProductCall{"SpgemmPlan", true}, exec, A, B, mask, options),
        fingerprints(detail::fingerprints(exec, A, B)) {}

  void check_values(const Vector<const Scalar, Space>& a, const Vector<const Scalar, Space>& b) const {
    detail::require_new_values(update_call, "A", a, product.left.given.nnz(), product.C.values());
    detail::require_new_values(update_call, "B", b, product.right.given.nnz(), product.C.values());
  }
};

template <class Scalar, class Space, class Index, class Offset>
SpgemmPlan<Scalar, Space, Index, Offset>::SpgemmPlan(const execution_space& exec, const matrix_type& A,
                                                     const matrix_type& B, const SpgemmOptions& options)
    : state_(std::make_shared<State>(exec, A, B, nullptr, options)) {
  this->set_matrix(state_->product.C);
}

template <class Scalar, class Space, class Index, class Offset>
SpgemmPlan<Scalar, Space, Index, Offset>::SpgemmPlan(const execution_space& exec, const matrix_type& A,
                                                     const matrix_type& B, const Mask<Space, Index, Offset>& mask,
                                                     const SpgemmOptions& options)
    : state_(std::make_shared<State>(exec, A, B, &mask, options)) {
  this->set_matrix(state_->product.C);
}

template <class Scalar, class Space, class Index, class Offset>
void SpgemmPlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec,
                                                             const InputVector<Scalar, Space>& a_values,
                                                             const InputVector<Scalar, Space>& b_values) {
  state_->check_values(a_values.view(), b_values.view());
  state_->product.update_values(exec, a_values.view().data(), b_values.view().data());
}

template <class Scalar, class Space, class Index, class Offset>
void SpgemmPlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec, const matrix_type& A,
                                                             const matrix_type& B) {
  detail::require_same_patterns(State::update_call, detail::fingerprints(exec, A, B), state_->fingerprints);
  state_->check_values(A.values(), B.values());
  state_->product.left.given = A;
  state_->product.right.given = B;
  update_values(exec, A.values(), B.values());
}

template <class Scalar, class Space, class Index, class Offset>
const SpgemmReport& SpgemmPlan<Scalar, Space, Index, Offset>::report() const {
  return state_->product.report;
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                          \
  template struct detail::MatrixProduct<Scalar, Space, Index, Offset>;     \
  template class SpgemmPlan<Scalar, Space, Index, Offset>;                 \
  LACUNA_INSTANTIATE(detail::multiply_once<Scalar, Space, Index, Offset>); \
  LACUNA_INSTANTIATE(detail::share_as_coo<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
