// Opens a command's inputs, and picks the types to run it with from their headers and the options.
#pragma once

#include "arguments.hpp"
#include "matrix_input.hpp"
#include "report.hpp"
#include "vectors.hpp"

#include <lacuna/error.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace lacuna::cli {

template <class ScalarType, class SpaceType, class OffsetType>
struct Types {
  using Scalar = ScalarType;
  using Space = SpaceType;
  using Offset = OffsetType;
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, std::int32_t, Offset>;
};

template <class Matrix>
void describe_size(const std::string& prefix, const Matrix& A, Report& report) {
  report.add(prefix + "rows", std::int64_t{A.rows()});
  report.add(prefix + "cols", std::int64_t{A.cols()});
  report.add(prefix + "nnz", std::int64_t{A.nnz()});
}

class Inputs {
 public:
  explicit Inputs(const Arguments& arguments)
      : arguments_(arguments), matrix_(arguments.matrix), x_{"x", arguments.x}, b_{"b", arguments.b} {
    if (arguments.second_matrix) second_matrix_.emplace(*arguments.second_matrix);
    if (arguments.mask) mask_.emplace(*arguments.mask);
    for (VectorInput* vector : {&x_, &b_}) {
      if (vector->path) vector->file.emplace(*vector->path);
    }
  }

  MatrixInput& matrix() { return matrix_; }
  std::optional<MatrixInput>& second_matrix() { return second_matrix_; }
  std::optional<MatrixInput>& mask() { return mask_; }
  VectorInput& x() { return x_; }
  VectorInput& b() { return b_; }

  /// Returns `command(Types<...>{})`.
  template <class Command>
  Report with_types(const Command& command) {
    const auto holds_complex = [](const auto& file) { return file && file->header().field == FileField::complex; };
    if (any_matrix([&](const MatrixInput& input) { return holds_complex(input.file()); }) || holds_complex(x_.file) ||
        holds_complex(b_.file)) {
      return arguments_.single_precision ? with_scalar<Kokkos::complex<float>>("complex_float", command)
                                         : with_scalar<Kokkos::complex<double>>("complex_double", command);
    }
    return arguments_.single_precision ? with_scalar<float>("float", command) : with_scalar<double>("double", command);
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

  template <class Matrix>
  void describe_types(const Matrix& /*A*/, Report& report) const {
    report.add("scalar", std::string(scalar_name_));
    report.add("offset_bits", std::int64_t{8 * sizeof(typename Matrix::offset_type)});
    report.add("backend", std::string(Matrix::execution_space::name()));
  }

 private:
  template <class Test>
  bool any_matrix(const Test& test) const {
    return test(matrix_) || (second_matrix_ && test(*second_matrix_)) || (mask_ && test(*mask_));
  }

  template <class Scalar, class Command>
  Report with_scalar(const char* name, const Command& command) {
    constexpr bool has_narrow = is_compiled<Scalar, std::int32_t, std::int32_t>;
    constexpr bool has_wide = is_compiled<Scalar, std::int32_t, std::int64_t>;
    scalar_name_ = name;
    if constexpr (has_narrow) {
      try {
        if (!has_wide || !any_matrix(std::mem_fn(&MatrixInput::may_need_wide_offsets)))
          return with_offset<Scalar, std::int32_t>(command);
      } catch (const OverflowError&) {
        // A generator learns its count before it allocates the entries, and unlike a file it can start again.
        if (!has_wide || any_matrix([](const MatrixInput& input) { return input.file().has_value(); })) throw;
      }
    }
    if constexpr (has_wide) {
      return with_offset<Scalar, std::int64_t>(command);
    } else {
      throw ArgumentError(std::string("this input needs the scalar type ") + name +
                          ", but the program was built with LACUNA_TYPES=" LACUNA_TYPES_STRING);
    }
  }

  template <class Scalar, class Offset, class Command>
  Report with_offset(const Command& command) const {
    if (arguments_.on_host) return command(Types<Scalar, Kokkos::HostSpace, Offset>{});
    return command(Types<Scalar, DefaultSpace, Offset>{});
  }

  const Arguments& arguments_;
  Kokkos::Timer since_opening_;
  MatrixInput matrix_;
  std::optional<MatrixInput> second_matrix_;
  std::optional<MatrixInput> mask_;
  VectorInput x_;
  VectorInput b_;
  const char* scalar_name_ = "";
};

}  // namespace lacuna::cli
