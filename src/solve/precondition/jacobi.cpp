#include "device/passes.hpp"
#include "solve/precondition/inverse_diagonal.hpp"
#include "solve/setup.hpp"

#include <lacuna/jacobi.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
class DiagonalScaling final : public JacobiModel<Scalar, Space> {
 public:
  explicit DiagonalScaling(Setup<Scalar, Space>& setup)
      : JacobiModel<Scalar, Space>(setup.matrix), diagonal_("Jacobi", setup.exec, setup.matrix) {
    this->inverse_diagonal = diagonal_.values;
  }

  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    diagonal_.check_vectors("Jacobi::apply", b, x, true);
    follow_values(exec);
    scale_vector(Passes(exec, this->rows()), 1, weights(), b.data(), x.data());
  }

  const Scalar* weights() const override { return diagonal_.values.data(); }
  void take_values(Refresh<Scalar, Space>& refresh) override {
    diagonal_.update_values(refresh.call, refresh.exec, refresh.matrix);
  }
  void follow_values(const ExecutionSpaceOf<Space>& exec) override {
    if (!this->held()) diagonal_.refill(exec);
  }

 private:
  InverseDiagonal<Scalar, Space> diagonal_;
};

template <class Scalar, class Space>
Built<Scalar, Space> JacobiMethod::build(Setup<Scalar, Space>& setup, const Options&) {
  return std::make_shared<DiagonalScaling<Scalar, Space>>(setup);
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE_BUILD(JacobiMethod, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
