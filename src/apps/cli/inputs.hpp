// Opens a command's inputs in one process.
#pragma once

#include "apps/common/report.hpp"
#include "arguments.hpp"
#include "matrix_input.hpp"
#include "type_choice.hpp"
#include "vectors.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace lacuna::apps {

template <class Matrix>
void describe_size(const std::string& prefix, const Matrix& A, Report& report) {
  report.add(prefix + "rows", std::int64_t{A.rows()});
  report.add(prefix + "cols", std::int64_t{A.cols()});
  report.add(prefix + "nnz", std::int64_t{A.nnz()});
}

class Inputs {
 public:
  explicit Inputs(const Arguments& arguments)
      : arguments_(arguments),
        matrix_(arguments.matrix, arguments.symmetry),
        x_{"x", arguments.x},
        b_{"b", arguments.b},
        null_space_{"the null space", arguments.null_space},
        near_null_{"the near-null space", arguments.near_null} {
    if (arguments.second_matrix) second_matrix_.emplace(*arguments.second_matrix, arguments.symmetry);
    if (arguments.mask) mask_.emplace(*arguments.mask, arguments.symmetry);
    for (VectorInput* vector : {&x_, &b_, &null_space_, &near_null_}) {
      if (vector->path) vector->file.emplace(*vector->path, ReadOptions{.label = vector->name});
    }
  }

  MatrixInput& matrix() { return matrix_; }
  std::optional<MatrixInput>& second_matrix() { return second_matrix_; }
  std::optional<MatrixInput>& mask() { return mask_; }
  VectorInput& x() { return x_; }
  VectorInput& b() { return b_; }
  VectorInput& columns(Columns which) { return which == Columns::null_space ? null_space_ : near_null_; }

  /// Returns `command(Types<...>{})`.
  template <class Command>
  Report with_types(const Command& command) {
    TypeChoice choice(arguments_);
    for (const MatrixInput* input :
         {&matrix_, second_matrix_ ? &*second_matrix_ : nullptr, mask_ ? &*mask_ : nullptr}) {
      if (input != nullptr && input->file()) choice.note_matrix(input->file()->header());
    }
    for (const VectorInput* vector : {&x_, &b_, &null_space_, &near_null_}) {
      if (vector->file) choice.note_vector(vector->file->header());
    }
    return choice.run(command);
  }

  /// Also starts the report.
  template <class T>
  typename T::Matrix load_matrix(const typename T::Exec& exec, Report& report) {
    auto A = matrix_.load<T>(exec);
    describe(A, report);
    return A;
  }

  template <class Matrix>
  void describe(const Matrix& A, Report& report) const {
    report.add("matrix", arguments_.matrix);
    describe_size("", A, report);
    describe_types(A, report);
    if (matrix_.file()) report.add("read_seconds", matrix_.read_seconds());
    report.add("load_seconds", since_opening_.seconds());
  }

 private:
  const Arguments& arguments_;
  Kokkos::Timer since_opening_;
  MatrixInput matrix_;
  std::optional<MatrixInput> second_matrix_;
  std::optional<MatrixInput> mask_;
  VectorInput x_;
  VectorInput b_;
  VectorInput null_space_;
  VectorInput near_null_;
};

}  // namespace lacuna::apps
