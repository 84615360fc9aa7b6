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
  /// Whether it is built from a whole distributed matrix. Any other method is given a matrix of one process.
  bool spans_ranks = false;
};

/// The checked matrix that a method is built from, and the plans that it shares with others.
template <class Scalar, class Space>
class Setup;

/// An operator that is derived from one matrix. If that is of one process, a distributed one stands for its local
/// block.
template <class Scalar, class Space>
class PreconditionerModel : public OperatorModel<Scalar, Space>, public PlanState<Space> {
 public:
  explicit PreconditionerModel(const AnyMatrix<Scalar, Space>& A)
      : planned_(A.fingerprint()), wide_(A.has_wide_offsets()), partition_(A.row_partition()), spread_(A.spread()) {}

  /// Takes up new values, whose pattern is known to be the same. If it throws, it should have changed nothing.
  virtual void take_values(Refresh<Scalar, Space>& refresh) = 0;

  std::int64_t rows() const final { return planned_.rows; }
  PlanState<Space>* plan_state() final { return this; }
  bool takes(const AnyMatrix<Scalar, Space>& A) const final {
    return A.has_wide_offsets() == wide_ && (A.spread() || !spread_);
  }
  void update_values(Refresh<Scalar, Space>& refresh) final {
    together([&] {
      require_same_pattern(refresh.call, refresh.matrix.fingerprint(), planned_);
      if (spread_) refresh.matrix.spread()->require_pattern_of(refresh.call, *spread_);
    });
    Refresh<Scalar, Space> own = refresh;
    if (!spread_) own.matrix = own.matrix.local();
    together([&] { take_values(own); });
    refresh.done = own.done;
    spread_ = own.matrix.spread();
  }

 protected:
  const Partition& partition() const { return partition_; }
  template <class Work>
  void together(const Work& work) const {
    partition_.ranks().together(work, {}, partition_.first());
  }

 private:
  Fingerprint planned_;
  bool wide_;
  Partition partition_;
  std::shared_ptr<const SpreadMatrix<Scalar, Space>> spread_;
};

template <class Scalar, class Space>
using Built = std::shared_ptr<PreconditionerModel<Scalar, Space>>;

}  // namespace lacuna::detail
