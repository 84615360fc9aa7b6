// The matrix and vectors of `spmv` and `solve` in one process. SpreadSystem has the same members for several.
#pragma once

#include "inputs.hpp"

#include <lacuna/spmv_plan.hpp>

namespace lacuna::apps {

template <class T>
class WholeSystem {
 public:
  using Types = T;
  using Scalar = typename T::Scalar;
  using HostVector = Vector<Scalar, HostSpace>;

  /// Also starts the report.
  WholeSystem(Inputs& inputs, Report& report) : inputs_(inputs), A_(inputs.load_matrix<T>(exec_, report)) {}

  const typename T::Matrix& block() const { return A_; }
  const typename T::Matrix& matrix() const { return A_; }
  std::int64_t size(Side side) const { return side == Side::rows ? A_.rows() : A_.cols(); }
  std::int64_t bytes() const { return A_.bytes(); }
  bool is_finite() const { return all_finite(exec_, A_); }

  auto plan(const SpmvOptions& options) const { return SpmvPlan(exec_, A_, options); }
  template <class Plan>
  void describe_exchange(const Plan&, Report&) const {}

  /// This process's part. `unit` says what the matrix has as many of.
  HostVector read_x(Scalar each, Side side, const char* unit) { return inputs_.x().read_or(each, size(side), unit); }
  HostVector read_b(Scalar each) { return inputs_.b().read_or(each, A_.rows(), "rows"); }
  Dense<Scalar, HostSpace> read_columns(Columns which) {
    return inputs_.columns(which).template read_columns<Scalar>(A_.rows());
  }
  void write(const HostVector& part, Side, const std::optional<std::string>& path, Report& report) const {
    write_if_asked(part, path, report);
  }

  /// Returns `work()`, which does not communicate.
  template <class Work>
  auto together(const Work& work) const {
    return work();
  }
  double max(double value) const { return value; }
  bool everywhere(bool holds) const { return holds; }
  double norm(const HostVector& part) const { return two_norm(part); }

  HostVector whole(const HostVector& part, Side) const { return part; }
  /// Calls `check(A)` with all of the matrix, where `whole` has put the vectors.
  template <class Check>
  void check_whole(const Check& check) const {
    check(copy_to<HostSpace>(exec_, A_));
  }

 private:
  typename T::Exec exec_;
  Inputs& inputs_;
  typename T::Matrix A_;
};

}  // namespace lacuna::apps
