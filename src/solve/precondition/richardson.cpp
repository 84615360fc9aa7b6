#include "solve/columns.hpp"
#include "solve/precondition/smoothing.hpp"

namespace lacuna::detail {

template <class Scalar, class Space>
class Richardson final : public PreconditionerModel<Scalar, Space>, public Smoothing<Scalar, Space> {
 public:
  Richardson(Setup<Scalar, Space>& setup, const Built<Scalar, Space>& M)
      : PreconditionerModel<Scalar, Space>(setup.matrix),
        A_(setup.product()),
        M_(M),
        sweeps_(setup.sweeps.value_or(1)) {
    for (auto& vectors : work_) vectors = {setup.exec, "lacuna::richardson::work", this->partition()};
    this->parts.push_back(M.get());
  }

  void smooth(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& b,
              AnyVectors<Scalar, Space>& x, AnyVectors<Scalar, Space>&, bool from_zero) override {
    const auto residual = work_[0].contiguous(exec, x.count);
    const auto step = work_[1].contiguous(exec, x.count);
    for (int sweep = 0; sweep < sweeps_; ++sweep, from_zero = false) {
      from_zero ? copy_columns(exec, b, residual) : multiply_columns(exec, A_, -1, x, 0, residual, {.b = b});
      M_->apply_several(exec, residual, step);
      scale_columns(exec, 1, nullptr, step, x, from_zero ? 0 : 1);
    }
  }
  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    auto result = as_vectors(x);
    smooth(exec, as_vectors(b), result, result, true);
  }
  void take_values(Refresh<Scalar, Space>& refresh) override { refresh.visit(M_.get()); }

 private:
  Operator<Scalar, Space> A_;
  Built<Scalar, Space> M_;
  int sweeps_;
  WorkVectors<Scalar, Space> work_[2];
};

template <class Scalar, class Space>
Built<Scalar, Space> richardson(Setup<Scalar, Space>& setup, const Built<Scalar, Space>& M) {
  return std::make_shared<Richardson<Scalar, Space>>(setup, M);
}

#define INSTANTIATE(Scalar, Space, ...) \
  template Built<Scalar, Space> richardson(Setup<Scalar, Space>&, const Built<Scalar, Space>&);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
