// Gauss-Seidel as a preconditioner and as a smoother.
#include "solve/columns.hpp"
#include "solve/precondition/smoothing.hpp"

#include <lacuna/gauss_seidel.hpp>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
class Sweeping final : public PreconditionerModel<Scalar, Space>, public Smoothing<Scalar, Space> {
 public:
  Sweeping(Setup<Scalar, Space>& setup, const GaussSeidelOptions& options)
      : PreconditionerModel<Scalar, Space>(setup.matrix),
        plan_(setup.exec, setup.matrix.template block<Offset>(), options) {
    this->parts.push_back(&PlanAccess::state(plan_));
  }

  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    plan_.apply(exec, b, x);
  }
  /// A sweep takes one vector at a time, so those of a block are copied out and back.
  void smooth(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& b,
              AnyVectors<Scalar, Space>& x, AnyVectors<Scalar, Space>& other, bool from_zero) override {
    const auto sweep = [&](const AnyVectors<const Scalar, Space>& from, const AnyVectors<Scalar, Space>& to) {
      from_zero ? plan_.apply(exec, from.column(0), to.column(0)) : plan_.sweep(exec, from.column(0), to.column(0));
    };
    if (x.count == 1) return sweep(b, x);
    const auto pair = vectors_at<Space>(other.data, x.length, 2);
    for (std::int64_t k = 0; k < x.count; ++k) {
      copy_columns(exec, b.columns(k, 1), pair.columns(0, 1));
      if (!from_zero) copy_columns(exec, x.columns(k, 1), pair.columns(1, 1));
      sweep(pair, pair.columns(1, 1));
      copy_columns(exec, pair.columns(1, 1), x.columns(k, 1));
    }
  }
  void take_values(Refresh<Scalar, Space>& refresh) override {
    plan_.update_values(refresh.exec, refresh.matrix.template block<Offset>());
  }

 private:
  GaussSeidel<Scalar, Space, Index, Offset> plan_;
};

template <class Scalar, class Space>
Built<Scalar, Space> GaussSeidelMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  GaussSeidelOptions all = options;
  all.sweeps =
      static_cast<int>(std::min<std::int64_t>(std::int64_t{options.sweeps} * setup.sweeps.value_or(1), INT32_MAX));
  all.fixed_values = options.fixed_values || setup.fixed_values;
  return setup.matrix.visit([&]<class Matrix>(const Matrix&) -> Built<Scalar, Space> {
    return std::make_shared<PlanFor<Sweeping, Matrix>>(setup, all);
  });
}

template <class Scalar, class Space>
Built<Scalar, Space> MulticolorSmoother::build(Setup<Scalar, Space>& setup, const Options&) {
  return GaussSeidelMethod::build(setup, {.order = Order::multicolor});
}

#define INSTANTIATE(Scalar, Space, ...) \
  LACUNA_INSTANTIATE_BUILD(GaussSeidelMethod, Scalar, Space) LACUNA_INSTANTIATE_BUILD(MulticolorSmoother, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
