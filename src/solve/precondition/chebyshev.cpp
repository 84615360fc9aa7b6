#include "device/instantiate.hpp"
#include "matrix/plan_members.hpp"
#include "solve/precondition/scaled_matrix.hpp"

#include <lacuna/chebyshev.hpp>

namespace lacuna {

template <class Scalar, class Space, class Index, class Offset>
struct Chebyshev<Scalar, Space, Index, Offset>::State : detail::PlanState<Space> {
  ChebyshevOptions options;
  detail::ScaledMatrix<Scalar, Space, Index, Offset> scaled;
  double upper = 0;

  State(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A, const ChebyshevOptions& given)
      : options(given), scaled("Chebyshev", exec, A, {.fixed_values = given.fixed_values}) {
    find_bound(exec);
  }

  void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A) {
    scaled.update_values("Chebyshev::update_values", exec, A);
    find_bound(exec);
  }

  void follow_values(const ExecutionSpaceOf<Space>& exec) override {
    if (scaled.has_changed(exec)) return update_values(exec, scaled.matrix());
    scaled.follow_diagonal(exec);
  }

  void find_bound(const ExecutionSpaceOf<Space>& exec) {
    upper = options.largest_eigenvalue ? *options.largest_eigenvalue
                                       : detail::eigenvalue_margin * scaled.estimate_largest_eigenvalue(exec);
  }
};

template <class Scalar, class Space, class Index, class Offset>
Chebyshev<Scalar, Space, Index, Offset>::Chebyshev(const ExecutionSpaceOf<Space>& exec,
                                                   const Csr<Scalar, Space, Index, Offset>& A,
                                                   const ChebyshevOptions& options) {
  detail::check_solver_options("Chebyshev", options);
  state_ = std::make_shared<State>(exec, A, options);
}

template <class Scalar, class Space, class Index, class Offset>
void Chebyshev<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec,
                                                    const InputVector<Scalar, Space>& b,
                                                    const OutputVector<Scalar, Space>& x) const {
  const auto& options = state_->options;
  const auto& scaled = state_->scaled;
  const double upper = state_->upper;
  scaled.diagonal.check_vectors("Chebyshev::apply", b.view(), x.view(), false);
  if (!state_->held()) scaled.follow_diagonal(exec);
  Vector<Scalar, Space> newest = x.view();
  Vector<Scalar, Space> other = scaled.work[0];
  if (options.degree % 2 == 1) std::swap(newest, other);
  scaled.relax(exec, {options.degree, upper / options.eigenvalue_ratio, upper}, b.view(), newest, other, true);
}

template <class Scalar, class Space, class Index, class Offset>
void Chebyshev<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                            const Csr<Scalar, Space, Index, Offset>& A) {
  state_->update_values(exec, A);
}

template <class Scalar, class Space, class Index, class Offset>
Index Chebyshev<Scalar, Space, Index, Offset>::rows() const {
  return state_->scaled.matrix().rows();
}

template <class Scalar, class Space, class Index, class Offset>
double Chebyshev<Scalar, Space, Index, Offset>::largest_eigenvalue() const {
  return state_->upper;
}

LACUNA_DEFINE_PLAN_STATE(Chebyshev)

#define INSTANTIATE(Scalar, Space, Index, Offset) template class Chebyshev<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
