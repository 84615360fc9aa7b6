// The factors of a sparse product, the checks on them, and what is kept to repeat it. spgemm.cpp computes it.
#pragma once

#include "base/message.hpp"
#include "kernels/spgemm/analysis.hpp"
#include "matrix/algebra/transposed.hpp"
#include "matrix/formats/check_pattern.hpp"

#include <lacuna/error.hpp>

#include <optional>

namespace lacuna::detail {

/// What errors call a product and its factors.
struct ProductCall {
  const char* name;
  bool for_plan;
  const char* left = "A";
  const char* right = "B";
};

/// One side of a product.
template <class Scalar, class Space, class Index, class Offset>
struct Factor {
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  Matrix given;
  Operation operation;
  std::optional<Transpose<Scalar, Space, Index, Offset>> transpose = {};

  std::int64_t rows() const { return operation == Operation::none ? given.rows() : given.cols(); }
  std::int64_t cols() const { return operation == Operation::none ? given.cols() : given.rows(); }
  const Matrix& operated() const { return transpose ? transpose->matrix() : given; }

  std::string describe(const char* name) const {
    return message(operation == Operation::none ? "" : "the transpose of ", name, " is ", rows(), " x ", cols());
  }

  void operate(const char* call, const ExecutionSpaceOf<Space>& exec, Allowance<Space>& allowance) {
    if (operation == Operation::none) return;
    transpose.emplace(call, exec, given, operation == Operation::conjugate_transpose, allowance.room(),
                      allowance.room());
    allowance.charge(transpose->bytes(), transpose->peak_bytes());
  }

  /// Enqueues what op(A) needs, and returns where its values will be.
  const Scalar* refresh(const ExecutionSpaceOf<Space>& exec, const Scalar* values) {
    if (!transpose) return values;
    transpose->update_values(exec, given, values);
    return transpose->matrix().values().data();
  }
};

template <class Scalar, class Space, class Index, class Offset>
struct MatrixProduct {
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Exec = ExecutionSpaceOf<Space>;

  Factor<Scalar, Space, Index, Offset> left;
  Factor<Scalar, Space, Index, Offset> right;
  std::optional<ProductAnalysis<Space, Index, Offset>> analysis;
  Matrix C;
  SpgemmReport report;

  /// Waits for `exec`. The mask may be null.
  MatrixProduct(const ProductCall& call, const Exec& exec, const Matrix& A, const Matrix& B,
                const Mask<Space, Index, Offset>* mask, const SpgemmOptions& options);

  /// Takes the values of the factors as they were given, and enqueues on `exec`.
  void update_values(const Exec& exec, const Scalar* a, const Scalar* b);

 private:
  void check_operands(const ProductCall& call, const Exec& exec, const Mask<Space, Index, Offset>* mask) const {
    if (left.cols() != right.rows()) {
      throw ShapeError(message(call.name, ": ", left.describe(call.left), " and ", right.describe(call.right),
                               ", but the columns of the first must be as many as the rows of the second"));
    }
    if (mask != nullptr) require_size(call.name, "the mask", mask->rows, mask->cols, left.rows(), right.cols());
    const auto A = pattern_of(left.given);
    const auto B = pattern_of(right.given);
    const auto check = [&](const char* name, const auto& pattern) {
      check_pattern(message(call.name, ": ", name).c_str(), exec, pattern);
    };
    check(call.left, left.given);
    if (A != B) check(call.right, right.given);
    if (mask == nullptr) return;
    const Pattern<Index, Offset> M = {mask->rows, mask->cols, static_cast<Offset>(mask->columns.size()),
                                      mask->offsets.data(), mask->columns.data()};
    if (M != A && M != B) check("the mask", M);
  }

  Factors<Index, Offset> factors() const { return {pattern_of(left.operated()), pattern_of(right.operated())}; }
};

}  // namespace lacuna::detail
