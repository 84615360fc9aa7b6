#include "core/instantiate.hpp"
#include "core/plan_members.hpp"
#include "precondition/scaled_matrix.hpp"

#include <lacuna/chebyshev.hpp>

namespace lacuna {

template <class Scalar, class Space, class Index, class Offset>
struct Chebyshev<Scalar, Space, Index, Offset>::State {
  ChebyshevOptions options;
  detail::ScaledMatrix<Scalar, Space, Index, Offset> scaled;
  double upper = 0;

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
  state_ = std::make_unique<State>(State{options, {"Chebyshev", exec, A, SpmvOptions()}});
  state_->find_bound(exec);
}

template <class Scalar, class Space, class Index, class Offset>
void Chebyshev<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec,
                                                    const InputVector<Scalar, Space>& b,
                                                    const OutputVector<Scalar, Space>& x) const {
  const auto& [options, scaled, upper] = *state_;
  scaled.diagonal.check_vectors("Chebyshev::apply", b.view(), x.view(), false);
  Vector<Scalar, Space> newest = x.view();
  Vector<Scalar, Space> other = scaled.work[0];
  if (options.degree % 2 == 1) std::swap(newest, other);
  scaled.relax(exec, {options.degree, upper / options.eigenvalue_ratio, upper}, b.view(), newest, other, true);
}

template <class Scalar, class Space, class Index, class Offset>
void Chebyshev<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                            const Csr<Scalar, Space, Index, Offset>& A) {
  state_->scaled.update_values("Chebyshev::update_values", exec, A);
  state_->find_bound(exec);
}

template <class Scalar, class Space, class Index, class Offset>
Index Chebyshev<Scalar, Space, Index, Offset>::rows() const {
  return state_->scaled.matrix().rows();
}

template <class Scalar, class Space, class Index, class Offset>
double Chebyshev<Scalar, Space, Index, Offset>::largest_eigenvalue() const {
  return state_->upper;
}

LACUNA_DEFINE_PLAN_MOVES(Chebyshev)

#define INSTANTIATE(Scalar, Space, Index, Offset) template class Chebyshev<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
