#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/overlap.hpp"

#include <lacuna/error.hpp>
#include <lacuna/operator.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space>
class FunctionModel final : public OperatorModel<Scalar, Space> {
 public:
  using Function = typename Operator<Scalar, Space>::Function;

  FunctionModel(std::int64_t rows, std::int64_t cols, Function function)
      : rows_(rows), cols_(cols), function_(std::move(function)) {}

  std::int64_t rows() const override { return rows_; }
  std::int64_t cols() const override { return cols_; }
  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& x,
             const Vector<Scalar, Space>& y) override {
    function_(exec, x, y);
  }

 private:
  std::int64_t rows_;
  std::int64_t cols_;
  Function function_;
};

template <class Scalar, class Space>
void update_models(const char* call, const ExecutionSpaceOf<Space>& exec, const NewMatrix<Scalar, Space>& A,
                   std::initializer_list<OperatorModel<Scalar, Space>*> models, const AgreementHook& agree) {
  together(agree, [&] {
    for (auto* const model : models) {
      if (model == nullptr || model->takes(A)) continue;
      throw ArgumentError(
          message(call, ": a plan was given as const, or has no update_values for this type of matrix"));
    }
  });
  for (auto* const model : models) {
    together(agree, [&] {
      if (model != nullptr) model->update_values(exec, A);
    });
  }
}

}  // namespace detail

template <class Scalar, class Space>
Operator<Scalar, Space>::Operator(std::int64_t rows, std::int64_t cols, Function function) {
  if (rows < 0 || cols < 0)
    throw ArgumentError(detail::message("Operator: the size ", rows, " x ", cols, " is negative"));
  if (!function) throw ArgumentError("Operator: the function is empty");
  model_ = std::make_shared<detail::FunctionModel<Scalar, Space>>(rows, cols, std::move(function));
}

template <class Scalar, class Space>
void Operator<Scalar, Space>::apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& x,
                                    const OutputVector<Scalar, Space>& y) const {
  constexpr const char* call = "Operator::apply";
  detail::together(agreement_hook_, [&] {
    detail::require_extent(call, "x", x.view().size(), cols(), "one for each column");
    detail::require_extent(call, "y", y.view().size(), rows(), "one for each row");
    if (detail::overlap(x.view(), y.view())) throw ShapeError(detail::message(call, ": y overlaps x"));
  });
  if (model_) model_->apply(exec, x.view(), y.view());
}

#define INSTANTIATE(Scalar, Space)                                                          \
  template class Operator<Scalar, Space>;                                                   \
  template void detail::update_models<Scalar, Space>(                                       \
      const char*, const ExecutionSpaceOf<Space>&, const detail::NewMatrix<Scalar, Space>&, \
      std::initializer_list<detail::OperatorModel<Scalar, Space>*>, const detail::AgreementHook&);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna
