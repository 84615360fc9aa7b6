#include "device/instantiate.hpp"
#include "kernels/spgemm/product.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "matrix/new_values.hpp"

#include <lacuna/galerkin.hpp>

namespace lacuna {
namespace detail {

/// Without an R, the second product transposes P.
template <class Scalar, class Space, class Index, class Offset>
struct TripleProduct {
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  std::optional<MatrixProduct<Scalar, Space, Index, Offset>> inner;
  std::optional<MatrixProduct<Scalar, Space, Index, Offset>> outer;

  TripleProduct(const char* call, const ExecutionSpaceOf<Space>& exec, const Matrix* R, const Matrix& A,
                const Matrix& P, bool for_plan) {
    const Index r_rows = R != nullptr ? R->rows() : P.cols();
    const Index r_cols = R != nullptr ? R->cols() : P.rows();
    if (r_cols != A.rows() || A.cols() != P.rows()) {
      throw ShapeError(message(call, ": R is ", r_rows, " x ", r_cols, ", A is ", A.rows(), " x ", A.cols(),
                               " and P is ", P.rows(), " x ", P.cols(),
                               ", but each must have as many columns as the next has rows"));
    }
    inner.emplace(ProductCall{call, for_plan, "A", "P"}, exec, A, P, nullptr, SpgemmOptions{.expected_updates = 1});
    outer.emplace(ProductCall{call, for_plan, "R", "A * P"}, exec, R != nullptr ? *R : P, made_here(inner->C), nullptr,
                  SpgemmOptions{.operation_a = R != nullptr ? Operation::none : Operation::conjugate_transpose,
                                .expected_updates = 1});
  }
};

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> galerkin_once(const ExecutionSpaceOf<Space>& exec,
                                                const Csr<Scalar, Space, Index, Offset>* R,
                                                const Csr<Scalar, Space, Index, Offset>& A,
                                                const Csr<Scalar, Space, Index, Offset>& P) {
  return TripleProduct<Scalar, Space, Index, Offset>("galerkin", exec, R, A, P, false).outer->C;
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct GalerkinPlan<Scalar, Space, Index, Offset>::State {
  detail::TripleProduct<Scalar, Space, Index, Offset> products;
  std::vector<detail::Fingerprint> originals = {};  ///< Of A, P, and R if it was given.

  State(const execution_space& exec, const matrix_type* R, const matrix_type& A, const matrix_type& P)
      : products("GalerkinPlan", exec, R, A, P, true) {
    for (const matrix_type* given : {&A, &P, R}) {
      if (given != nullptr) originals.push_back(detail::fingerprint(exec, *given));
    }
  }

  void update_values(const execution_space& exec, const matrix_type* R, const matrix_type& A, const matrix_type& P) {
    using namespace detail;
    constexpr const char* call = "GalerkinPlan::update_values";
    auto& inner = *products.inner;
    auto& outer = *products.outer;
    if ((R == nullptr) != outer.left.transpose.has_value()) {
      throw ArgumentError(message(call, ": the plan was built ", R == nullptr ? "with" : "without", " an R"));
    }
    const auto check = [&](const char* name, const matrix_type& given, const Fingerprint& original) {
      require_same_pattern(message(call, ": ", name).c_str(), fingerprint(exec, given), original);
      require_new_values<Scalar, Space>(call, name, given.values(), original.nnz, outer.C.values());
      if (R == nullptr)
        require_new_values<Scalar, Space>(call, name, given.values(), original.nnz, outer.left.operated().values());
    };
    check("A", A, originals[0]);
    check("P", P, originals[1]);
    if (R != nullptr) check("R", *R, originals[2]);
    inner.left.given = A;
    inner.right.given = P;
    outer.left.given = R != nullptr ? *R : P;
    inner.update_values(exec, A.values().data(), P.values().data());
    outer.update_values(exec, outer.left.given.values().data(), inner.C.values().data());
  }
};

template <class Scalar, class Space, class Index, class Offset>
GalerkinPlan<Scalar, Space, Index, Offset>::GalerkinPlan(const execution_space& exec, const matrix_type& R,
                                                         const matrix_type& A, const matrix_type& P)
    : state_(std::make_shared<State>(exec, &R, A, P)) {
  this->set_matrix(state_->products.outer->C);
}

template <class Scalar, class Space, class Index, class Offset>
GalerkinPlan<Scalar, Space, Index, Offset>::GalerkinPlan(const execution_space& exec, const matrix_type& A,
                                                         const matrix_type& P)
    : state_(std::make_shared<State>(exec, nullptr, A, P)) {
  this->set_matrix(state_->products.outer->C);
}

template <class Scalar, class Space, class Index, class Offset>
const Csr<Scalar, Space, Index, Offset>& GalerkinPlan<Scalar, Space, Index, Offset>::restriction() const {
  return state_->products.outer->left.operated();
}

template <class Scalar, class Space, class Index, class Offset>
void GalerkinPlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec, const matrix_type& R,
                                                               const matrix_type& A, const matrix_type& P) {
  state_->update_values(exec, &R, A, P);
}

template <class Scalar, class Space, class Index, class Offset>
void GalerkinPlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec, const matrix_type& A,
                                                               const matrix_type& P) {
  state_->update_values(exec, nullptr, A, P);
}

#define INSTANTIATE(Scalar, Space, Index, Offset)            \
  template class GalerkinPlan<Scalar, Space, Index, Offset>; \
  LACUNA_INSTANTIATE(detail::galerkin_once<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
