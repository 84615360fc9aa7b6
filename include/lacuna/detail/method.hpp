// What a preconditioner gives the registry and the solvers. docs/extending.md walks through one.
#pragma once

#include <lacuna/detail/operator_model.hpp>
#include <lacuna/detail/option.hpp>

namespace lacuna::detail {

struct MethodNames {
  const char* type;  ///< In a configuration.
  const char* call;  ///< What its errors start with.
  const char* help;
  const char* alias = "";
};

/// The checked matrix that a method is built from, and the plans that it shares with others.
template <class Scalar, class Space>
class Setup;

/// An operator that is derived from one matrix, or from the local block of a distributed one.
template <class Scalar, class Space>
class PreconditionerModel : public OperatorModel<Scalar, Space>, public PlanState<Space> {
 public:
  explicit PreconditionerModel(const AnyMatrix<Scalar, Space>& A)
      : planned_(A.fingerprint()), wide_(A.has_wide_offsets()) {}

  /// Takes up new values, whose pattern is known to be the same. If it throws, it should have changed nothing.
  virtual void take_values(Refresh<Scalar, Space>& refresh) = 0;

  std::int64_t rows() const final { return planned_.rows; }
  PlanState<Space>* plan_state() final { return this; }
  bool takes(const AnyMatrix<Scalar, Space>& A) const final { return A.has_wide_offsets() == wide_; }
  void update_values(Refresh<Scalar, Space>& refresh) final {
    require_same_pattern(refresh.call, refresh.matrix.fingerprint(), planned_);
    take_values(refresh);
  }

 private:
  Fingerprint planned_;
  bool wide_;
};

template <class Scalar, class Space>
using Built = std::shared_ptr<PreconditionerModel<Scalar, Space>>;

}  // namespace lacuna::detail
