// What all preconditioners and solvers have in common.
#pragma once

#include <lacuna/detail/method.hpp>
#include <lacuna/operator.hpp>

namespace lacuna {

/// It shares the offsets and columns of its matrix, which must not change while it lives. It owns a workspace, so two
/// calls on one, or on solvers that share it, must not run at the same time. One that has been moved from can only be
/// assigned to or destroyed.
///
/// A preconditioner's constructor waits for `exec`. It throws as `validate` does; ShapeError unless A is square;
/// ArgumentError for a bad option; PivotError for the first row that it cannot divide by; and MemoryError.
template <class Scalar, class Space>
class ApproximateInverse {
 public:
  using scalar_type = Scalar;

  ApproximateInverse(ApproximateInverse&&) noexcept = default;
  ApproximateInverse& operator=(ApproximateInverse&&) noexcept = default;

  /// Gives x about A^-1 * b, and never reads it. A preconditioner only enqueues that on `exec`, and a solver solves
  /// from zero. Throws ShapeError if the extents disagree or x overlaps b or the matrix, except that x may be b itself
  /// for Jacobi and the incomplete factorisations.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
             const OutputVector<Scalar, Space>& x) const {
    detail::together(self_.agreement_hook(), [&] { b.view(), x.view(); });
    self_.model_->apply(exec, b.view(), x.view());
  }

  /// A has the same pattern, in the same arrays or in others. It is a Csr, or a distributed::Matrix, of which a local
  /// preconditioner gets the local block. Each part takes it once, a solver's preconditioner before its matrix, and a
  /// function is left alone. Nothing is analysed again or allocated. Waits for `exec`. Throws, changing nothing,
  /// StructureError if the patterns differ; PivotError; and ArgumentError if a part is const or does not take such a
  /// matrix. After a bad pivot on one of several ranks, the preconditioners of the others may have the new values.
  void update_values(const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A) {
    self_.refresh((call_ + std::string("::update_values")).c_str(), exec, A);
  }

  std::int32_t rows() const { return static_cast<std::int32_t>(self_.rows()); }
  std::int32_t cols() const { return rows(); }

 protected:
  using Vectors = detail::AnyVectors<const Scalar, Space>;

  ApproximateInverse(const char* call, Operator<Scalar, Space> self) : call_(call), self_(std::move(self)) {}

  template <class Method>
  ApproximateInverse(Method, const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A,
                     typename Method::Options options = {}, const Vectors* near_null_space = nullptr)
      : call_(Method::names.call),
        self_(build_alone(call_, exec, A, options.declared(), near_null_space,
                          [&](detail::Setup<Scalar, Space>& setup) { return Method::build(setup, options); })) {}

  template <class Model>
  Model& model() const {
    return static_cast<Model&>(*self_.model_);
  }

 private:
  friend class Operator<Scalar, Space>;

  static Operator<Scalar, Space> build_alone(
      const char* call, const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A,
      const detail::Options& options, const Vectors* near_null_space,
      const std::function<detail::Built<Scalar, Space>(detail::Setup<Scalar, Space>&)>& build);

  const char* call_;
  Operator<Scalar, Space> self_;
};

}  // namespace lacuna
