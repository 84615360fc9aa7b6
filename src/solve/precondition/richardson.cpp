#include "device/passes.hpp"
#include "solve/precondition/smoothing.hpp"

namespace lacuna::detail {

template <class Exec, class Scalar>
void add_correction(const Passes<Exec>& passes, const Scalar* correction, Scalar* x) {
  passes.update(
      "lacuna::richardson::correct", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i, Scalar old, Scalar step) { x[i] = old + step; }, x, correction);
      });
}

template <class Scalar, class Space>
class Richardson final : public PreconditionerModel<Scalar, Space>, public Smoothing<Scalar, Space> {
 public:
  Richardson(Setup<Scalar, Space>& setup, const Built<Scalar, Space>& M)
      : PreconditionerModel<Scalar, Space>(setup.matrix),
        A_(setup.product()),
        M_(M),
        sweeps_(setup.sweeps.value_or(1)) {
    for (auto& vector : work_) vector = allocate<Scalar>(setup.exec, "lacuna::richardson::work", this->rows());
    this->parts.push_back(M.get());
  }

  void smooth(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b, Vector<Scalar, Space>& x,
              Vector<Scalar, Space>&, bool from_zero) override {
    if (from_zero) M_->apply(exec, b, x);
    for (int sweep = from_zero ? 1 : 0; sweep < sweeps_; ++sweep) {
      OperatorAccess::model(A_)->apply_fused(exec, Scalar(-1), x, Scalar(0), work_[0], {.b = b});
      M_->apply(exec, work_[0], work_[1]);
      add_correction<ExecutionSpaceOf<Space>, Scalar>(Passes(exec, this->rows()), work_[1].data(), x.data());
    }
  }
  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    Vector<Scalar, Space> result = x;
    smooth(exec, b, result, result, true);
  }
  void take_values(Refresh<Scalar, Space>& refresh) override { refresh.visit(M_.get()); }

 private:
  Operator<Scalar, Space> A_;
  Built<Scalar, Space> M_;
  int sweeps_;
  Vector<Scalar, Space> work_[2];
};

template <class Scalar, class Space>
Built<Scalar, Space> richardson(Setup<Scalar, Space>& setup, const Built<Scalar, Space>& M) {
  return std::make_shared<Richardson<Scalar, Space>>(setup, M);
}

#define INSTANTIATE(Scalar, Space, ...) \
  template Built<Scalar, Space> richardson(Setup<Scalar, Space>&, const Built<Scalar, Space>&);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
