// Opens a command's inputs, and picks the types to run it with from their headers and the options.
#pragma once

#include "arguments.hpp"
#include "progress.hpp"
#include "report.hpp"
#include "vectors.hpp"

#include <lacuna/error.hpp>
#include <lacuna/generate.hpp>
#include <lacuna/read.hpp>

#include <cstdint>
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

class Inputs {
 public:
  explicit Inputs(const Arguments& arguments) : arguments_(arguments), x_{"x", arguments.x}, b_{"b", arguments.b} {
    if (constexpr std::string_view prefix = "gen:"; arguments.matrix.starts_with(prefix)) {
      generator_ = parse_generator(arguments.matrix.substr(prefix.size()));
    } else {
      file_.emplace(arguments.matrix, ReadOptions{[this](std::int64_t done, std::int64_t declared) {
                      progress_.update(done, declared);
                    }});
    }
    for (VectorInput* vector : {&x_, &b_}) {
      if (vector->path) vector->file.emplace(*vector->path);
    }
  }

  const std::optional<FileReader>& file() const { return file_; }
  VectorInput& x() { return x_; }
  VectorInput& b() { return b_; }

  /// Returns `command(Types<...>{})`.
  template <class Command>
  Report with_types(const Command& command) {
    const auto holds_complex = [](const auto& file) { return file && file->header().field == FileField::complex; };
    if (holds_complex(file_) || holds_complex(x_.file) || holds_complex(b_.file)) {
      return arguments_.single_precision ? with_scalar<Kokkos::complex<float>>("complex_float", command)
                                         : with_scalar<Kokkos::complex<double>>("complex_double", command);
    }
    return arguments_.single_precision ? with_scalar<float>("float", command) : with_scalar<double>("double", command);
  }

  /// The entries as the file lists them.
  template <class T>
  Coo<typename T::Scalar, typename T::Space> load_entries(const typename T::Exec& exec) {
    if (!file_) return to_coo(exec, generate<typename T::Scalar, std::int32_t, typename T::Offset>(exec, generator_));
    auto entries = file_->read_coo<typename T::Scalar>(exec);
    read_seconds_ = since_opening_.seconds();
    progress_.clear();
    return entries;
  }

  /// Also starts the report.
  template <class T>
  typename T::Matrix load_matrix(const typename T::Exec& exec, Report& report) {
    auto A = file_ ? to_csr<typename T::Offset>(exec, load_entries<T>(exec))
                   : generate<typename T::Scalar, std::int32_t, typename T::Offset>(exec, generator_);
    describe(A, report);
    return A;
  }

  template <class Matrix>
  void describe(const Matrix& A, Report& report) const {
    report.add("matrix", arguments_.matrix);
    report.add("rows", std::int64_t{A.rows()});
    report.add("cols", std::int64_t{A.cols()});
    report.add("nnz", std::int64_t{A.nnz()});
    report.add("scalar", std::string(scalar_name_));
    report.add("offset_bits", std::int64_t{8 * sizeof(typename Matrix::offset_type)});
    report.add("backend", std::string(Matrix::execution_space::name()));
    if (file_) report.add("read_seconds", read_seconds_);
    report.add("load_seconds", since_opening_.seconds());
  }

 private:
  bool may_need_wide_offsets() const {
    if (!file_) return false;
    const FileHeader& header = file_->header();
    return header.entries > INT32_MAX / (header.symmetry == FileSymmetry::general ? 1 : 2);
  }

  template <class Scalar, class Command>
  Report with_scalar(const char* name, const Command& command) {
    constexpr bool has_narrow = is_compiled<Scalar, std::int32_t, std::int32_t>;
    constexpr bool has_wide = is_compiled<Scalar, std::int32_t, std::int64_t>;
    scalar_name_ = name;
    if constexpr (has_narrow) {
      try {
        if (!has_wide || !may_need_wide_offsets()) return with_offset<Scalar, std::int32_t>(command);
      } catch (const OverflowError&) {
        // A generator learns its count before it allocates the entries, and unlike a file it can start again.
        if (!has_wide || file_) throw;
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
  ReadProgress progress_;
  Generator generator_;
  std::optional<FileReader> file_;
  VectorInput x_;
  VectorInput b_;
  const char* scalar_name_ = "";
  double read_seconds_ = 0;
};

}  // namespace lacuna::cli
