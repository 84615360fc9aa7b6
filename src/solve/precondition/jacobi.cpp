#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "kernels/sweep/unknowns.hpp"
#include "matrix/plan_members.hpp"
#include "solve/precondition/inverse_diagonal.hpp"

#include <lacuna/error.hpp>
#include <lacuna/jacobi.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space, class Index, class Offset>
InverseDiagonal<Scalar, Space, Index, Offset>::InverseDiagonal(const char* call, const Exec& exec, const Matrix& given)
    : original(Split::admit(call, exec, given)),
      A(Split::of(exec, given)),
      values(allocate<Scalar>(exec, "lacuna::jacobi::inverse_diagonal", given.rows())) {
  invert(call, exec, given);
}

template <class Scalar, class Space, class Index, class Offset>
void InverseDiagonal<Scalar, Space, Index, Offset>::update_values(const char* call, const Exec& exec,
                                                                  const Matrix& given) {
  require_same_pattern(call, fingerprint(exec, pattern_of(given)), original);
  invert(call, exec, given);
}

template <class Scalar, class Space, class Index, class Offset>
void InverseDiagonal<Scalar, Space, Index, Offset>::invert(const char* call, const Exec& exec, const Matrix& given) {
  A.check_pivots(call, exec, given);
  A.matrix = given;
  refill(exec);
  exec.fence("lacuna::jacobi::invert");
}

template <class Scalar, class Space, class Index, class Offset>
void InverseDiagonal<Scalar, Space, Index, Offset>::refill(const Exec& exec) const {
  static const std::string label = "lacuna::jacobi::invert";
  const Offset* const places = A.split.splits.data();
  const Scalar* const entries = A.matrix.values().data();
  Scalar* const inverse = values.data();
  for_each_index(
      label, exec, A.matrix.rows(),
      KOKKOS_LAMBDA(std::int64_t row) { inverse[row] = Scalar(1) / entries[places[row]]; });
}

template <class Scalar, class Space, class Index, class Offset>
void InverseDiagonal<Scalar, Space, Index, Offset>::check_vectors(const char* call,
                                                                  const Vector<const Scalar, Space>& b,
                                                                  const Vector<Scalar, Space>& x, bool in_place) const {
  if (check_sweep_vectors(call, A.matrix.rows(), A.matrix.values(), as_vectors(b), as_vectors(x)) && !in_place) {
    throw ShapeError(message(call, ": x is b, but they must be apart"));
  }
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct Jacobi<Scalar, Space, Index, Offset>::State : detail::PlanState<Space> {
  detail::InverseDiagonal<Scalar, Space, Index, Offset> diagonal;

  State(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A)
      : diagonal("Jacobi", exec, A) {}

  void follow_values(const ExecutionSpaceOf<Space>& exec) override {
    if (!this->held()) diagonal.refill(exec);
  }
};

template <class Scalar, class Space, class Index, class Offset>
Jacobi<Scalar, Space, Index, Offset>::Jacobi(const ExecutionSpaceOf<Space>& exec,
                                             const Csr<Scalar, Space, Index, Offset>& A)
    : state_(std::make_shared<State>(exec, A)) {}

template <class Scalar, class Space, class Index, class Offset>
void Jacobi<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec,
                                                 const InputVector<Scalar, Space>& b,
                                                 const OutputVector<Scalar, Space>& x) const {
  state_->diagonal.check_vectors("Jacobi::apply", b.view(), x.view(), true);
  state_->follow_values(exec);
  detail::scale_vector(detail::Passes(exec, rows()), 1, inverse_diagonal().data(), b.view().data(), x.view().data());
}

template <class Scalar, class Space, class Index, class Offset>
void Jacobi<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                         const Csr<Scalar, Space, Index, Offset>& A) {
  state_->diagonal.update_values("Jacobi::update_values", exec, A);
}

template <class Scalar, class Space, class Index, class Offset>
Index Jacobi<Scalar, Space, Index, Offset>::rows() const {
  return state_->diagonal.A.matrix.rows();
}

template <class Scalar, class Space, class Index, class Offset>
Vector<const Scalar, Space> Jacobi<Scalar, Space, Index, Offset>::inverse_diagonal() const {
  return state_->diagonal.values;
}

LACUNA_DEFINE_PLAN_STATE(Jacobi)

#define INSTANTIATE(Scalar, Space, Index, Offset)                        \
  template struct detail::InverseDiagonal<Scalar, Space, Index, Offset>; \
  template class Jacobi<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
